// The measures so far: their plots, and the table to download.
"use strict";

class Plots {
  static COLOURS = ["#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#f0e442", "#d55e00", "#f2f4f7", "#0072b2"];
  static MOST_ROWS = 2 ** 19;

  constructor() {
    Object.assign(this, { rows: [], figures: [], stride: 1, pause: 0 });
    $("csv").onclick = () => this.download();
    new ResizeObserver(() => this.schedule()).observe($("plots"));
  }

  describe(model) {
    this.model = model;
    this.readouts = [];
    let used = 0;
    const caption = (names, plotted) => {
      const lines = names.map((name) => ({
        column: model.measures.indexOf(name) + 1,
        colour: Plots.COLOURS[used++ % Plots.COLOURS.length],
        readout: element("b"),
        name,
      }));
      this.readouts.push(...lines);
      const label = (line) => [...(plotted ? [swatch("line", line.colour)] : []), line.name, line.readout];
      return { lines, node: element("figcaption", {}, ...lines.map((line) => element("span", {}, ...label(line)))) };
    };
    this.figures = model.plots.map((names) => {
      const canvas = element("canvas", { role: "img", ariaLabel: `Plot of ${names.join(", ")} by tick` });
      return { canvas, ...caption(names, true) };
    });
    const others = model.measures.filter((name) => !model.plots.flat().includes(name));
    $("plots").replaceChildren(
      ...this.figures.map(({ node, canvas }) => element("figure", {}, node, canvas)),
      ...(others.length ? [element("figure", {}, caption(others, false).node)] : []),
    );
    $("measures-section").hidden = model.measures.length === 0;
  }

  /** A row is a tick and then a value for each measure. */
  show({ rows, fresh, measures }) {
    if (fresh) [this.rows, this.stride] = [[], 1];
    for (const row of rows) {
      while (this.rows.at(-1)?.[0] >= row[0]) this.rows.pop(); // the run has gone back
      if (row[0] % this.stride === 0) this.rows.push(row);
    }
    if (this.rows.length > Plots.MOST_ROWS) {
      this.stride *= 2;
      this.rows = this.rows.filter((row) => row[0] % this.stride === 0);
    }
    setText($("csv"), this.stride > 1 ? `Download CSV (1 tick in ${this.stride})` : "Download CSV");
    for (const { readout, column } of this.readouts) setText(readout, short(measures[column - 1]));
    if (fresh || rows.length) this.schedule();
  }

  /** A long run takes longer to plot, so it is plotted less often. */
  schedule() {
    this.timer ??= setTimeout(() => {
      const start = performance.now();
      this.figures.forEach((figure) => this.draw(figure));
      [this.timer, this.pause] = [null, 60 + 10 * (performance.now() - start)];
    }, this.pause);
  }

  static height(value) {
    return typeof value === "number" || typeof value === "boolean" ? Number(value) : NaN;
  }

  draw({ canvas, lines }) {
    let [least, most] = [Infinity, -Infinity];
    for (const { column } of lines) {
      for (const row of this.rows) {
        const value = Plots.height(row[column]);
        if (Number.isFinite(value)) [least, most] = [Math.min(least, value), Math.max(most, value)];
      }
    }
    canvas.hidden = least > most && this.rows.length > 0; // such as a measure that gives text
    const [width, height, pen] = [canvas.clientWidth, canvas.clientHeight, canvas.getContext("2d")];
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    if (least > most) return;
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { font: "11px system-ui, sans-serif", textBaseline: "middle", lineJoin: "round" });

    const [low, high, step] = axis(least, most, Math.max(3, Math.floor(height / 60)));
    const marks = Array.from({ length: Math.round((high - low) / step) + 1 }, (_, i) => low + i * step);
    const name = (mark) => (Math.abs(mark) < step / 2 ? "0" : step >= 1 ? short(mark) : String(+mark.toPrecision(12)));
    const left = 14 + Math.max(24, ...marks.map((mark) => pen.measureText(name(mark)).width));
    const [first, last] = [this.rows[0][0], Math.max(this.rows.at(-1)[0], this.rows[0][0] + 10)];
    const toX = (tick) => left + ((tick - first) / (last - first)) * (width - left - 10);
    const toY = (value) => 10 + ((high - value) / (high - low)) * (height - 32);
    const write = (text, x, y, textAlign) => Object.assign(pen, { fillStyle: "#98a1b1", textAlign }).fillText(text, x, y);
    for (const mark of marks) {
      Object.assign(pen, { fillStyle: "#2a303b" }).fillRect(left, Math.round(toY(mark)), width - left - 10, 1);
      write(name(mark), left - 6, toY(mark), "right");
    }
    write(short(first), left, height - 10, "left");
    write(`tick ${short(last)}`, width - 10, height - 10, "right");
    for (const line of lines) this.trace(pen, line, toX, toY);
  }

  /** Of the points in one column of pixels, only the extremes and the last are drawn. */
  trace(pen, { column, colour }, toX, toY) {
    let bin = null;
    const flush = () => bin && [bin.top, bin.bottom, bin.y].forEach((y) => pen.lineTo(bin.x, y));
    Object.assign(pen, { strokeStyle: colour, lineWidth: 1.5, lineCap: "round" }).beginPath();
    for (const row of this.rows) {
      const [x, y] = [toX(row[0]), toY(Plots.height(row[column]))];
      if (bin && x - bin.x < 1 && Number.isFinite(y)) {
        [bin.top, bin.bottom, bin.y] = [Math.min(bin.top, y), Math.max(bin.bottom, y), y];
        continue;
      }
      flush();
      if (!bin) pen.moveTo(x - 0.01, y);
      bin = Number.isFinite(y) ? { x, y, top: y, bottom: y } : null;
    }
    flush();
    pen.stroke();
  }

  /** As `formic run` writes it. Text gets an apostrophe if a spreadsheet would otherwise run it as a formula. */
  csv() {
    const quote = (text) => `"${(/^\s*[=+\-@]|^[\t\r\n]/.test(text) ? `'${text}` : text).replaceAll('"', '""')}"`;
    const cell = (value) => (typeof value === "string" ? quote(value) : String(value ?? "").replace("Infinity", "Inf"));
    const header = ["tick", ...this.model.measures].map((name) => (/^[a-z_][\w.]*$/i.test(name) ? name : quote(name)));
    return [header, ...this.rows.map((row) => row.map(cell))].map((cells) => `${cells.join(",")}\n`).join("");
  }

  download() {
    const href = URL.createObjectURL(new Blob([this.csv()], { type: "text/csv" }));
    element("a", { href, download: `${this.model.name}.csv` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  }
}
