// Runs an exported model in a worker, so that a slow tick never holds up the page. See page.js for the commands.
"use strict";

class Simulator {
  static SLICE_MS = 12;
  static MOST_PLACES = 12;

  /** Serves the page that started this worker. */
  static listen() {
    let ready;
    onmessage = ({ data }) => {
      ready ??= Simulator.open(data);
      ready.then((simulator) => data.do && simulator.obey(data)).catch((error) => postMessage({ fatal: error.message }));
    };
  }

  static async open({ model, bytes }) {
    const inflated = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
    const module = await WebAssembly.compile(await new Response(inflated).arrayBuffer());
    const imports = {};
    // Apart from news that memory has grown, the C library calls out only when an assertion has failed.
    for (const { module: from, name } of WebAssembly.Module.imports(module)) {
      (imports[from] ??= {})[name] = () => {
        if (name !== "emscripten_notify_memory_growth") throw new Error("the engine failed");
      };
    }
    const { exports } = await WebAssembly.instantiate(module, imports);
    exports._initialize?.();
    return new Simulator(exports, model);
  }

  constructor(wasm, model) {
    Object.assign(this, { wasm, model, painter: new Painter(wasm, model), seed: model.seed, rate: 30, paused: true });
    Object.assign(this, { until: Infinity, speed: 0, drawnAt: 0, drawTime: 0, rows: [], waker: new MessageChannel() });
    this.waker.port1.onmessage = () => this.advance();
    if (wasm.fmw_open()) throw new Error(this.text());
  }

  get tick() {
    return this.wasm.fmw_tick();
  }

  text(length, address = this.wasm.fmw_text()) {
    const bytes = new Uint8Array(this.wasm.memory.buffer, address);
    return new TextDecoder().decode(bytes.subarray(0, length ?? bytes.indexOf(0)));
  }

  /** The last failure, in the words of bindings/formic/base/failure.lua. A page holds none of the model's source. */
  failure() {
    const { wasm, model } = this;
    const places = this.text(undefined, wasm.fmw_failed_places()).split("\x1f").slice(0, -1);
    const entity = this.text(undefined, wasm.fmw_failed_subject());
    const event = this.text(undefined, wasm.fmw_failed_event());
    const where = places[0] ?? model.sites[wasm.fmw_failed_site() - 1] ?? model.layers[wasm.fmw_failed_layer() + 1];
    return [
      `${where}: ${this.text()} (at tick ${this.tick})`,
      ...(event ? [`  in the event ${event}`] : []),
      ...(entity ? [`  in the turn of ${entity}`] : []),
      ...places.slice(0, Simulator.MOST_PLACES).map((place, i) => `  ${i ? "from" : "at"} ${place}`),
      ...(places.length > Simulator.MOST_PLACES ? ["  ..."] : []),
    ].join("\n");
  }

  /** Whether a call of the engine gives a good status. A failure pauses the run until it is reset. */
  succeeded(call, measure) {
    try {
      if (!call()) return true;
      this.error = this.failure();
    } catch (error) {
      // Code cannot tell how much of the browser's own stack is left. These are the names for having used it all.
      if (error.name !== "RangeError" && error.name !== "InternalError") throw error;
      const where = measure ? `the measure "${measure}"` : this.model.layers[this.wasm.fmw_failed_layer() + 1];
      this.error = `${where}: the recursion is too deep for this browser; write it as a loop (at tick ${this.tick})`;
      postMessage({ fatal: this.error });
    }
    this.paused = true;
    return false;
  }

  measure() {
    const row = [this.tick];
    for (let i = 0; i < this.model.measures.length; i++) {
      if (!this.succeeded(() => this.wasm.fmw_measure(i), this.model.measures[i])) return;
      const [sort, number] = [this.wasm.fmw_answer_sort(), this.wasm.fmw_number()];
      row.push(sort === 4 ? this.text(number) : [false, true, null, number][sort]);
    }
    this.rows.push((this.latest = row));
  }

  reset() {
    Object.assign(this, { error: null, rows: [], fresh: true, latest: [], started: true });
    if (this.succeeded(() => this.wasm.fmw_reset(this.seed))) this.measure();
    this.paused ||= this.until === 0;
  }

  step() {
    if (!this.error && !this.wasm.fmw_stopped() && this.succeeded(() => this.wasm.fmw_step(1))) this.measure();
    this.paused ||= this.tick === this.until || Boolean(this.error || this.wasm.fmw_stopped());
    this.changed = true;
  }

  set(name, value) {
    this.wasm.fmw_set(this.model.params.find((param) => param.name === name).variable, Number(value));
    if (this.started && this.tick === 0) this.reset();
  }

  obey(command) {
    const commands = {
      pause: () => (this.paused = true),
      resume: () => (this.paused = Boolean(this.error || this.wasm.fmw_stopped())),
      step: () => ((this.paused = true), this.step()),
      reset: () => ((this.seed = command.seed), this.reset()),
      speed: () => (this.rate = command.rate),
      until: () => (this.until = command.tick ?? Infinity),
      set: () => this.set(command.name, command.value),
      view: () => (this.view = command),
      next: () => (this.wanted = true),
    };
    commands[command.do]?.();
    this.changed ||= command.do !== "next";
    if (command.do === "resume" || command.do === "speed") {
      [this.due, this.lap] = [performance.now(), { at: performance.now(), tick: this.tick }];
    }
    this.wake(0);
  }

  /** A timer would wait some milliseconds even for a delay of 0. */
  wake(delay) {
    clearTimeout(this.timer);
    if (delay > 0) this.timer = setTimeout(() => this.wake(0), delay);
    else if (!this.awake) this.waker.port2.postMessage((this.awake = true));
  }

  advance() {
    this.awake = false;
    const start = performance.now();
    this.due = Math.max(this.due, start - 100);
    // A page that is out of sight asks for no frames, and the rows that wait for one must not pile up.
    const running = () => !this.paused && this.rows.length < 100000;
    for (let now = start; running() && now >= this.due && now < start + Simulator.SLICE_MS; now = performance.now()) {
      this.step();
      this.due += this.rate ? 1000 / this.rate : 0;
    }
    const now = performance.now();
    if (!this.paused && (now > this.lap.at + 1000 || this.tick < this.lap.tick)) {
      this.speed = (1000 * Math.max(0, this.tick - this.lap.tick)) / (now - this.lap.at);
      this.lap = { at: now, tick: this.tick };
    }
    // While the run is behind, drawing gets a fifth of the time.
    const spare = !running() || now < this.due || now > this.drawnAt + 4 * this.drawTime;
    if (this.wanted && this.changed && (this.view || !this.model.sheet) && this.started && spare) this.publish();
    if (running()) this.wake(this.due - performance.now());
  }

  publish() {
    const start = performance.now();
    const { legend, pixels } = this.view ? this.painter.draw(this.view) : {};
    const { tick, seed, paused, rate, speed, error, rows, fresh, latest, view, wasm } = this;
    const hash = paused && !error ? BigInt.asUintN(64, wasm.fmw_hash()).toString(16).padStart(16, "0") : null;
    const frame = { tick, seed, paused, rate, speed, error, rows, fresh, hash, legend, pixels };
    Object.assign(frame, { width: view?.width, height: view?.height, stopped: Boolean(wasm.fmw_stopped()) });
    frame.measures = latest.slice(1);
    postMessage(frame, pixels ? [pixels] : []);
    Object.assign(this, { rows: [], fresh: false, wanted: false, changed: false, drawnAt: performance.now() });
    this.drawTime = this.drawnAt - start;
  }
}
