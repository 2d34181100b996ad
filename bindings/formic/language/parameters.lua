-- The sorts of parameter that verbs have, one row each. A parameter takes some arguments, and gives checked values.
local C = require("formic.base.ffi")
local callers = require("formic.language.callers")
local array_types = require("formic.language.array_types")
local depth = require("formic.language.depth")
local errors = require("formic.language.errors")
local is = require("formic.language.handles").is
local links = require("formic.language.links")
local no_space = require("formic.language.no_space")
local sets = require("formic.language.sets")
local spaces = require("formic.language.spaces")
local wording = require("formic.base.wording")

local describe, fail, rawequal, type = wording.describe, errors.fail, rawequal, type
local abs, locate, MEASURE = math.abs, spaces.locate, C.FMI_MEASURE

---@class formic.Parameter
---@field sort string
---@field name? string Of its first argument, if not the sort's own.
---@field suffix? string It follows the name of each argument.
---@field what? string How a message speaks of it, if not by its name.
---@field optional? boolean Nil is let through, and then every value is nil.
---@field nullable? boolean The same, but the manual does not show the argument as one to leave out.
---@field type? string For the editor, if not the sort's own.

---@class formic.Sort
---@field arguments string[] Each as "name: type". A "?" after the name lets it be left out.
---@field third? string One more, in a space with a depth. Elsewhere its value is given as nil.
---@field peeks? integer How many arguments after those it looks at.
---@field gives integer How many values `check` returns.
---@field owns? boolean It gives a kind, whose fields the later parameters name. Otherwise they name those of the cells.
---@field accepts? string The flag that the row of a field's type must have.
---@field says table<string, string> Its complaints, as formats.
---@field check fun(on: formic.Receiver, use: formic.Use, columns: formic.Columns, ...: any): any, any, any

---One parameter of one verb. It is read only to complain, which keeps it out of compiled traces.
---@class formic.Use
---@field verb string
---@field what string

---@type table<string, formic.Sort>
local sorts = {}

local NUMBER = "%s must be a number, got %s"

---@param value any
---@param what string
---@return number
local function number(value, what)
  if type(value) ~= "number" then
    fail(NUMBER, what, describe(value))
  end
  return value
end

sorts.any = {
  arguments = { "value: any" },
  gives = 1,
  says = {},
  check = function(_, _, _, value)
    return value
  end,
}

sorts.number = {
  arguments = { "n: number" },
  gives = 1,
  says = { wrong = NUMBER },
  check = function(_, use, _, value)
    return type(value) == "number" and value or (number(value, use.what))
  end,
}

local FINITE = "%s must be a finite number, got %s"

---@param value any
---@param what string
---@return number
local function finite(value, what)
  if type(value) ~= "number" or value ~= value or abs(value) == math.huge then
    fail(FINITE, what, describe(value))
  end
  return value
end

sorts.finite = {
  arguments = { "n: number" },
  gives = 1,
  says = { wrong = FINITE },
  check = function(_, use, _, value)
    return type(value) == "number" and abs(value) < math.huge and value or (finite(value, use.what))
  end,
}

---A negative radius is refused by the core. A verb with a `4` form is given, after it, whether this is that form.
sorts.radius = {
  arguments = { "r: number" },
  gives = 1,
  says = { wrong = NUMBER, what = "the radius" },
  check = function(_, _, _, value)
    return type(value) == "number" and value or (number(value, sorts.radius.says.what))
  end,
}

local RANGE = { wrong = NUMBER, a = "a in random(a, b)", b = "b in random(a, b)", n = "n in random(n)" }

---Gives both ends, with 1 for the first if there is only one, or else nothing.
sorts.range = {
  arguments = { "a?: integer", "b?: integer" },
  gives = 2,
  says = RANGE,
  check = function(_, _, _, a, b)
    if type(b) ~= "nil" then
      return number(a, RANGE.a), (number(b, RANGE.b))
    elseif type(a) ~= "nil" then
      return 1, (number(a, RANGE.n))
    end
    return nil, nil
  end,
}

---@param on formic.Receiver
---@param value any
---@param what "z"|"dz"|"vz"
---@return number?
local function third(on, value, what)
  if on.space.depth and type(value) ~= "number" then
    fail(depth.says.number, what, describe(value))
  end
  return value
end

---Its coordinates, which are handed on as they are.
sorts.point = {
  arguments = { "x: number", "y: number" },
  third = "z: number",
  gives = 3,
  says = { wrong = NUMBER },
  check = function(on, _, _, x, y, z)
    return number(x, "x"), number(y, "y"), (third(on, z, "z"))
  end,
}

---The same for an offset.
sorts.step = {
  arguments = { "dx: number", "dy: number" },
  third = "dz: number",
  gives = 3,
  says = { wrong = NUMBER },
  check = function(on, _, _, dx, dy, dz)
    return number(dx, "dx"), number(dy, "dy"), (third(on, dz, "dz"))
  end,
}

---Gives the coordinates of the cell under a point, or nil outside the space.
sorts.position = {
  arguments = { "x: number", "y: number" },
  third = "z: number",
  gives = 3,
  says = { wrong = spaces.NO_POSITION },
  check = function(on, _, _, x, y, z)
    x, y, z = locate(on.space, x, y, z)
    return x, y, z
  end,
}

---A point, with advice on the two usual slips in `world:spawn(Kind, world:random_empty(), fields)`.
sorts.birthplace = {
  arguments = { "x: number", "y: number" },
  third = "z: number",
  gives = 3,
  says = {
    wrong = NUMBER,
    missing = "cannot spawn %s at nil; random_empty gives nil when no cell is free",
    cut = "y must be a number, got a table; Lua keeps only a call's first result there, so write `local x, y = ...`",
  },
  check = function(on, _, columns, x, y, z)
    if type(x) == "nil" then
      fail(sorts.birthplace.says.missing, columns.owner)
    elseif type(y) == "table" then
      fail(sorts.birthplace.says.cut)
    end
    return number(x, "x"), number(y, "y"), (third(on, z, "z"))
  end,
}

---Stands where `world:spawn` has its point, in a model with no space.
sorts.no_position = {
  arguments = {},
  peeks = 3,
  gives = 0,
  says = { wrong = no_space.PLACED },
  check = function(_, _, _, x, y, fields)
    if type(x) == "number" or type(y) ~= "nil" or type(fields) ~= "nil" then
      fail("%s", no_space.PLACED)
    end
  end,
}

sorts.kind = {
  arguments = { "Kind: formic.Kind" },
  gives = 1,
  owns = true,
  says = { wrong = "%s needs a kind from model:kind, got %s" },
  check = function(_, use, _, value)
    if not is(value, "kind") then
      fail(sorts.kind.says.wrong, use.verb, describe(value))
    end
    return value
  end,
}

---A kind of entity or of link.
sorts.any_kind = {
  arguments = { "Kind: formic.Kind|formic.LinkKind" },
  gives = 1,
  owns = true,
  says = sorts.kind.says,
  check = function(on, use, columns, value)
    return is(value, "link kind") and value or (sorts.kind.check(on, use, columns, value))
  end,
}

sorts.link_kind = {
  arguments = { "Link: formic.LinkKind" },
  gives = 1,
  owns = true,
  says = { wrong = "%s needs a link kind from model:link, got %s" },
  check = function(_, use, _, value)
    if not is(value, "link kind") then
      fail(sorts.link_kind.says.wrong, use.verb, describe(value))
    end
    return value
  end,
}

---A link kind, for a verb of an entity. Gives the way by which that follows it: see links.lua.
---@param ways "_outward"|"_inward" The member of the link kind that has them, by the name of the entity's kind.
---@return formic.Sort
local function way(ways)
  return {
    arguments = sorts.link_kind.arguments,
    gives = 1,
    owns = true,
    says = sorts.link_kind.says,
    check = function(on, use, columns, value)
      return sorts.link_kind.check(on, use, columns, value)[ways][on.kind.name]
        or (fail("%s", links.no_way(use.verb, value._declaration, on.kind._declaration)))
    end,
  }
end

sorts.outward, sorts.inward = way("_outward"), way("_inward")

---@param value any It was wanted as an entity.
---@return string
local function no_entity(value)
  return describe(value) .. errors.no_entity(type(value))
end

---Gives its kind and its slot.
sorts.entity = {
  arguments = { "other: formic.Entity" },
  gives = 2,
  says = { wrong = "%s needs an entity, got %s" },
  check = function(_, use, _, value)
    if not is(value, "entity") then
      fail(sorts.entity.says.wrong, use.verb, no_entity(value))
    end
    return value._kind, (value._at(value))
  end,
}

---Gives the point where an entity or a cell is.
sorts.place = {
  arguments = { "other: formic.Entity|formic.Cell" },
  gives = 3,
  says = { wrong = "%s needs an entity or a cell, got %s" },
  check = function(on, use, _, value)
    if not (is(value, "entity") or is(value, "cell")) then
      fail(sorts.place.says.wrong, use.verb, no_entity(value))
    end
    return value.x, value.y, on.space.depth and value.z or nil
  end,
}

local NO_GOAL = "%s needs an entity, a cell, or x and y, got %s"

---Gives the point where the caller would stand there: the centre of a cell, if the caller is continuous.
sorts.site = {
  arguments = sorts.place.arguments,
  gives = 3,
  says = sorts.place.says,
  check = function(on, use, columns, value)
    local x, y, z = sorts.place.check(on, use, columns, value)
    if on.continuous and is(value, "cell") then
      return x + 0.5, y + 0.5, z and z + 0.5
    end
    return x, y, z
  end,
}

---A site, which for one on the grid is the cell that it lies in, or a point that is spelt out.
sorts.destination = {
  arguments = { "goal: formic.Entity|formic.Cell|number", "y?: number" },
  third = "z?: number",
  gives = 3,
  says = { wrong = NO_GOAL },
  check = function(on, use, columns, goal, y, z)
    if type(goal) == "number" and type(y) ~= "nil" then
      return goal, number(y, "y"), (third(on, z, "z"))
    elseif not (is(goal, "entity") or is(goal, "cell")) then
      fail(NO_GOAL, use.verb, no_entity(goal))
    end
    local x, row, plane = sorts.site.check(on, use, columns, goal)
    if on.continuous then
      return x, row, plane
    end
    return math.floor(x), math.floor(row), plane and math.floor(plane)
  end,
}

---Gives the point of an entity or of a cell's centre, or one that is spelt out.
sorts.goal = {
  arguments = { "goal: formic.Entity|formic.Cell|number", "y?: number" },
  third = "z?: number",
  gives = 3,
  says = { wrong = NO_GOAL },
  check = function(on, use, _, goal, y, z)
    if type(goal) == "number" and type(y) ~= "nil" then
      goal, y = finite(goal, "x"), finite(y, "y")
      if on.space.depth and not (type(z) == "number" and abs(z) < math.huge) then
        fail(depth.says.finite, "z", describe(z))
      end
      return goal, y, z
    elseif is(goal, "cell") then
      return goal.x + 0.5, goal.y + 0.5, on.space.depth and goal.z + 0.5 or nil
    elseif not is(goal, "entity") then
      fail(sorts.goal.says.wrong, use.verb, no_entity(goal))
    end
    return goal.x, goal.y, on.space.depth and goal.z or nil
  end,
}

local HEADING = {
  missing = "%s needs a heading, and %s has none; declare its kind with `continuous = true, heading = true`",
  other = callers.READ_ONLY,
}

---Takes no argument, and gives the column of the heading of the entity that the verb is called on.
sorts.heading = {
  arguments = {},
  gives = 1,
  says = HEADING,
  check = function(on, use)
    return on.kind._columns.heading or (fail(HEADING.missing, use.verb, on.label))
  end,
}

---The same, for a verb that writes it.
sorts.own_heading = {
  arguments = {},
  gives = 1,
  says = HEADING,
  check = function(on, use, columns)
    if on.access == "other" and not callers.is_free(on.context) then
      fail(HEADING.other, use.verb)
    end
    return (sorts.heading.check(on, use, columns))
  end,
}

local FIELD = {
  name = "a field's name must be a string, got %s",
  hidden = "%s.%s is memory, which only its owner sees; declare it in `state`",
}

---@param on formic.Receiver
---@param use formic.Use
---@param columns formic.Columns
---@param name any
---@return formic.Column
local function field(on, use, columns, name)
  if type(name) ~= "string" then
    fail(FIELD.name, describe(name))
  end
  local column = columns.named[name]
  if column.memory and on.context.mode > MEASURE then
    fail(FIELD.hidden, column.field.owner, name)
  elseif column.is_array then
    fail("%s", array_types.not_single(column.field, use.verb))
  end
  return column
end

---Gives the column of a field.
sorts.field = { arguments = { "field: string" }, gives = 1, says = FIELD, check = field }

---@param flag string One that the row of the field's type must have. What is summable may also be a kind's axis.
---@param wrong string
---@return formic.Sort
local function typed_field(flag, wrong)
  return {
    arguments = { "field: string" },
    gives = 1,
    accepts = flag,
    says = { name = FIELD.name, wrong = wrong },
    check = function(on, use, columns, name)
      ---@type any
      local column = flag == "summable" and type(name) == "string" and columns.axes[name]
      if column and on.space.absent then
        fail("%s", no_space.complaint("`" .. name .. "`"))
      end
      column = column or field(on, use, columns, name)
      return column[flag] and column or fail(wrong, use.verb, describe(name), column.type)
    end,
  }
end

local NO_NUMBERS = "%s needs a field that holds numbers, but %s is of type %s"

sorts.numeric_field = typed_field("numeric", NO_NUMBERS)
sorts.real_field = typed_field("real", "%s needs a cell field of type f32 or f64, but %s is %s")

local summable = typed_field("summable", NO_NUMBERS)

---Gives a column, or what only a set can sum: a function, or the name of a member that has no column.
sorts.summable_field = {
  arguments = { "key: formic.Key" },
  gives = 1,
  accepts = summable.accepts,
  says = summable.says,
  check = function(on, use, columns, key)
    return (type(key) == "function" or type(key) == "string" and columns.members[key]) and key
      or (summable.check(on, use, columns, key))
  end,
}

sorts.numeric_global = {
  arguments = { "name: string" },
  gives = 1,
  accepts = "numeric",
  says = sorts.numeric_field.says,
  check = function(on, use, _, name)
    return (sorts.numeric_field.check(on, use, on.globals, name))
  end,
}

local COSTS = {
  wrong = "the options of %s must be a table such as { cost = field }, got %s",
  unknown = "%s has no option %s; it has only `cost`",
  metatable = "the options of %s must be a plain table, without a metatable",
}
local COST_OPTIONS = "options?: { cost: string? }"

---A string is taken for a field's name without its table. Anything else that is no table is no mistake, but a further
---result of the call that gave the point.
---@param on formic.Receiver
---@param use formic.Use
---@param columns formic.Columns
---@param options any
---@return formic.Column?
local function cost_field(on, use, columns, options)
  if type(options) == "string" then
    fail(COSTS.wrong, use.verb, describe(options))
  elseif type(options) ~= "table" then
    return nil
  elseif debug.getmetatable(options) then
    fail(COSTS.metatable, use.verb)
  end
  for key in pairs(options) do
    if key ~= "cost" then
      fail(COSTS.unknown, use.verb, describe(key))
    end
  end
  return type(options.cost) ~= "nil" and sorts.numeric_field.check(on, use, columns, options.cost) or nil
end

---The options of a search. Gives the column of the costs, or nil.
sorts.costs = { arguments = { COST_OPTIONS }, gives = 1, says = COSTS, check = cost_field }

---Gives a value, and the same. No field holds a table, so the options can take the place of a value that is left out.
sorts.value_and_costs = {
  arguments = { "value?: any", COST_OPTIONS },
  gives = 2,
  says = COSTS,
  check = function(on, use, columns, value, options)
    if type(value) == "table" and type(options) == "nil" then
      return nil, (cost_field(on, use, columns, value))
    end
    return value, (cost_field(on, use, columns, options))
  end,
}

---Gives a column, and a value that fits it, as it is stored.
sorts.assignment = {
  arguments = { "field: string", "value: any" },
  gives = 2,
  says = FIELD,
  check = function(on, use, columns, name, value)
    local column = field(on, use, columns, name)
    return column, (column.encode(value))
  end,
}

---@param value any
---@return boolean
local function is_filter(value)
  return type(value) == "string" or type(value) == "function"
end

---Gives a column, and the stored value to compare it with. A number need not fit. Or it gives a function, as a test.
sorts.filter = {
  arguments = { "test: formic.Key", "value?: any" },
  peeks = 1,
  gives = 2,
  says = {
    name = FIELD.name,
    second = "a query takes only one filter, a test or a field and its value; for more, use a set's `where`",
  },
  check = function(on, use, columns, name, value, extra)
    if is_filter(extra) or type(name) == "function" and type(value) ~= "nil" then
      fail(sorts.filter.says.second)
    elseif type(name) == "function" then
      return name, nil
    end
    local column = field(on, use, columns, name)
    return column, (column.filter(value))
  end,
}

---@param wrong string
---@return formic.Sort sort It ends the parameters, and refuses a name or a function after them.
local function no_key(wrong)
  return {
    arguments = {},
    peeks = 1,
    gives = 0,
    says = { wrong = wrong },
    check = function(_, use, _, key)
      if is_filter(key) then
        fail(wrong, use.what)
      end
    end,
  }
end

---For a loop whose like among the queries has a filter.
sorts.no_filter = no_key("%s takes no filter; follow it with `:where(...)`")

---For a metric of a network.
sorts.no_weight = no_key("%s takes no weight or filter: it counts every link alike. Only world:route takes a weight")

---A set's test. The set checks a field's name and its value.
sorts.test = {
  arguments = { "test: formic.Key", "value?: any" },
  peeks = 1,
  gives = 2,
  says = {
    second = "%s takes one test, or one field and its value; put another `:where(...)` before it for the rest",
  },
  check = function(_, use, _, test, value, extra)
    if is_filter(extra) or type(test) == "function" and type(value) ~= "nil" then
      fail(sorts.test.says.second, use.verb)
    end
    return test, value
  end,
}

---A set's key, which the set checks.
sorts.key = {
  arguments = { "key: formic.Key" },
  peeks = 1,
  gives = 1,
  says = { filter = sets.says.no_filter },
  check = function(_, use, _, key, extra)
    if type(extra) ~= "nil" then
      fail(sets.says.no_filter, use.verb)
    end
    return key
  end,
}

---A radius or an angle.
sorts.extent = {
  arguments = { "n: number" },
  gives = 1,
  says = { wrong = sets.says.extent },
  check = function(_, use, _, value)
    return type(value) == "number" and value >= 0 and value
      or fail(sets.says.extent, use.what, use.verb, describe(value))
  end,
}

---How many to take at most, which may be `math.huge`.
sorts.size = {
  arguments = { "n: integer" },
  gives = 1,
  says = { wrong = sets.says.size },
  check = function(_, use, _, n)
    return type(n) == "number" and n >= 0 and math.floor(n) == n and n or fail(sets.says.size, use.verb, describe(n))
  end,
}

---Leaves a newborn's fields in the context, for the core.
sorts.fields = {
  arguments = { "fields?: table" },
  gives = 0,
  says = { wrong = "the fields of %s must come as a table, got %s" },
  check = function(_, _, columns, values)
    columns.take(values)
  end,
}

---@param value any An argument after an entity.
---@param dy any The one after that.
---@return boolean follows Whether it is the link or the offsets that `set:pick()` and its like give with the entity.
local function follows_entity(value, dy)
  return type(value) == "number" and type(dy) == "number" or is(value, "link")
end

---Those of a new link. What follows the entity in `self:link(Link, set:pick())` is none.
sorts.link_fields = {
  arguments = sorts.fields.arguments,
  peeks = 1,
  gives = 0,
  says = sorts.fields.says,
  check = function(_, _, columns, values, dy)
    if follows_entity(values, dy) then
      values = nil
    end
    columns.take(values)
  end,
}

---Those in which a clone differs from its parent. They are handed on, to be checked as the parent's are copied.
sorts.changed_fields =
  { arguments = sorts.fields.arguments, gives = 1, says = sorts.fields.says, check = sorts.any.check }

---@param reason any
---@return string?
local function death_reason(_, _, _, reason)
  if type(reason) ~= "nil" and type(reason) ~= "string" then
    fail(sorts.reason.says.wrong, describe(reason))
  end
  return reason
end

sorts.reason = {
  arguments = { "reason?: string" },
  gives = 1,
  says = { wrong = "the reason for a death must be a string, got %s" },
  check = death_reason,
}

---Two numbers are no reason, but the offsets that follow the entity in `self:kill(self:nearest(...))`. Nor is a link.
sorts.reason_or_offset = {
  arguments = sorts.reason.arguments,
  peeks = 1,
  gives = 1,
  says = sorts.reason.says,
  check = function(on, use, columns, reason, dy)
    if follows_entity(reason, dy) then
      return nil
    end
    return (death_reason(on, use, columns, reason))
  end,
}

---Gives the parts of a rally field's vector, or a channel's amount and zeros.
sorts.amount = {
  arguments = { "amount: number", "vy?: number" },
  third = "vz?: number",
  gives = 3,
  says = { wrong = NUMBER, vector = "%s takes one amount; vectors go in a field from model:rally" },
  check = function(on, _, _, amount, vy, vz)
    if on.rally then
      return number(amount, "vx"), number(vy, "vy"), third(on, vz, "vz") or 0
    elseif type(vy) ~= "nil" then
      fail(sorts.amount.says.vector, on.label)
    elseif on.space.depth and type(amount) == "nil" then
      fail(depth.says.amount)
    end
    return number(amount, "the amount"), 0, 0
  end,
}

---All that a model's own action is called with. It gives the source's kind and slot, and the target's slot or cell,
---which is nil if there is no target. It leaves the arguments in the context.
sorts.parties = {
  arguments = { "source: formic.Entity", "target?: any", "args?: table" },
  peeks = 1,
  gives = 3,
  says = {
    source = sorts.entity.says.wrong,
    other = "%s takes the entity that acts first, as in Action(self, target, args); "
      .. 'to have another act, give the layer order = "shuffled"',
    target = "the target of %s must be %s, got %s",
    not_self = '%s has the target "self", but was given another entity',
  },
  check = function(on, use, columns, source, target, values, dy)
    local kind, slot = sorts.entity.check(on, use, columns, source)
    local aim, place = on.aim, slot
    if source._access == "other" and not callers.is_free(on.context) then
      fail(sorts.parties.says.other, on.label)
    elseif aim == "self" then
      if not is(target, "entity") then
        values = type(target) == "nil" and values or target
      elseif target ~= source then
        fail(sorts.parties.says.not_self, on.label)
      end
    elseif type(target) == "nil" then
      place = nil
    elseif is(target, aim) and (aim == "cell" or rawequal(target._kind, on.target)) then
      place = target._at(target)
    else
      local shown = (aim == "cell" and describe or no_entity)(target)
      fail(sorts.parties.says.target, on.label, wording.a(aim == "cell" and aim or on.target.name), shown)
    end
    if follows_entity(values, dy) or type(values) == "number" and on.takes_none then
      values = nil -- the link or the offsets that follow the entity in Action(self, self:nearest(...))
    end
    on.args.take(values)
    return kind, slot, place
  end,
}

---Gives a target as src/world/events.h has it. One that is dead is nobody.
sorts.event_target = {
  arguments = { "target?: formic.Entity|formic.Cell" },
  gives = 1,
  says = {
    wrong = sorts.parties.says.target,
    world = "%s happens to the world, so its target must be nil, as in Event:after(1, nil, args); got %s",
  },
  check = function(on, _, _, target)
    local aim, says = on.aim, sorts.event_target.says
    if type(target) == "nil" then
      return aim == "world" and 0 or C.FM_NONE
    elseif aim == "world" then
      fail(says.world, on.label, describe(target))
    elseif aim == "cell" then
      return is(target, aim) and target._at(target) or fail(says.wrong, on.label, "a cell", describe(target))
    elseif not (is(target, aim) and rawequal(target._kind, on.target)) then
      fail(says.wrong, on.label, wording.a(on.target.name), no_entity(target))
    end
    local kind, slot = on.target._pointer, target._at(target)
    return bit.band(kind.flags[slot], C.FMI_DEAD) == 0 and tonumber(kind.id[slot]) or C.FM_NONE
  end,
}

---Leaves an event's arguments in the context. They may be those that its own handler was given. What follows the entity
---in `Event:after(1, set:pick())`, a link or two offsets, is none.
sorts.event_args = {
  arguments = { "args?: table" },
  peeks = 1,
  gives = 0,
  says = sorts.fields.says,
  check = function(on, _, _, values, dy)
    if rawequal(values, on.own_args) then
      return on.take_own_args()
    elseif follows_entity(values, dy) then
      values = nil
    end
    on.args.take(values)
  end,
}

return sorts
