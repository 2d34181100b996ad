// The scene: its pixels, its legend, and the camera.
"use strict";

class Stage {
  constructor(send) {
    Object.assign(this, { send, canvas: $("scene"), zoom: 1, centre: { x: 0.5, y: 0.5 } });
    new ResizeObserver(() => this.aim()).observe(this.canvas);
    $("zoom-in").onclick = () => this.magnify(2);
    $("zoom-out").onclick = () => this.magnify(0.5);
    $("zoom-fit").onclick = () => this.magnify(0);
    this.canvas.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    $("slice-axis").onchange = () => this.cut(Number($("slice-axis").value));
    $("slice").oninput = () => this.slide($("slice").valueAsNumber);
    this.canvas.oncontextmenu = (event) => this.pose && event.preventDefault();
    this.canvas.onpointerdown = (event) => {
      this.drag = { x: event.clientX, y: event.clientY, travel: 0, turns: this.pose && !event.button && !event.shiftKey };
      if (event.isTrusted) this.canvas.setPointerCapture(event.pointerId);
    };
    this.canvas.onpointermove = (event) => this.drag && this.pull(event);
    this.canvas.onpointercancel = () => (this.drag = null);
    this.canvas.onpointerup = (event) => {
      if (this.drag?.travel < 5) this.click(event);
      this.drag = null;
    };
  }

  describe(model) {
    const { sheet } = model;
    const same = JSON.stringify([sheet, model.pose]) === JSON.stringify([this.sheet, this.model?.pose]);
    if (!same) this.pose = sheet?.form === "volume" ? { ...model.pose } : null;
    Object.assign(this, { model, sheet });
    if (sheet) $("stage").style.setProperty("--shape", sheet.width / sheet.height);
    // With nothing to place, the charts stand in for the scene.
    document.body.classList.toggle("no-scene", !sheet);
    document.body.classList.toggle("volume", Boolean(this.pose));
    if (sheet) $("messages-section").before($("measures-section"));
    else $("theatre").append($("measures-section"));
    if (this.pose) this.slide(this.pose.slice);
    this.aim();
  }

  /** By degrees. */
  turn(turn, tilt) {
    const { pose } = this;
    [pose.turn, pose.tilt] = [(pose.turn + turn) % 360, Math.max(-90, Math.min(90, pose.tilt + tilt))];
    this.aim();
  }

  /** Slices through the middle, across an axis; -1 takes the slice away. */
  cut(axis) {
    this.pose.axis = axis;
    this.slide(Math.floor((this.sheet.sides[axis] ?? 0) / 2));
  }

  slide(slice) {
    const { pose } = this;
    const last = (this.sheet.sides[pose.axis] ?? 1) - 1;
    pose.slice = Math.max(0, Math.min(last, slice));
    $("slice-axis").value = pose.axis;
    Object.assign($("slice"), { max: last, value: pose.slice, hidden: pose.axis < 0 });
    setText($("slice-place"), pose.axis < 0 ? "" : String(pose.slice));
    this.aim();
  }

  /** Tells the source what to draw. */
  aim() {
    const { sheet, canvas, centre, pose } = this;
    if (!sheet || !canvas.clientWidth || !canvas.clientHeight) return;
    const most = Math.sqrt(Source.MOST_PIXELS / (canvas.clientWidth * canvas.clientHeight));
    const point = Math.min(devicePixelRatio, most, 4096 / Math.max(canvas.clientWidth, canvas.clientHeight));
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.ceil(side * point - 0.5));
    const fitting = Math.min(width / sheet.width, height / sheet.height);
    // Small cells get a whole number of pixels, or some would look wider than others.
    const tiled = sheet.form === "square" || sheet.form === "hex";
    const scale = this.zoom * (tiled && Math.floor(fitting) >= 0.85 * fitting ? Math.floor(fitting) : fitting);
    const corner = (name, pixels, cells) => {
      const margin = Math.min(0.5, pixels / 2 / (cells * scale));
      centre[name] = Math.max(margin, Math.min(1 - margin, centre[name]));
      return Math.round(pixels / 2 - centre[name] * cells * scale);
    };
    const [x, y] = [corner("x", width, sheet.width), corner("y", height, sheet.height)];
    this.view = { do: "view", width, height, x, y, scale, point };
    if (pose) Object.assign(this.view, { turn: pose.turn, tilt: pose.tilt, axis: pose.axis, slice: pose.slice });
    canvas.classList.toggle("zoomed", this.zoom > 1);
    $("zoom-out").disabled = $("zoom-fit").disabled = this.zoom === 1;
    this.send(this.view);
  }

  /** The place under the pointer, on the sheet. */
  locate(event) {
    const { x, y, scale, point } = this.view;
    return { x: (event.offsetX * point - x) / scale, y: (event.offsetY * point - y) / scale };
  }

  magnify(factor, about) {
    if (!this.view) return;
    const [before, { width, height }] = [this.zoom, this.sheet];
    this.zoom = Math.max(1, Math.min(before * factor, Math.max(width, height) / 6));
    for (const [name, cells] of about ? [["x", width], ["y", height]] : []) {
      this.centre[name] += (about[name] / cells - this.centre[name]) * (1 - before / this.zoom);
    }
    this.aim();
  }

  /** By pixels of the page. */
  pan(dx, dy) {
    const cells = this.view.point / this.view.scale;
    this.centre.x += (dx * cells) / this.sheet.width;
    this.centre.y += (dy * cells) / this.sheet.height;
    this.aim();
  }

  wheel(event) {
    const scrolls = document.documentElement.scrollHeight > innerHeight;
    if (!this.view || (scrolls && !event.ctrlKey)) return;
    event.preventDefault();
    this.magnify(2 ** Math.max(-0.5, Math.min(0.5, -event.deltaY / 200)), this.locate(event));
  }

  pull({ clientX: x, clientY: y }) {
    const [dx, dy] = [this.drag.x - x, this.drag.y - y];
    Object.assign(this.drag, { x, y, travel: this.drag.travel + Math.hypot(dx, dy) });
    if (this.drag.turns) this.turn(0.4 * dx, -0.4 * dy);
    else if (this.zoom > 1) this.pan(dx, dy);
  }

  click(event) {
    if (!this.model?.controller) return;
    const { x, y } = this.locate(event);
    const button = ["left", "middle", "right"][event.button];
    if (button && x >= 0 && y >= 0 && x < this.sheet.width && y < this.sheet.height) {
      this.send({ do: "click", x, y, button });
    }
  }

  /** Whether the key was one of the camera's. */
  press({ key, shiftKey }) {
    const { sheet, pose } = this;
    if (!sheet) return false;
    const factor = { "+": 2, "=": 2, "-": 0.5, 0: 0 }[key];
    const way = { ArrowLeft: [-60, 0], ArrowRight: [60, 0], ArrowUp: [0, -60], ArrowDown: [0, 60] }[key];
    const [step, axis] = [{ PageUp: 1, PageDown: -1 }[key], this.model.controller ? -1 : ["x", "y", "z"].indexOf(key)];
    if (factor !== undefined) this.magnify(factor);
    else if (pose && step) this.slide(pose.slice + step);
    else if (pose && axis >= 0) this.cut(axis === pose.axis ? -1 : axis);
    else if (pose && way && !shiftKey && !this.model.controller) this.turn(-way[0] / 12, way[1] / 12);
    else if (way && this.zoom > 1) this.pan(...way);
    else return false;
    return true;
  }

  show({ width, height, pixels, legend }) {
    const { canvas } = this;
    if (pixels) {
      if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
      const words = new Uint32Array(pixels); // 0xAARRGGBB, where a canvas wants red in the first byte
      for (let i = 0; i < words.length; i++) {
        words[i] = 0xff000000 | (words[i] & 0xff00) | ((words[i] & 255) << 16) | ((words[i] >>> 16) & 255);
      }
      canvas.getContext("2d").putImageData(new ImageData(new Uint8ClampedArray(pixels), width, height), 0, 0);
    }
    const key = JSON.stringify([legend, this.model.floor, this.model.rock, this.model.has_rock]);
    if (!legend || key === this.legendKey) return;
    this.legendKey = key;
    const kindsFirst = [true, false].flatMap((kinds) => legend.filter(({ part }) => (part.role === "kind") === kinds));
    const rock = this.model.has_rock ? [{ part: { name: "rock", colour: this.model.rock } }] : [];
    $("legend").replaceChildren(...[...kindsFirst, ...rock].map((entry) => element("li", {}, ...this.explain(entry))));
  }

  explain({ part, swatches, ramp, low, high }) {
    const label = (text, className = "") => element("span", { className }, text);
    const onFloor = (stops) => `linear-gradient(90deg, ${stops.map(cssColour)}), ${cssColour(this.model.floor)}`;
    const shape = part.role === "link" ? (part.directed ? "pointer" : "line") : part.shape;
    const symbol = (colour) => swatch(part.role === "rally" ? "arrow" : (shape ?? "cell"), onFloor([colour, colour]));
    if (part.field?.shape) return [label(`${shape ? part.name : "cell"} ${part.field.name}:`), label("equal arrays share a colour", "faint")];
    if (swatches?.length) {
      const title = shape || part.field.names ? [label(`${part.name}:`)] : [];
      const more = swatches.length > 10 ? [label(`and ${swatches.length - 10} more`, "faint")] : [];
      return [...title, ...swatches.slice(0, 10).flatMap((one) => [symbol(one.colour), label(one.label)]), ...more];
    }
    if (!ramp || swatches || part.role === "rally") return [symbol(part.colour), label(part.name)];
    return [
      label(part.field ? `${shape ? part.name : "cell"} ${part.field.name}` : part.name),
      label(short(low), "faint"),
      swatch("bar", onFloor(ramp)),
      label(short(high) + (part.scale === "log" ? " (log)" : ""), "faint"),
    ];
  }
}
