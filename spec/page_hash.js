// Prints the hash that an exported page reaches, without a browser. Usage: node spec/page_hash.js FOLDER TICKS
// After those may come a seed, and then NAME=NUMBER for parameters that the page can change.
"use strict";

const [folder, ticks, seed = 1, ...settings] = process.argv.slice(2);
const source = require("fs").readFileSync(`${folder}/source.js`, "utf8");
const deflated = Buffer.from(source.match(/wasm: '([^']*)'/)[1], "base64");
const program = new WebAssembly.Module(require("zlib").inflateSync(deflated));
const imports = {};
for (const { module: from, name } of WebAssembly.Module.imports(program)) (imports[from] ??= {})[name] = () => {};
const wasm = new WebAssembly.Instance(program, imports).exports;
wasm._initialize?.();
if (wasm.fmw_open()) throw new Error("the world did not open");
const { params } = JSON.parse(JSON.parse(source.match(/model: (".*"), wasm: /)[1]));
for (const [name, value] of settings.map((setting) => setting.split("="))) {
  const { variable } = params.find((param) => param.name === name);
  if (variable === undefined) throw new Error(`${name} is fixed`);
  wasm.fmw_set(variable, Number(value));
}
if (wasm.fmw_reset(Number(seed)) || wasm.fmw_step(Number(ticks))) throw new Error("the run failed");
console.log(BigInt.asUintN(64, wasm.fmw_hash()).toString(16).padStart(16, "0"));
