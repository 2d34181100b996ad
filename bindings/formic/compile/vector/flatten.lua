-- Turns a cell rule into a graph without control flow. Loops with constant bounds are written out, both arms of a
-- branch are worked out, and a variable becomes a choice between what they leave in it. So do the cell's own fields,
-- and the count of its draws.
local Graph = require("formic.compile.vector.graph")
local copy = require("formic.base.copy")
local effects = require("formic.compile.ir.effects")
local operations = require("formic.compile.ir.operations")
local rules = require("formic.compile.vector.rules")
local spaces = require("formic.language.spaces")

-- In instructions, each counted as often as it is written out, and in the items of an array.
local MOST_STEPS, MOST_ITEMS = 12000, 32

---@alias formic.Holdings table<any, any> What is in each variable, item of an array and own field, and under `draws`.

---@alias formic.Inset { x: integer, y: integer, z: integer }

---@class formic.Flattening: formic.Graph
---@field callback formic.Callback
---@field space formic.Space
---@field inset formic.Inset The cells are at least this far from the edges.
---@field idle? boolean It is only for the cells that draw nothing, and do nothing else that is costly.
---@field parity? 0|1 Among hexagons it is for even rows, or for odd ones,
---@field by_parity? boolean and this says that it has mattered.
---@field values table<formic.Instruction, any>
---@field held formic.Holdings
---@field places any[] The keys of `held`, in a fixed order.
---@field initial formic.Holdings
---@field active any The condition under which a cell gets to this point.
---@field arrivals table<table, { active: any, held: formic.Holdings }[]> The jumps to each label that lies ahead.
---@field doubts formic.GraphNode[] Under any of these conditions the cells must take their turns one by one.
---@field items table<formic.IRVariable, table[]> A place for each item of an array.
---@field of table<string, function>
---@field steps integer
---@field share number Of the cells that are guessed to get to this point.
---@field scalar_cost number A guess, in instructions, of what a turn takes as it is written.
local Flattening = setmetatable({}, { __index = Graph })
Flattening.__index = Flattening

local UNSUITABLE = {}

-- An operation that takes this many instructions has no place in the form for idle cells.
local COSTLY = 50

-- What a branch on the data costs, since it is often guessed wrongly.
local BRANCH_COST = 16

---@return any
function Flattening.give_up()
  error(UNSUITABLE)
end

---@param place any
---@return any
function Flattening:get(place)
  if self.initial[place] == nil then
    local is_field = type(place) == "table" and place.row
    self.initial[place] = is_field and rules.load(self, "near", { field = place, dx = 0, dy = 0, own = true }) or 0
    table.insert(self.places, place)
  end
  if self.held[place] == nil then
    return self.initial[place]
  end
  return self.held[place]
end

---@param place any
---@param value any
function Flattening:set(place, value)
  self:get(place)
  self.held[place] = value
end

---@param array formic.IRVariable
---@return table[] places
function Flattening:items_of(array)
  if not self.items[array] then
    self.items[array] = {}
    for i = 1, array.size <= MOST_ITEMS and array.size or self.give_up() do
      self.items[array][i] = {}
    end
  end
  return self.items[array]
end

---@param condition any
function Flattening:doubt(condition)
  self.doubts[#self.doubts + 1] = self:both(self.active, condition) or nil
end

---Joins another path to this one.
---@param condition any It tells the cells that come by the other from those that are here.
---@param held formic.Holdings
function Flattening:merge(condition, held)
  self.steps = self.steps + #self.places / 16
  for _, place in ipairs(self.places) do
    local other = held[place]
    if other == nil then
      other = self.initial[place]
    end
    self.held[place] = self:select(condition, other, self:get(place))
  end
end

---@type table<string, fun(f: formic.Flattening, instruction: any, ...: any)>
local CONTROL = {}

CONTROL["if"] = function(f, branch, condition)
  condition = f:truth(condition)
  if type(condition) == "boolean" then
    return f:block(branch.blocks[condition and 1 or 2])
  end
  local before, held, share = f.active, copy(f.held), f.share
  local taken, passed = f:both(before, condition), f:both(before, f:negation(condition))
  local at_edge = condition.op == "inside" or condition.op == "and" and Graph.is(condition[1], "inside")
  f.scalar_cost = f.scalar_cost + (condition.varies and not at_edge and BRANCH_COST * share or 0)
  f.active, f.share = taken, at_edge and share or share / 2
  f:block(branch.blocks[1])
  local first, first_held = f.active, f.held
  f.active, f.held, f.share = passed, held, share / 2
  f:block(branch.blocks[2])
  if not f.active then
    f.held = first_held
  elseif first then
    f:merge(condition, first_held)
  end
  f.share = first and f.active and share or at_edge and share or share / 2
  f.active = first == taken and f.active == passed and before or f:either(first, f.active)
end

CONTROL["for"] = function(f, loop, first, last, step)
  if type(first) ~= "number" or type(last) ~= "number" or type(step) ~= "number" then
    f.give_up()
  end
  local down = step < 0
  while f.active and (down and first >= last or not down and first <= last) do
    f.values[loop.results[1]], f.steps = first, f.steps < MOST_STEPS and f.steps + 1 or f.give_up()
    f:block(loop.blocks[1])
    first = first + step
  end
end

function CONTROL.jump(f, jump)
  f.arrivals[jump.label] = f.arrivals[jump.label] or {}
  table.insert(f.arrivals[jump.label], { active = f.active, held = copy(f.held), share = f.share })
  f.active = false
end

function CONTROL.label(f, label)
  local arrivals = f.arrivals[label.label] or {}
  for i = #arrivals, 1, -1 do
    local arrival = arrivals[i] --[[@as any]]
    if f.active then
      f:merge(arrival.active, arrival.held)
    else
      f.held, f.share = arrival.held, 0
    end
    f.active, f.share = f:either(arrival.active, f.active), math.min(f.share + arrival.share, 1)
  end
  f.arrivals[label.label] = nil
end

---@param instruction formic.Instruction
---@return boolean
local function is_costly(instruction)
  local row = operations[instruction.op]
  return row.draws == true or row.acts or instruction.op == "loop" or (row.cost or 0) >= COSTLY
end

---Ends a path, and leaves the cells that take it to another form of the rule.
---@param f formic.Flattening
local function leave_out(f)
  f:doubt(true)
  f.active = false
end

---@param block formic.Block
function Flattening:block(block)
  local values = self.values
  for _, instruction in ipairs(block) do
    local op, operands = instruction.op, {}
    if self.active or op == "label" then
      for i = 1, #instruction do
        operands[i] = instruction[i]
        if type(operands[i]) == "table" then
          operands[i] = values[operands[i]]
        end
      end
      self.steps = self.steps < MOST_STEPS and self.steps + 1 or self.give_up()
      local rule, made = CONTROL[op] or self.of[op], #self.nodes
      if self.idle and is_costly(instruction) then
        rule = leave_out
      end
      if not rule and not effects.is_removable(instruction) or instruction.results and not rule then
        self.give_up()
      end
      values[instruction] = (rule or rules.other)(self, instruction, unpack(operands))
      for i = made + 1, CONTROL[op] and 0 or #self.nodes do
        self.nodes[i].share = self.share
      end
    end
  end
end

---@param callback formic.Callback
---@param sort { inputs: function, of: table } The rules for its sort of callback.
---@param inset formic.Inset
---@param idle? boolean
---@param parity? 0|1
---@return formic.Flattening? flattened
return function(callback, sort, inset, idle, parity)
  local f = setmetatable(Graph.new(), Flattening) --[[@as formic.Flattening]]
  f.callback, f.active, f.steps, f.share, f.scalar_cost = callback, true, 0, 1, 0
  f.held, f.places, f.initial, f.arrivals, f.doubts, f.items = {}, {}, {}, {}, {}, {}
  f.of, f.inset, f.idle, f.space = sort.of, inset, idle, spaces.of(callback.model.space)
  f.parity = parity
  f.values = sort.inputs(f)
  local ok, problem = pcall(f.block, f, callback.body)
  if not ok and problem ~= UNSUITABLE then
    error(problem, 0)
  end
  return ok and f.active and f or nil
end
