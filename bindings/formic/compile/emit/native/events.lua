-- How C spells the verbs of events, and the runner that hands each event to its handler.
local fill = require("formic.compile.emit.fill")
local rollback = require("formic.compile.emit.native.rollback")
local state = require("formic.compile.emit.native.state")

local HEADER = "src/world/events.h"

local events = {}

---@type table<string, formic.Spelling>
local spellings = {}
events.spellings = spellings

---@param w formic.Writer
---@return string code A pointer to the fmi_handled.
function events.handled(w)
  state.include(w, HEADER)
  return state.pointer(w, "handled", "const fmi_handled *", "&world->events->handled")
end

---An `apply` may run outside any handler, even where it has been put in line.
function spellings.time(w)
  state.include(w, HEADER)
  return w.callback.whole and events.handled(w) .. "->time" or "fmi_time(turn->world)"
end

function spellings.event_target(w)
  return events.handled(w) .. "->slot"
end

function spellings.schedule(w, schedule)
  state.include(w, HEADER)
  for i = 3, #schedule do
    w:line("turn->context->values[%d] = %s;", i - 3, w:real(schedule[i]))
  end
  local call = ("fmi_schedule($core_from_here, %d, %s, $r1, $2) < 0"):format(schedule.event.number, schedule.is_delay)
  state.fail_core_if(w, w:fill(call, schedule), schedule)
end

function spellings.cancel(w, cancel)
  state.include(w, HEADER)
  state.fail_core_if(w, w:fill(("fmi_cancel(fmn_core(turn), %d, $1) < 0"):format(cancel.event.number), cancel), cancel)
end

function spellings.due(w, due)
  state.include(w, HEADER)
  return w:fill(("fmi_due(turn->context, %d, $1)"):format(due.event.number), due)
end

local RUNNER = [[
$declaration
static void $name(fm_context *context, const fmi_layer *layer, uint32_t begin, uint32_t end) {
  for (int32_t type; (type = fmi_next_event(context)) != FM_NONE;) {
    switch (type) {
$cases    }
  }
}
]]

---@param layer formic.Callback It has `handlers`.
---@param options formic.NativeOptions
---@param emit fun(handler: formic.Callback, options: formic.NativeOptions): formic.NativeCallback
---@return formic.NativeCallback
function events.layer(layer, options, emit)
  local code, sources, cases = { headers = { HEADER }, scratch = { bytes = 0 }, reservations = "" }, {}, {}
  code.packed = {}
  for i, handler in ipairs(layer.handlers) do
    local own = emit(handler, options)
    sources[i], code.reservations = own.source, code.reservations .. own.reservations
    cases[i] = ("    case %d: %s(context, layer, 0, 1); break;\n"):format(handler.layer.event.number, handler.name)
    table.move(own.headers, 1, #own.headers, #code.headers + 1, code.headers)
    table.move(own.packed, 1, #own.packed, #code.packed + 1, code.packed)
    for name, need in pairs(own.scratch) do
      code.scratch[name] = name == "bytes" and code.scratch.bytes + need or math.max(code.scratch[name] or 0, need)
    end
  end
  local parts = { name = layer.name, declaration = "", cases = table.concat(cases) }
  if next(layer.refusals) then
    parts.declaration = "void fmi_host_handle(fm_context *);"
    parts.cases = parts.cases .. "    default: fmi_host_handle(context);\n"
  end
  code.source = table.concat(sources) .. fill(RUNNER, parts)
  code.installation = ("  layer->run = %s;\n"):format(layer.name)
  if layer.may_bail_out and not options.published then
    code.installation = rollback.installation(layer, code.installation)
  end
  return code
end

return events
