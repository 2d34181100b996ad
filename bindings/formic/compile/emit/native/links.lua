-- How C spells what reads links: see src/backend/native/networks.h. Those that change them are in actions.lua.
local callers = require("formic.language.callers")
local effects = require("formic.compile.ir.effects")
local state = require("formic.compile.emit.native.state")

-- The arguments that name an entity's links.
local OF = "$link.kind, $side, $1"

local DEGREE = "fmi_links_degree($link.kind->links, $side, $1)"

---@type table<string, formic.Spelling>
local spellings = {
  link_horizon = "$link.kind->used",
}

function spellings.degree(w, degree)
  return w:fill(w.callback.mode == "apply" and ("fmi_degree_in_apply(turn->context, %s)"):format(OF) or DEGREE, degree)
end

---@param w formic.Writer
---@param all formic.Effects
---@param part "births"|"deaths"
---@param link formic.LinkDeclaration
---@return boolean may Whether that code may make or remove such links before it ends.
local function changes(w, all, part, link)
  return callers.modes[w.callback.mode].free and all:may("writes", part, link) or false
end

---@param w formic.Writer
---@param instruction formic.Instruction
---@return boolean matters Whether any link can lie beyond its horizon.
local function has_horizon(w, instruction)
  return changes(w, w.effects, "births", instruction.link)
end

function spellings.link_end(w, read)
  return w:fill(("((const int32_t *)$link.%s)[$1]"):format(read.side == 0 and "x" or "y"), read)
end

---The core keeps the fields of a link that an `apply` finds, in case that is refused.
function spellings.find_link(w, find)
  if w.callback.mode ~= "apply" then
    return w:fill("fmi_links_find($link.kind->links, $side, $1, $2)", find)
  end
  local row = w:define(find, w:fill(("fmi_link_to(turn->context, %s, $2)"):format(OF), find))
  state.fail_core_if(w, row .. " < 0 && turn->context->error.status", find)
end

function spellings.count_links(w, count)
  return w:fill(has_horizon(w, count) and ("fmn_count_links(%s, $2)"):format(OF) or DEGREE, count)
end

---@param w formic.Writer
---@param instruction formic.Instruction
---@param walk string An fmn_link_walk.
local function define_met(w, instruction, walk)
  w:define(instruction.results[1], walk .. ".other")
  w:define(instruction.results[2], walk .. ".row")
end

function spellings.nth_link(w, nth)
  local walk, call = w:name(), has_horizon(w, nth) and "fmn_nth_link_below(%s, $2, $3)" or "fmn_nth_link(%s, $3)"
  w:line("const fmn_link_walk %s = %s;", walk, w:fill(call:format(OF), nth))
  define_met(w, nth, walk)
end

function spellings.each_link(w, loop)
  local body, of, name = loop.blocks[1], w:fill(OF, loop), w:name()
  local all, horizon = effects.of(body), w:operand(loop[2])
  if changes(w, all, "births", loop.link) or changes(w, all, "deaths", loop.link) then
    local header = "for (fmn_link_walk %s = fmn_walk_links(%s); fmn_next_link(&%s, %s, %s);)"
    return w:braces(header:format(name, of, name, of, horizon), body, function()
      define_met(w, loop, name)
    end)
  end
  local at = w:name(nil, "i")
  local is_mixed = has_horizon(w, loop)
  w:line("fmn_run %s = fmn_first_run(%s);", name, of)
  w:line("do {")
  local lead = loop.fetched and w:name()
  if lead then
    local last_end = state.pointer(w, lead .. "_end", "uint32_t", "0")
    w:line("const uint32_t %s = fmn_lead(%s.kind, %s.linked, &%s);", lead, state.kind(w, loop.link), name, last_end)
  end
  w:braces(("for (size_t %s = 0; %s < %s.linked.count; %s++)"):format(at, at, name, at), body, function()
    for _, load in ipairs(loop.fetched or {}) do
      local array = state.array(w, load.field, load.op:find("^look") ~= nil)
      local rows = load.field.kind == loop.link and "rows" or "others"
      w:line("fmn_fetch_row(%s, %s.linked.%s[%s + %s]);", array, name, rows, at, lead)
    end
    w:define(loop.results[1], ("%s.linked.others[%s]"):format(name, at))
    local row = w:define(loop.results[2], ("%s.linked.rows[%s]"):format(name, at))
    if is_mixed then
      w:line("if (%s >= %s) continue;", row, horizon)
    end
  end)
  w:line("} while (fmn_next_run(&%s, %s, %s));", name, of, is_mixed and horizon or "INT64_MAX")
end

function spellings.network(w, call)
  state.include(w, "src/network/network.h")
  local arguments = { w:fill("fmn_core_at(turn, $top), $link.kind", call) }
  for _, operand in ipairs(call) do
    arguments[#arguments + 1] = w:operand(operand)
  end
  for _, name in ipairs(call.columns or {}) do
    arguments[#arguments + 1] = call[name] and "&" .. state.column(call[name]) or "0"
  end
  w:define(call, ("fmn_drew(turn, fmi_%s(%s))"):format(call.call, table.concat(arguments, ", ")))
  state.fail_core_if(w, "turn->context->error.status", call)
  w:define(call.results and call.results[1], "turn->context->second")
end

spellings.route_step = "fmi_route_step(turn->context, $1)"

return spellings
