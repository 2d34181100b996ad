// The source of an exported page's frames: a worker, made of the classes above.

class Source {
  static LOCAL = true;
  static MOST_PIXELS = 2.5e6;

  constructor(page) {
    this.page = page;
    this.model = parseJson(EXPORTED.model);
    const characters = atob(EXPORTED.wasm);
    this.bytes = new Uint8Array(characters.length);
    for (let i = 0; i < characters.length; i++) this.bytes[i] = characters.charCodeAt(i);
    const code = ['"use strict";', roundUp, axis, Shading, Painter, Simulator, "Simulator.listen();"].join("\n");
    this.script = URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
  }

  /** Also the way out of a tick that never ends. */
  start() {
    this.worker?.terminate();
    this.worker = new Worker(this.script);
    this.worker.onmessage = ({ data }) => (data.fatal ? this.page.fail(data.fatal) : this.page.show(data));
    this.worker.onerror = (event) => this.page.fail(event.message);
    this.worker.postMessage({ model: this.model, bytes: this.bytes });
    this.page.describe(this.model);
  }

  send(command) {
    this.worker.postMessage(command);
  }
}
