-- Writes a whole model, with its measures, as C for WebAssembly. It runs in the state that loaded the model.
local MOST_DATA = require("formic.compile.packed").MOST_ON_A_PAGE
local Writer = require("formic.compile.emit.writer")
local compilations = require("formic.compile.emit.web.compilations")
local data = require("formic.compile.emit.native.data")
local describe = require("formic.compile.emit.web.description")
local ir = require("formic.compile.ir.instructions")
local module = require("formic.compile.emit.native.module")
local resolve_rates = require("formic.compile.emit.web.rates").resolve
local session = require("formic.language.session")
local wording = require("formic.base.wording")

---A parameter that the page can change, by its `number` in `fmw_variables`, and within these bounds.
---@class formic.WebVariable: formic.RunTimeParameter
---@field min? number
---@field max? number

---What the page knows of a parameter besides its declaration.
---@class formic.WebParam
---@field fixed? string Why it cannot change.
---@field variable? formic.WebVariable
---@field at_reset? boolean Only the setup reads it.

---@class formic.WebProgram
---@field sources string[] Files of C.
---@field params table<string, formic.WebParam>
---@field data_bytes integer Of what its files give.

---@param param formic.Param
---@param number integer
---@param is_rate boolean
---@return formic.WebVariable
local function variable_for(param, number, is_rate)
  local min, max, counts = param.min, param.max, true
  for _, key in ipairs({ "value", "min", "max", "step" }) do
    counts = counts and type(param[key]) == "number" and wording.is_whole(param[key], -2 ^ 31, 2 ^ 31)
  end
  if is_rate then
    min, max = math.max(min or 0, 0), math.min(max or 1, 1)
  end
  local variable = { number = number, boolean = type(param.value) == "boolean", whole = counts, min = min, max = max }
  variable.low, variable.high = max and min, min and max
  return variable
end

---@param callbacks formic.Callback[]
---@return integer bytes Of what data files give them, with room to align each block.
local function data_bytes(callbacks)
  local bytes = 0
  for _, block in ipairs(data.blocks(callbacks)) do
    bytes = bytes + block.size + 8
  end
  return bytes
end

---Makes a variable of every parameter that can be one.
---@param model formic.Declarations
---@param rates formic.Rate[]
---@param read_at_load table<string, string>
---@param compile fun(variables: table): formic.WebCompilation
---@return table<string, formic.WebParam>, formic.WebCompilation
local function choose_variables(model, rates, read_at_load, compile)
  local params, variables, names, is_rate = {}, {}, wording.names(model.params), {}
  for _, rate in ipairs(rates) do
    is_rate[rate.param] = true
  end
  for number, name in ipairs(names) do
    local param, used = model.params[name], read_at_load[name]
    local fixed = used and ("%s uses it while the model loads"):format((used:gsub("^.*/", "")))
      or type(param.value) == "string" and "it is text"
      or nil
    variables[name] = not fixed and variable_for(param, number - 1, is_rate[name]) or nil
    params[name] = { fixed = fixed, variable = variables[name] }
  end
  local allowance = 2 * data_bytes(module.callbacks(compile({}))) + 2 ^ 22
  local function objection(trial)
    return trial.problems[1] and "the model translates only if it is a constant"
      or data_bytes(module.callbacks(trial)) > allowance and "the page would hold too much data for its other values"
  end
  local all = compile(variables)
  if objection(all) then -- some must be constants, such as one that bounds a table's keys
    variables = {}
    for _, name in ipairs(names) do
      variables[name] = params[name].variable
      local fixed = variables[name] and objection(compile(variables))
      if fixed then
        variables[name], params[name] = nil, { fixed = fixed }
      end
    end
    all = compile(variables)
  end
  return params, all
end

---@param all formic.WebCompilation
---@return integer count Of the loops in its ticks, the queries that have no faster method, and the heaps.
local function slow_parts(all)
  local count = 0
  for _, callback in ipairs(module.callbacks(all)) do
    local in_ticks = callback.place ~= 0 and callback.mode ~= "measure"
    count = count + (in_ticks and callback.may_bail_out and 1 or 0)
    ir.walk_all(callback, function(instruction)
      local repeats = instruction.source or instruction.blocks and instruction.op ~= "if"
      count = count + (repeats and not instruction.method and in_ticks and 1 or 0)
    end)
  end
  return count
end

---Some parameters, such as a radius, compile to much faster code as constants.
---@param params table<string, formic.WebParam>
---@param compile fun(variables: table): formic.WebCompilation
---@return string[] names, formic.WebCompilation compilation With only those as constants.
local function specialise(params, compile)
  local names, variables, fewest = {}, {}, slow_parts(compile({}))
  for _, name in ipairs(wording.names(params)) do
    variables[name] = params[name].variable
    local trial = compile(variables)
    if trial.problems[1] or slow_parts(trial) > fewest then
      names[#names + 1], variables[name] = name, nil
    end
  end
  return names, compile(variables)
end

local HEADER = '#include "web/wasm/model.h"\n'

---The specialised layers run for as long as their constants are right.
---@param model formic.Declarations
---@param params table<string, formic.WebParam>
---@param rates formic.Rate[]
---@param specialised string[] The parameters that the faster layers take as constants.
---@return string source
local function installer(model, params, rates, specialised)
  local first, tests, lines = {}, { #specialised > 0 and "1" or "0" }, {}
  for i, name in ipairs(wording.names(model.params)) do
    local value = model.params[name].value
    first[i] = type(value) == "number" and Writer.real_literal(value) or value == true and "1" or "0"
  end
  for i, name in ipairs(specialised) do
    local number = params[name].variable.number
    tests[i + 1] = ("fmw_variables[%d] == %s"):format(number, first[number + 1])
  end
  for _, rate in ipairs(rates) do
    local variable, format = params[rate.param].variable, "world->channels[%d].field.%s = fmw_variables[%d];"
    lines[#lines + 1] = variable and format:format(rate.channel.number, rate.rate, variable.number)
  end
  first[#first + 1] = "0"
  return table.concat({
    ("double fmw_variables[] = {%s};"):format(table.concat(first, ", ")),
    "void fmw_install_specialised(fm_world *world);",
    "void fmw_install(fm_world *world) {",
    table.concat(lines, "\n"),
    ("fmn_install(world);\nif (%s) fmw_install_specialised(world);"):format(table.concat(tests, " && ")),
    "}\n",
  }, "\n")
end

---@param all formic.WebCompilation
---@param fast? formic.WebCompilation
---@return string? source Of what their data files give, if anything.
---@return integer bytes
local function data_source(all, fast)
  local callbacks, others = module.callbacks(all), fast and module.callbacks(fast) or {}
  local bytes, parts = data_bytes(table.move(others, 1, #others, #callbacks + 1, callbacks)), {}
  if bytes > MOST_DATA then
    local format = "the model's files give %.0f MiB of data, and a page holds %d; use smaller ones, or `formic serve`"
    error(format:format(bytes / 2 ^ 20, MOST_DATA / 2 ^ 20), 0)
  end
  for i, block in ipairs(data.blocks(callbacks)) do
    parts[i] = data.definition(block)
  end
  return parts[1] and table.concat(parts), bytes
end

---@param read_at_load table<string, string> Where the model first read each parameter that it read while it loaded.
---@return formic.WebProgram
return function(read_at_load)
  jit.off()
  local model = session.model
  local rates, compile = resolve_rates(model), compilations(model)
  local constant = compile({})
  if constant.problems[1] then
    local format = "%s\nA page has no Lua, so all of the model must translate to C. "
      .. "Rewrite these lines, or use `formic serve`, which runs any model."
    error(format:format(table.concat(constant.problems, "\nformic: ")), 0)
  end

  local params, all = choose_variables(model, rates, read_at_load, compile)
  local specialised, fast = specialise(params, compile)
  for name, param in pairs(params) do
    param.at_reset = not all.running[name]
  end
  for _, rate in ipairs(rates) do
    params[rate.param].at_reset = false
  end

  local parts = { HEADER, module.source(all), describe(model, session.world) }
  parts[#parts + 1] = installer(model, params, rates, specialised)
  local sources = { table.concat(parts, "\n") }
  if specialised[1] then
    if model.setup then
      table.remove(fast.layers, 1) -- it runs once, so the general one will do
    end
    fast.measures = {}
    sources[2] = HEADER .. "#define fmn_install fmw_install_specialised\n" .. module.source(fast)
  end
  local held, bytes = data_source(all, specialised[1] and fast or nil)
  sources[#sources + 1] = held
  return { sources = sources, params = params, data_bytes = bytes }
end
