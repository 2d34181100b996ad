// The source of a served page's frames: a WebSocket to `formic serve`. The server gives this file out as source.js.
//
// A command goes as a form does. A frame is a line of JSON, then its pixels, deflated.
"use strict";

class Source {
  static LOCAL = false;
  static MOST_PIXELS = 1.2e6;
  static GATHER_MS = 40;

  constructor(page) {
    Object.assign(this, { page, failures: 0, waiting: new Map(), decoding: Promise.resolve() });
  }

  start() {
    const address = new URL("socket", location.href);
    address.protocol = address.protocol.replace("http", "ws");
    this.socket = Object.assign(new WebSocket(address), { binaryType: "arraybuffer" });
    this.socket.onopen = () => this.send({ do: "next" });
    this.socket.onmessage = ({ data }) => {
      this.decoding = this.decoding.then(() => this.take(new Uint8Array(data))).catch(reportError);
    };
    this.socket.onclose = ({ reason }) => {
      this.page.offline = reason ? `reconnecting: ${reason}` : "reconnecting";
      if (this.failures > 4) this.page.notice = "The server does not answer. If it was restarted, it has a new address.";
      this.page.showState();
      setTimeout(() => this.start(), Math.min(250 * 2 ** this.failures++, 5000));
    };
  }

  async take(bytes) {
    const end = bytes.indexOf(10);
    const frame = parseJson(new TextDecoder().decode(bytes.subarray(0, end)));
    if (frame.width) {
      const inflated = new Response(bytes.subarray(end + 1)).body.pipeThrough(new DecompressionStream("deflate"));
      frame.pixels = await new Response(inflated).arrayBuffer();
    }
    [this.failures, this.page.offline, this.page.notice] = [0, null, ""];
    if (frame.model) this.page.describe(frame.model);
    this.page.show(frame);
  }

  /** Of the many commands that a drag makes only the newest matter, and the server limits their rate. */
  send(command) {
    if (command.do === "set" || command.do === "view") {
      this.waiting.set(`${command.do} ${command.name}`, command);
      this.timer ??= setTimeout(() => this.flush(), Source.GATHER_MS);
      return;
    }
    if (command.do !== "next") this.flush();
    this.write(command);
  }

  flush() {
    this.waiting.forEach((command) => this.write(command));
    this.waiting.clear();
    this.timer = clearTimeout(this.timer);
  }

  write(command) {
    if (this.socket.readyState === WebSocket.OPEN) this.socket.send(new URLSearchParams(command).toString());
  }
}
