// Ties the controls to a Source, which runs the model in a worker or follows a server.
//
// The page sends commands, each a flat object whose `do` is pause, resume, step, reset, speed, set, view, until (to a
// worker), or send, click and key (to a server). It gets one frame for each `next`, so frames never queue up.
"use strict";

class Page {
  static RATES = [1, 5, 10, 30, 60, 120, 500, 0];
  static STUCK_MS = 3000;

  constructor() {
    this.send = (command) => {
      if (command.do !== "next") this.askedAt ??= performance.now();
      this.source.send(command);
    };
    Object.assign(this, { source: new Source(this), stage: new Stage(this.send), plots: new Plots(), params: [] });
    Object.assign(this, { frame: { paused: true }, rate: 30 });
    $("until-label").hidden = !Source.LOCAL;
    $("play").onclick = () => this.send({ do: this.frame.paused ? "resume" : "pause" });
    $("step").onclick = () => this.send({ do: "step" });
    $("reset").onclick = $("seed").onchange = () => this.reset();
    $("speed").onchange = () => this.send({ do: "speed", rate: (this.rate = Number($("speed").value)) });
    $("until").onchange = () => $("until").reportValidity() && this.sendUntil();
    addEventListener("keydown", (event) => this.press(event));
    addEventListener("hashchange", () => (Source.LOCAL ? this.source.start() : location.reload()));
    setInterval(() => this.showState(), 500);
  }

  /** The source calls this before its first frame, and whenever the model changes. */
  describe(model) {
    this.model = model;
    setText($("name"), (document.title = model.name));
    this.params = showParams(model, ({ name, value }) => {
      this.send({ do: "set", name, value });
      this.remember();
    });
    showMessages(model, this.send);
    this.plots.describe(model);
    this.stage.describe(model);
    if (Source.LOCAL) this.startFromAddress();
  }

  startFromAddress() {
    const ignored = [];
    [this.seed, $("until").value, this.fatal, this.askedAt] = [this.model.seed, "", null, null];
    for (const [key, text] of new URLSearchParams(location.hash.slice(1))) {
      const param = this.params.find(({ name }) => key === `p.${name}`);
      const whole = /^\d+$/.test(text) && Number.isSafeInteger(Number(text));
      if (key === "seed" && whole) this.seed = Number(text);
      else if (key === "ticks" && whole) $("until").value = text;
      else if (key === "speed" && whole) this.rate = Number(text);
      else if (param?.parse(text) !== undefined) param.display(param.parse(text));
      else ignored.push(`${key}=${text}`);
    }
    this.notice = ignored.length ? `Ignored in the address, as unknown, fixed or out of range: ${ignored.join(", ")}` : "";
    $("seed").value = this.seed;
    for (const { name, value } of this.params) this.send({ do: "set", name, value });
    this.sendUntil();
    this.send({ do: "speed", rate: this.rate });
    if (!matchMedia("(prefers-reduced-motion)").matches) this.send({ do: "resume" });
    this.send({ do: "reset", seed: this.seed });
    this.send({ do: "next" });
  }

  /** Keeps the seed and parameters in the address. Browsers limit how often it may change. */
  remember() {
    if (!Source.LOCAL) return;
    this.rememberTimer ??= setTimeout(() => this.writeAddress(), 350);
  }

  writeAddress() {
    const changed = this.params.filter(({ value, initial }) => value !== initial);
    const pairs = [["seed", this.seed], ...changed.map(({ name, value }) => [`p.${name}`, value])];
    if ($("until").value && $("until").validity.valid) pairs.push(["ticks", $("until").valueAsNumber]);
    if (this.rate !== 30) pairs.push(["speed", this.rate]);
    history.replaceState(null, "", `#${new URLSearchParams(pairs)}`);
    this.rememberTimer = null;
  }

  sendUntil() {
    this.send({ do: "until", tick: $("until").value ? $("until").valueAsNumber : null });
    this.remember();
  }

  reset() {
    if (!$("seed").reportValidity()) return;
    this.seed = $("seed").valueAsNumber;
    this.notice = "";
    if (Source.LOCAL && (this.fatal || this.isStuck())) {
      this.writeAddress();
      return this.source.start();
    }
    this.send({ do: "reset", seed: this.seed });
    this.remember();
  }

  press(event) {
    const { key, target } = event;
    const ownKey = target.matches("input, select") || (target.matches("button") && [" ", "Enter"].includes(key));
    if (ownKey || event.ctrlKey || event.metaKey || event.altKey) return;
    const button = { " ": "play", s: "step", r: "reset" }[key.toLowerCase()];
    if (button) $(button).click();
    if (button || this.stage.press(event)) event.preventDefault();
    else if (this.model?.controller && /^(.|Arrow.*|Enter|Escape)$/.test(key)) {
      this.send({ do: "key", key: key.replace("Arrow", "").replace("Enter", "return").toLowerCase() });
    }
  }

  show(frame) {
    const before = this.frame;
    [this.frame, this.askedAt] = [frame, frame.paused ? null : performance.now()];
    this.stage.show(frame);
    this.plots.show(frame);
    showEvents(frame);
    setText($("tick"), short(frame.tick));
    setText($("play"), frame.paused ? "Play" : "Pause");
    setText($("hash"), frame.hash ?? (frame.error ? "none" : "shown when paused"));
    $("play").disabled = $("step").disabled = frame.stopped || (Source.LOCAL && Boolean(frame.error));
    if (frame.seed !== before.seed) $("seed").value = frame.seed;
    if (frame.rate !== before.rate) {
      const rates = Page.RATES.includes(frame.rate) ? Page.RATES : [frame.rate, ...Page.RATES];
      $("speed").replaceChildren(...rates.map((value) => element("option", { value }, value ? `${value} / s` : "flat out")));
      $("speed").value = frame.rate;
      this.remember();
    }
    this.showState();
    cancelAnimationFrame(this.request);
    this.request = requestAnimationFrame(() => this.send({ do: "next" }));
  }

  isStuck() {
    const patience = Page.STUCK_MS + (this.frame.rate ? 1000 / this.frame.rate : 0);
    return Source.LOCAL ? performance.now() > (this.askedAt ?? Infinity) + patience && !document.hidden : this.frame.stuck;
  }

  showState() {
    const { frame, offline } = this;
    const error = this.fatal ?? frame.error;
    const stuck = !error && !offline && this.isStuck();
    const pace = frame.speed ? `${short(Number(frame.speed.toPrecision(3)))} ticks/s` : "running";
    const running = frame.tick === undefined ? "loading" : frame.stopped ? "finished" : frame.paused ? "paused" : pace;
    const notice = stuck ? `A tick is taking a long time.${Source.LOCAL ? " Reset gives it up." : ""}` : frame.notice || this.notice;
    $("state").ariaLive = running === pace ? "off" : "polite";
    setText($("state"), offline ?? (error ? "failed" : running));
    document.body.classList.toggle("offline", Boolean(offline));
    for (const [id, text] of [["error", error], ["notice", notice]]) {
      setText($(id), text ?? "");
      $(id).hidden = !text;
    }
    for (const param of Source.LOCAL || !frame.params ? [] : this.params) {
      param.follow(frame.params[this.model.params.findIndex(({ name }) => name === param.name)] ?? param.value);
    }
  }

  fail(message) {
    this.fatal = `The simulation cannot run: ${message}`;
    this.showState();
  }
}

const page = new Page();
page.source.start();
