-- What the `lower` of a verb's row, and a space, may use. They lie below the compiler, so all of it comes as methods.
local Lowering = require("formic.compile.lower.lowering")
local bounds = require("formic.compile.lower.bounds")
local checks = require("formic.compile.lower.checks")
local copy = require("formic.base.copy")
local fields = require("formic.compile.fields")
local flow = require("formic.compile.lower.flow")
local infer = require("formic.compile.lower.infer")
local ir = require("formic.compile.ir.instructions")
local list_draws = require("formic.compile.lower.list_draws")
local numbers = require("formic.compile.lower.numbers")
local offsets = require("formic.compile.lower.offsets")
local operations = require("formic.compile.ir.operations")
local queries = require("formic.compile.lower.queries")
local searches = require("formic.compile.lower.searches")
local set_candidates = require("formic.compile.lower.set_candidates")
local set_methods = require("formic.compile.lower.set_methods")
local texts = require("formic.compile.lower.texts")
local tuples = require("formic.compile.lower.tuples")
local types = require("formic.compile.lower.types")
local values = require("formic.compile.lower.values")
local views = require("formic.compile.lower.views")

local WRITES = require("formic.language.sets").says.writes

---@class formic.Toolkit: formic.Lowering
local Toolkit = setmetatable({
  -- These need no `b`, and are called with a dot.
  SHOWN = checks.SHOWN,
  none = values.none,
  number = values.number,
  boolean = values.boolean,
  of = values.of,
  result = ir.result,
  describe = types.describe,

  whole = numbers.whole,
  real = numbers.real,
  arithmetic = numbers.arithmetic,
  text = texts.of,
  drawn = bounds.drawn,
  choose = values.select,
  branch = flow.branch,
  loop = infer.loop,
  fail_if = checks.fail_if,

  square = offsets.square,
  steps = offsets.steps,
  direction = offsets.direction,
  is_nought = offsets.is_nought,

  entity = views.entity,
  cell = views.cell,
  store = views.store,
  declaration = views.declaration,

  radius = queries.radius,
  near = queries.near,
  filtered = queries.filtered,
  fold = queries.fold,

  sources = require("formic.compile.lower.set_sources"), -- each takes `b` first
  give_set = set_methods.give,
  finish_set = set_methods.finish,
  set_stage = set_methods.stage,
  set_final = set_methods.final,

  links = require("formic.compile.lower.links"), -- as does each of these
  linked = require("formic.compile.lower.link_sets"),
  networks = require("formic.compile.lower.networks"),
  random_point = require("formic.compile.lower.features").random_point,
  data = require("formic.compile.lower.data_verbs"),

  read_tuple = tuples.read,
  write_tuple = tuples.write,
  send = require("formic.compile.lower.messages"),
  choice = list_draws.choice,
  shuffle = list_draws.shuffle,
  travel = require("formic.compile.lower.travel"),
  path = searches.path,
  distances = searches.distances,
}, { __index = Lowering })
Toolkit.__index = Toolkit

---Sets must know of all that is written: a key or a test may not, and it may change what a verb would find.
---@param op string
---@param given? table
---@return formic.Instruction
function Toolkit:emit(op, given)
  local instruction = Lowering.emit(self, op, given)
  if self.looking and (operations[op].writes or ""):find("field") then
    self:refuse_mistake(WRITES)
  elseif self.tracking then
    set_candidates.track(self, instruction)
  end
  return instruction
end

---@param entity formic.Value One thing.
---@param axis string
---@return formic.Value
function Toolkit:coordinate(entity, axis)
  local kind, size = entity.atoms[1].kind, self.space.sizes[axis]
  local position = { entity.ref, kind = kind, axis = axis }
  return kind.continuous and self:real(0, size - 2 ^ -53 * size, "position", position)
    or self:whole(0, size - 1, "position", position)
end

---@param entity formic.Value One thing.
---@param name string Of a field that it has.
---@return formic.FieldRef
function Toolkit:field_of(entity, name)
  return assert(fields.find(self.model, entity.atoms[1], name))
end

---@param entity formic.Value One thing.
---@return formic.Value[] point
function Toolkit:point_of(entity)
  local point = {}
  for i, axis in ipairs(self.space.axes) do
    point[i] = self:coordinate(entity, axis)
  end
  return point
end

---@param entity formic.Value One thing.
---@return formic.Spot spot The cell that it is in.
function Toolkit:spot_of(entity)
  return self.space.locate(self, unpack(self:point_of(entity)))
end

---@param spot formic.Spot
---@return formic.Operand cell Or -1.
function Toolkit:cell_or_none(spot)
  return self:select(spot.inside, self.space.index(self, spot.x, spot.y, spot.z), -1)
end

---@param spot formic.Spot
---@return formic.Value cell Or nil.
function Toolkit:cell_or_nil(spot)
  return self:choose(spot.inside, self:cell(spot.x, spot.y, spot.z), values.none)
end

---Lowers something for the entity whose turn it is, if there is one. In a rota, that is once for each kind.
---@param case fun(actor?: formic.Value, place?: integer): formic.Value[]?
---@return formic.Value[] results
function Toolkit:for_actor(case)
  local callback, inputs = self.callback, self.callback.inputs
  if not inputs.member then
    return case(inputs.self and self:entity(callback.kind, inputs.self, "own")) or {}
  end
  local kinds = callback.layer.kinds --[[@as formic.KindDeclaration[] ]]
  return flow.switch(self, #kinds, function(place)
    return self:compare(inputs.member, "<", place - 1)
  end, function(place)
    return case(self:entity(kinds[place], inputs["self" .. place], "own"), place)
  end)
end

---@param op string An action.
---@param actor? formic.Value|false By default the entity whose turn it is, if there is one. False for nobody.
---@param instruction table Its further operands, and its attributes.
---@return formic.Value[] outcome
function Toolkit:act(op, actor, instruction)
  local function by(entity)
    local action = copy(instruction)
    table.insert(action, 1, not entity or queries.is_alive(self, entity))
    table.insert(action, 1, entity and entity.ref or -1)
    action.kind = entity and entity.atoms[1].kind or nil
    if entity and entity.atoms[1].access == "other" then
      action.foreign, action.victim = action.kind, op == "die" and action.kind or action.victim
    end
    return self:outcome(self:emit(op, action))
  end
  return actor == nil and self:for_actor(by) or by(actor)
end

---@param done formic.Operand
---@return formic.Value[] outcome Nil where the action is buffered.
function Toolkit:outcome(done)
  return { (self.mode == "parallel" or self.mode == "cell") and values.none or values.boolean(done) }
end

return Toolkit
