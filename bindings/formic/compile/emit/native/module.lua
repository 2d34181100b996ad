-- Puts compiled callbacks together as one C file, whose `fmn_install(world)` makes a world run them.
local appliers = require("formic.compile.emit.native.appliers")
local array_rows = require("formic.compile.emit.array_rows")
local core = require("formic.core")
local fields = require("formic.compile.fields")
local fill = require("formic.compile.emit.fill")
local state = require("formic.compile.emit.native.state")

local module = {}

---A header with the project's own includes written out, so that compiling needs no installed files.
---@param path string
---@param seen table<string, boolean>
---@return string
local function expand(path, seen)
  if seen[path] then
    return ""
  end
  seen[path] = true
  return (
    core.read(path):gsub('\n#include "(.-)"', function(name)
      return "\n" .. expand(core.read("src/" .. name) and "src/" .. name or path:match(".*/") .. name, seen)
    end)
  )
end

---@param model formic.Declarations
---@return string
local function constants(model)
  local space = model.space
  local format = "#define SPACE ((fmi_space){%d, %d, %du, %s, 0, FMI_%s, %d})"
  local cells, shape = space.width * space.height * (space.depth or 1), space.shape and "HEXAGONS" or "SQUARES"
  local lines = { format:format(space.width, space.height, cells, space.wrap, shape, space.depth or 0) }
  for _, kind in ipairs(model.kinds) do
    local mirrors = "0"
    for i, ref in ipairs(fields.all(model, { sort = "entity", kind = kind })) do
      mirrors = mirrors .. (state.may_mirror(ref) and (" | 1ull << %d"):format(i - 1) or "")
    end
    format = "#define KIND%d ((fmn_traits){SPACE, %s, %s, %s, %s, %d})"
    lines[#lines + 1] =
      format:format(kind.number, space.rock ~= nil, kind.solid, kind.continuous, mirrors, #kind.fields)
  end
  return table.concat(lines, "\n")
end

local DISPATCHER = [[
static bool apply$number(fm_context *context, const fm_act *act, void *user) {
$cases  return $otherwise;
}
]]

---@param all formic.Compilation
---@return formic.Callback[] callbacks
function module.callbacks(all)
  local list = {}
  for _, group in ipairs({ all.layers, all.measures, unpack(all.actions) }) do
    table.move(group, 1, #group, #list + 1, list)
  end
  return list
end

---@param all formic.Compilation
---@param fallback? string A C function that applies the actions which did not compile.
---@return string source
function module.source(all, fallback)
  local seen, install = {}, {}
  local parts = { expand("src/backend/native/verbs.h", seen), constants(all.model), array_rows.types(all.model) }
  parts[#parts + 1] = fallback and ("bool %s(fm_context *, const fm_act *, void *);"):format(fallback)
  for _, callback in ipairs(module.callbacks(all)) do
    local code, place = callback.code, callback.place --[[@as formic.NativeCallback]]
    for _, header in ipairs(code.headers) do
      parts[#parts + 1] = expand(header, seen)
    end
    local layer = place
      and ("  layer = &world->%s;\n"):format(place > 0 and ("layers[%d]"):format(place - 1) or "setup")
    parts[#parts + 1], install[#install + 1] =
      code.source, (layer and layer .. code.installation or "") .. code.reservations
  end
  for i, action in ipairs(all.model.actions) do
    local cases = {}
    for place, callback in ipairs(all.actions[i]) do
      local call = callback.may_bail_out and fallback and "fmi_rollback_apply(context, %s, %s, user)"
        or "%s(context, act)"
      call = call:format(callback.name, fallback)
      cases[place] = ("  if (act->source.kind == %d) return %s;\n"):format(callback.kind.number, call)
    end
    local otherwise = fallback and fallback .. "(context, act, user)" or "false"
    parts[#parts + 1] = fill(DISPATCHER, { number = action.number, cases = table.concat(cases), otherwise = otherwise })
    parts[#parts + 1], install[#install + 1] = appliers.install(action, all.actions[i])
  end
  if all.measures[1] then
    local list, format = {}, "  static fmi_runner *const measures[%d] = {%s};\n  world->measures = measures;\n"
    for i, measure in ipairs(all.measures) do
      list[i] = ("[%d] = %s"):format(measure.number, measure.name)
    end
    install[#install + 1] = format:format(#all.model.measures + 1, table.concat(list, ", "))
  end
  parts[#parts + 1] = "void fmn_install(fm_world *world) {\n  fmi_layer *layer;\n  fmi_action_type *action;\n"
    .. table.concat(install)
    .. "}\n"
  return table.concat(parts, "\n")
end

return module
