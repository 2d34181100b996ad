-- The fields of a kind, a link kind, the cells, the globals or an action's arguments, by name.
local C = require("formic.base.ffi")
local constants = require("formic.base.constants")
local errors = require("formic.language.errors")
local fresh = require("formic.base.fresh")
local session = require("formic.language.session")
local says = require("formic.language.parameters").fields.says
local verbs = require("formic.language.verbs")
local wording = require("formic.base.wording")

local registers, type = session.registers, type
local NONE = {}

---@class formic.Columns
---@field named table<string, formic.Column> Fails on an unknown name.
---@field axes table<string, { pointer: any, summable: boolean }|false> Those of a kind, which can be summed.
---@field members table<string, boolean> Whether a name is that of any other member of their views.
---@field heading formic.Column|false
---@field pitch formic.Column|false
---@field owner string
---@field list formic.Column[]
---@field names string[]
---@field take fun(values?: table, parent?: integer) Checks a table of values, and leaves them in `context.values`.

---@param fields formic.Field[]
---@param layout any The `fmi_table`.
---@param owner string
---@param kind? any The `fmi_kind *`, for the fields of entities.
---@param subject? "link" For those of links.
---@return formic.Columns
return function(fields, layout, owner, kind, subject)
  local named, list, names = {}, {}, {}
  local function first(_, _)
    return 0
  end
  for i, field in ipairs(fields) do
    local column = fresh(field.shape and "formic.runtime.array_column" or "formic.runtime.column")
    list[i] = column(field, layout.columns + (i - 1), i - 1, kind, i > 1 and list[i - 1].take or first)
    named[field.name], names[i] = list[i], field.name
  end
  local take_all = #list > 0 and list[#list].take or first

  ---@param values table
  local function check_keys(values)
    for key in next, values do
      if rawget(named, key) == nil then
        errors.fail("%s %s", owner, wording.unknown_option(values, names, "field"))
      end
    end
  end

  -- Going through a table's keys makes LuaJIT build the table, so one written out in the call is checked only once.
  local checked = {}

  ---@param shape integer
  ---@return boolean fits Whether all its keys are fields, also those whose values have been nil so far.
  local function fits(shape)
    for key in session.shapes[shape]:gmatch("(.-) ") do
      if rawget(named, key) == nil then
        return false
      end
    end
    return true
  end

  local axes = {}
  for _, axis in ipairs(kind and session.space.axes or {}) do
    local pointer = layout.columns + layout.count + C["FMI_" .. axis:upper() .. "_COLUMN"]
    axes[axis] = constants({ field = { name = axis }, pointer = pointer, summable = true })
  end

  return constants({
    owner = owner,
    heading = named.heading and named.heading.field.heading and named.heading or false,
    pitch = named.pitch and named.pitch.field.heading and named.pitch or false,
    axes = constants(axes, function()
      return false
    end),
    members = constants({}, function(name)
      local row = verbs.of[subject or kind and "entity" or "cell"][name]
      return row and row.member and not rawget(axes, name) or false
    end),
    named = constants(named, function(name)
      errors.fail("%s has no field %s; %s", owner, wording.describe(name), wording.suggest(name, names))
    end),
    list = list,
    names = names,
    take = function(values, parent)
      local shape = registers.shape
      registers.shape = 0
      if type(values) == "nil" then
        take_all(NONE, parent)
        return
      elseif type(values) ~= "table" then
        errors.fail(says.wrong, owner, wording.describe(values))
      end
      local found = take_all(values, parent)
      if checked[shape] ~= found then
        check_keys(values)
        checked[shape] = shape ~= 0 and fits(shape) and found or nil
      end
    end,
  })
end
