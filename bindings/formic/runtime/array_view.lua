-- The views of one array field, or of its rows, with the access of one class of owners: see view.lua.
-- Compiled anew for each: see base/fresh.lua.
local check_writable = require("formic.language.sets").check_writable
local complaints = require("formic.language.array_complaints")
local constants = require("formic.base.constants")
local errors = require("formic.language.errors")
local ffi = require("ffi")
local fresh = require("formic.base.fresh")
local methods = require("formic.runtime.methods")
local sequences = require("formic.language.sequences")
local session = require("formic.language.session")
local verbs = require("formic.language.verbs")
local view = require("formic.runtime.view")
local wording = require("formic.base.wording")

local context, is_array, registers = session.context, sequences.is_array, session.registers
local fail, floor, istype, rawget, type = errors.fail, math.floor, ffi.istype, rawget, type

---@param a any
---@param b any
---@return boolean
local function same_contents(a, b)
  if not is_array(a) then
    a, b = b, a
  end
  local listed = type(b) == "table"
  local last = listed and sequences.last_index(b)
  if last and (last < 0 or last > #a) or not listed and not (is_array(b) and #b == #a) then
    return false
  end
  for i = 1, #a do
    if listed and a[i] ~= rawget(b, i) or not listed and a[i] ~= b[i] then
      return false
    end
  end
  return true
end

---@param array any
---@return string
local function show(array)
  local items = {}
  for i = 1, #array do
    items[i] = type(array[i]) == "cdata" and tostring(array[i]) or wording.describe(array[i])
  end
  return items[1] and "{ " .. table.concat(items, ", ") .. " }" or "{}"
end

---@param View ffi.ctype*
---@param access formic.Access|"global"
---@return fun(place: number): any make
local function maker(View, access)
  if access == "full" then
    return function(place)
      return View(place, registers.epoch)
    end
  elseif access == "global" then
    local made = {}
    return function(place)
      if not made[place] then
        made[place] = View(place)
      end
      return made[place]
    end
  end
  local take, last = view.pool(View, "views"), View(-1) ---@type function, any
  return function(place)
    -- Once the turn's count has passed a view of the pool, nothing else gets it in this turn.
    local taken = context.views
    if last._place == place and last._epoch < taken then
      return last
    end
    local array = take()
    array._place, array._epoch = place, taken
    last = array
    return array
  end
end

---@param column formic.ArrayColumn
---@param access formic.Access|"global" A global never moves, so its views are good for ever.
---@param check_write fun(name: string) Fails unless the running callback may write a field of the owner.
---@param is_row? boolean
---@return fun(place: number): any make The place of a whole field is the row of its owner.
return function(column, access, check_write, is_row)
  local field, encode, decode = column.field, column.encode, column.decode
  local shape, says, full = assert(field.shape), complaints.of(field, is_row), access == "full"
  local length, columns = is_row and shape.columns or shape.length, not is_row and shape.columns or false
  local elements, has_nils = column.elements(access == "other", length * (columns or 1)), field.type == "id"
  -- A view of the pool has in `_epoch` how many its turn had taken before it.
  local View = ffi.typeof("struct { double _place; int32_t _epoch; }")
  local make_row = columns and fresh("formic.runtime.array_view")(column, access, check_write, true)
  local rows = columns and column.elements(access == "other", columns)

  local field_name = field.name
  local function before_write()
    check_write(field_name)
    check_writable()
  end

  ---@param array any
  ---@return number place
  local function at(array)
    if full then
      view.check_fresh(array)
    end
    return array._place
  end

  ---@param place number
  ---@return integer
  local function size(place)
    return columns and length or (elements.count(place))
  end

  ---@param place number
  ---@param index any
  ---@param complaint string
  local function check_index(place, index, complaint)
    if not (type(index) == "number" and index >= 1 and index <= size(place) and floor(index) == index) then
      fail(says[complaint], wording.describe(index), size(place))
    end
  end

  ---@param place number
  ---@param index integer
  ---@return any
  local function get(place, index)
    if make_row then
      return (make_row(place * length + index - 1))
    end
    return (decode(elements.load(place, index)))
  end

  ---The iterator of `ipairs` and `pairs`.
  ---@param array any
  ---@param index integer
  ---@return integer?, any
  local function step(array, index)
    if not (istype(View, array) and type(index) == "number" and index >= 0) then
      fail("this iterator belongs in a `for ... in` loop")
    end
    local place = at(array)
    index = index + 1
    if has_nils and not columns then
      while index <= size(place) and elements.load(place, index) == 0 do
        index = index + 1
      end
    end
    if index <= size(place) then
      return index, (get(place, index))
    end
    return nil
  end

  local on = methods.receiver({
    label = complaints.label(field, is_row),
    is = function(object)
      return (istype(View, object))
    end,
    subject = at,
    form = shape.form,
    length = length,
    columns = columns,
    has_nils = has_nils,
    elements = elements,
    encode = encode,
    decode = decode,
    filter = column.filter,
    before_write = before_write,
    says = says,
  })
  local sets = fresh("formic.runtime.array_sets")(on, access)
  local known = { _role = "array", _field = field, _step = step, _on = on, _set = sets.of }
  local members = constants(known, function(name)
    if verbs.of.array[name] then
      return methods.make(verbs.of.array[name], on)
    elseif not verbs.of.set[name] then
      fail("%s", complaints.no_member(field, is_row, name))
    end
    return sets.method(name)
  end)

  local meta = { __eq = same_contents, __tostring = show }
  function meta.__len(array)
    return (size(at(array)))
  end
  function meta.__index(array, key)
    if type(key) == "string" then
      return members[key]
    end
    local place = at(array)
    check_index(place, key, "index")
    return (get(place, key))
  end
  function meta.__newindex(array, key, value)
    local place = at(array)
    before_write()
    check_index(place, key, "written_index")
    if rows and columns then
      rows.replace(place * length + key - 1, column.stage_row(value), columns)
    else
      elements.store(place, key, encode(value))
    end
  end
  sequences.register(View, has_nils)
  wording.label(View, on.label)
  ffi.metatype(View, meta)
  return maker(View, access)
end
