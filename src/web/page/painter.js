// Draws the world of an exported page, in its worker. The choices are those of bindings/formic/ui/picture/shading.lua.
"use strict";

/** Follows the range of one part's values from frame to frame, and makes its table of colours. */
class Shading {
  constructor(part, groups) {
    Object.assign(this, { part, groups, lastGroup: 0 });
  }

  follow(least, most) {
    const { part } = this;
    if (least > most) least = most = 0;
    if (part.role !== "kind" && part.role !== "link" && (least < most / 2 || part.role !== "cells")) {
      [least, most] = [Math.min(least, 0), Math.max(most, 0)];
    }
    [least, most] = [part.min ?? least, part.max ?? most];
    if (least >= this.low && most <= this.high && most - least > (this.high - this.low) / 4) return;
    const signed = part.signed_ramp && least < 0 && part.min === undefined && part.max === undefined;
    const reach = roundUp(Math.max(-least, most));
    const [low, high] = signed ? [-reach, reach] : axis(least, Math.max(least, most), least === 0 ? 1 : 5);
    [this.low, this.high] = [part.min ?? low, part.max ?? high];
    if (this.low >= this.high) [this.low, this.high] = [part.min ?? this.high - 1, part.max ?? this.low + 1];
    this.ramp = signed ? part.signed_ramp : part.ramp;
  }

  static along(ramp, place) {
    const position = Math.max(0, Math.min(1, place || 0)) * (ramp.length - 1);
    const stop = Math.min(Math.floor(position), ramp.length - 2);
    let mixed = 0;
    for (let shift = 0; shift < 32; shift += 8) {
      const [from, to] = [(ramp[stop] >>> shift) & 255, (ramp[stop + 1] >>> shift) & 255];
      mixed += Math.round(from + (to - from) * (position - stop)) * 2 ** shift;
    }
    return mixed;
  }

  byRamp() {
    const { low, high, ramp } = this;
    const log = this.part.scale === "log";
    const unit = Math.max(Math.abs(low), Math.abs(high)) / 1000;
    const root = (value) => Math.sign(value) * Math.sqrt(Math.abs(value));
    const curve = (value) => Math.sign(value) * Math.log1p(Math.abs(value) / unit);
    const colours = Array.from({ length: 256 }, (_, i) => {
      const rooted = root(low) + (i / 255) * (root(high) - root(low));
      const logged = (curve(rooted * Math.abs(rooted)) - curve(low)) / (curve(high) - curve(low));
      return Shading.along(ramp, log ? logged : i / 255);
    });
    return { low, high, log, colours, key: { low, high, ramp } };
  }

  byValues(pairs) {
    const { field, colour = 0 } = this.part;
    // Values with no colour of their own take the ends of the table, so those are left free.
    const low = field.type.startsWith("i") ? Math.min(-1, ...pairs.map(([value]) => value - 1)) : 0;
    const colours = Array(256).fill(colour);
    const swatches = pairs.map(([value, own]) => {
      colours[value - low] = own;
      const plain = field.type === "bool" ? `${value ? "" : "not "}${field.name}` : `${field.name} ${value}`;
      return { label: field.names?.[value] ?? plain, colour: own };
    });
    return { low, high: low + 255, colours, key: { swatches } };
  }

  paint(findRange) {
    const { part } = this;
    if (part.role !== "channel" && !part.field) return { low: 0, high: 1, colours: [part.colour], key: {} };
    if (part.field?.shape) return { low: 0, high: 1, colours: [part.colour, part.opacity], key: {} };
    if (part.values) return this.byValues(part.values);
    const [least, most] = findRange();
    if (part.groups) {
      this.lastGroup = least < 0 ? Infinity : Math.max(this.lastGroup, most);
      if (this.lastGroup < this.groups.length) {
        return this.byValues(this.groups.slice(0, this.lastGroup + 1).map((colour, value) => [value, colour]));
      }
    }
    this.follow(least, most);
    return this.byRamp();
  }
}

class Painter {
  static ROLES = ["cells", "channel", "rally", "kind", "link"];
  static FORMS = ["square", "hex", "volume", "network"];
  static SHAPES = ["circle", "square", "triangle", "diamond", "arrow", "ring", "hexagon"];

  constructor(wasm, model) {
    Object.assign(this, { wasm, model, shadings: model.parts.map((part) => new Shading(part, model.groups)) });
  }

  /** Returns the part's entry in the legend. */
  add(shading, view) {
    const { wasm } = this;
    const { part } = shading;
    const which = [Painter.ROLES.indexOf(part.role), part.place, part.column ?? -1];
    const findRange = () => new Float64Array(wasm.memory.buffer, wasm.fmw_range(...which), 2);
    if (part.role === "rally") {
      const [least, most] = findRange();
      shading.follow(0, Math.max(-least, most));
      wasm.fmw_arrows(part.place, shading.high, 20 * view.point, part.colour);
      return { part };
    }
    const paint = shading.paint(findRange);
    const table = wasm.fmw_paint(...which, paint.low, paint.high, paint.log);
    new Uint32Array(wasm.memory.buffer, table, 256).set(paint.colours);
    if (part.role === "kind") {
      const shape = Painter.SHAPES.indexOf(part.shape);
      const heading = [0, 1, 2].map((i) => part.heading?.[i] ?? -1);
      wasm.fmw_crowd(part.place, shape, view.scale, part.size ?? 0, part.fills, ...heading);
    } else if (part.role === "link") {
      wasm.fmw_ties(part.place, ...part.ends, part.directed, part.width * view.point);
    }
    return { part, ...paint.key };
  }

  draw(view) {
    const { wasm, model } = this;
    const { sheet, pose } = model;
    if (!wasm.fmw_begin(view.width, view.height, view.point, model.floor, model.rock)) throw new Error("no memory to draw in");
    wasm.fmw_sheet(Painter.FORMS.indexOf(sheet.form), sheet.width, sheet.height, ...sheet.sides);
    if (sheet.form === "volume") wasm.fmw_pose((view.turn + pose.spin * wasm.fmw_tick()) % 360, view.tilt, view.axis, view.slice);
    for (const part of model.parts) (part.ends ?? (part.role === "kind" ? [part.place] : [])).forEach((place) => wasm.fmw_enlist(place));
    const legend = this.shadings.map((shading) => this.add(shading, view));
    const start = wasm.fmw_draw(view.x, view.y, view.scale, model.backdrop);
    if (!start) throw new Error("no memory to lay out the network");
    return { legend, pixels: wasm.memory.buffer.slice(start, start + 4 * view.width * view.height) };
  }
}
