-- What both back ends say of a set that is misused. Its methods are in verbs/sets.lua.
local C = require("formic.base.ffi")
local errors = require("formic.language.errors")
local session = require("formic.language.session")

local registers = session.registers

local sets = {}

---The first `%s` of each is the method's name, unless a comment says otherwise.
sets.says = {
  no_key = "%s needs a key, which is a field's name or a function, got %s",
  no_test = "%s needs a test, which is a function, a bool field's name, or a field's name and a value, got %s",
  no_name = "the elements of an array have no fields, so %s takes a function, got %s",
  no_number = "the key of %s must give a number, got %s",
  nan = "the key of %s gave NaN, which is neither more nor less than a number; leave those out with `where`",
  no_angle = "the key of %s must give a finite number of degrees, got %s",
  weight = "a weight of %s must be 0 or more, got %s; leave those out with `where`, or use math.max(0, weight)",
  total = "the weights of %s must have a finite sum, got %s",
  untallied = "%s counts by numbers other than NaN, strings and booleans, got %s; for an entity, give its `id`",
  extent = "%s of %s must be a number of 0 or more, got %s", -- "the radius" or "the angle" comes first
  size = "%s needs a whole number of 0 or more, got %s",
  no_asker = "%s goes by offsets, which only a set around an entity or a cell has; "
    .. "start from self:neighbours, self:here, self:cells or cell:neighbours",
  no_filter = "%s takes one key, and no filter; put `:where(...)` before it",
  writes = "a key or a test may look and draw, but not write or act; do that in a `for` loop over the set",
  yields = "a key or a test cannot yield; do that in a `for` loop over the set",
  kept = "this set was kept past the callback that made it; ask for it again, or keep its members' ids, "
    .. 'as `set:values("id")` gives them',
  no_list = "a set is no list or function; write `for member in set do`, or use `count`, `pick` or `sorted`",
  no_set = "`for` cannot go through a bare table; write `for _, item in ipairs(list) do`, or use `pairs` for its keys",
}

---Sums over a whole kind, or all the cells, go in runs of this many, as the core's do.
sets.SUM_RUN = C.FMI_SUM_RUN

---Angles cancel if the mean of their unit vectors is no longer than this.
sets.CANCELLED = 1e-9

---With a depth, a cone's cosine is lowered by this, so that rounding never leaves out its edge.
sets.CONE_SLACK = 1e-12

---Call it before any change to the world.
function sets.check_writable()
  if registers.looking ~= 0 then
    errors.fail("%s", sets.says.writes)
  end
end

---For a verb that was given a function as its test or key.
---@param set any One that it has just made, and that nothing else holds.
---@param test? function|formic.Column As the sort `filter` gives it,
---@param wanted? number with this.
---@return any set Of those that pass.
function sets.narrow(set, test, wanted)
  set._passing = true
  if type(test) == "function" then
    return (set:where(test))
  end
  return test and set:where(test.field.name, test.decode(wanted --[[@as number]])) or set
end

return sets
