-- One callback while it is lowered: a builder that also knows the types of its variables at this point of the flow.
local Builder = require("formic.compile.ir.builder")
local handles = require("formic.language.order").handles
local types = require("formic.compile.lower.types")
local values = require("formic.compile.lower.values")

local MOST_INSTRUCTIONS = 400000

---Why a callback stays on LuaJIT.
---@class formic.Refusal
---@field where string
---@field reason string The construct, in Lua's terms.
---@field advice string What to write instead.

---A place that is the same each time the code around it is lowered again, and so can remember what was found there.
---@class formic.Context
---@field [any] any

---@class formic.Lowering: formic.Builder
---@field callback formic.Callback
---@field model formic.Declarations
---@field mode formic.Mode
---@field options formic.LoweringOptions
---@field body fun(b: formic.Lowering, node: formic.Node, arguments: formic.Value[]) Lowers a function's.
---@field flow? formic.Flow Nil in code that cannot be reached.
---@field frame formic.Frame
---@field context formic.Context The calls, cases and written-out rounds that led here.
---@field position integer The last byte of the construct being lowered.
---@field loops formic.Loop[] The enclosing loops.
---@field lists integer How many of those hold a list of entities,
---@field scans integer and how many go through the store.
---@field atoms table<any, formic.Atom>
---@field next_id integer
---@field made formic.Atom[] The tables that may have members in the flow, in the order of their making.
---@field dying? formic.Dying For the table that a verb is making.
---@field verb_call formic.Node The latest.
---@field first_reads? table<table, formic.Context> See rereads.lua.
---@field has_heap boolean Whether the target has one: see heap.lua.
---@field round integer How often the whole callback has been lowered, counting this time.
---@field lasting formic.Context What is kept from round to round.
---@field unsettled? boolean Something that this round relied on has changed.
---@field starts table<formic.Instruction, formic.Flow> That of each loop.
---@field may_bail_out? boolean
---@field recursing? boolean It is within a recursive function.
---@field edits integer How often it has changed a list.
---@field metamethods integer How many calls of one it has lowered.
---@field outer_writes table<formic.Variable, integer> How often an inner function has written each local.
---@field [string] any
local Lowering = setmetatable({}, { __index = Builder })
Lowering.__index = Lowering

---Raised where the flow cannot go on, to unwind to the enclosing branch or block.
local UNREACHABLE = {}

-- Keys of a context that no caller has.
local PARENT, KEY, ORIGIN = {}, {}, {}

---@param members table
---@param class? table A class derived from this one.
---@return formic.Lowering
function Lowering.new(members, class)
  local b = setmetatable(members, class or Lowering)
  b.size, b.lists, b.scans, b.edits, b.metamethods, b.next_id = 0, 0, 0, 0, 0, types.FIRST_FREE_ID
  b.position = 0
  local empty = "block flow context atoms loops outer_writes trail heads starts made sizes variants recursions"
  for name in empty:gmatch("%S+") do
    b[name] = {}
  end
  return b
end

---Gives up on this callback, which then stays on LuaJIT.
---@param reason string
---@param advice string
---@return any
function Lowering:refuse(reason, advice)
  error({ where = self.where, reason = reason, advice = advice })
end

---Refuses what the `lua` back end is sure to reject if it gets there, and explains better.
---@param reason string
---@return any
function Lowering:refuse_mistake(reason)
  return self:refuse(reason, "mend or delete this line, which is an error whenever it runs")
end

---Lets the code fail where LuaJIT would not, or in other words. LuaJIT then does its work again: see rollback.h.
---@param reason string Why it must, and
---@param advice string what to write, where it cannot: an action may have moved someone, which is not undone.
function Lowering:allow_bail_out(reason, advice)
  self.may_bail_out = self.has_heap and self.mode ~= "apply" or self:refuse(reason, advice)
end

function Lowering:check_size()
  if self.size > MOST_INSTRUCTIONS then
    self:refuse(
      "it is too large once it is written out for every kind, key or function that its values may be",
      "split the callback into layers, or keep numbers in its tables instead of functions"
    )
  end
end

---@param key any
---@param members table Of the atom, if it is new.
---@return formic.Atom
function Lowering:atom(key, members)
  if not self.atoms[key] then
    self.atoms[key], members.id, self.next_id = members, self.next_id, self.next_id + 1
  end
  return self.atoms[key]
end

---@param value any Not a number.
---@return formic.Atom
function Lowering:atom_of(value)
  local sort = type(value) --[[@as string]]
  if sort == "nil" or sort == "boolean" then
    return value and types.TRUE or value == false and types.FALSE or types.NIL
  end
  local key = sort == "string" and "=" .. value or value
  if self.atoms[key] then
    return self.atoms[key]
  elseif sort == "cdata" and handles[value] then
    sort = value._role == "rally field" and "channel" or value._role
  elseif rawequal(value, self.model.global_access.handle) then
    sort = "globals"
  elseif sort ~= "string" and sort ~= "table" and sort ~= "function" then
    local what = io.type(value) and "a file, such as `io.stdout`" or ("a %s value"):format(sort)
    self:refuse("it uses " .. what, "put this line behind a parameter, or in a layer of its own")
  end
  return self:atom(key, { sort = sort == "table" and "frozen" or sort, value = value })
end

---A value that is known while compiling.
---@param value any
---@return formic.Value
function Lowering:lift(value)
  return type(value) == "number" and values.number(value) or values.of(self:atom_of(value))
end

---@param context formic.Context
---@param key any
---@return formic.Context
function Lowering.within(context, key)
  context[key] = context[key] or { [PARENT] = context, [KEY] = key }
  return context[key]
end

---@param origin formic.Context
---@return formic.Context context A new one, for one lowering of a function that may be lowered many times.
function Lowering.standing_for(origin)
  return { [ORIGIN] = origin }
end

---@param context formic.Context
---@return formic.Context origin The same for all lowerings of the function that it lies in.
function Lowering.origin(context)
  if not context[ORIGIN] then
    local parent, key = context[PARENT], context[KEY]
    local is_slot = type(key) == "table" and rawget(key, "variables") ~= nil and rawget(key, "tag") == nil
    context[ORIGIN] = parent and Lowering.within(Lowering.origin(parent), not is_slot and key) or context
  end
  return context[ORIGIN]
end

---Ends the flow here.
---@return any
function Lowering.stop()
  error(UNREACHABLE)
end

---Lowers a part, after which the flow may have ended.
---@param part fun(...): any
---@param ... any
---@return any result
function Lowering:attempt(part, ...)
  local frame, context, from, lists, scans = self.frame, self.context, self.from, self.lists, self.scans
  local ok, result = pcall(part, ...)
  self.frame, self.context, self.from, self.lists, self.scans = frame, context, from, lists, scans
  if ok then
    return result
  elseif result ~= UNREACHABLE then
    error(result, 0)
  end
  self.flow = nil
end

return Lowering
