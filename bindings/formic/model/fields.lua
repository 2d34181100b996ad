-- Reads declarations of fields.
local C = require("formic.base.ffi")
local array_types = require("formic.language.array_types")
local check = require("formic.language.check")
local errors = require("formic.language.errors")
local ffi = require("ffi")
local wording = require("formic.base.wording")
local types = require("formic.language.types")
local verbs = require("formic.language.verbs")

local MOST_FIELDS, MOST_NAMES = 64, types.named.enum.high + 1

---@class formic.Field
---@field name string
---@field owner string
---@field type string The name of a row in language/types.lua: for an array, that of its elements.
---@field names? string[]
---@field memory boolean
---@field heading? boolean It is an f64 that holds degrees in [0, 360).
---@field shape? formic.ArrayShape It is an array.
---@field stride? integer The bytes of an array's row.
---@field offset? integer Those before its first element.

local fields = {}

---@param list table
---@param what string
---@return string[]
local function enum_names(list, what)
  local names, seen = {}, {}
  for key in pairs(list) do
    if not wording.is_whole(key, 1, #list) then
      errors.fail('%s must be a type or a list of names, such as { "water", "food" }', what)
    end
  end
  for i, name in ipairs(list) do
    if seen[check.name(name, "each value of " .. what)] then
      errors.fail('%s lists "%s" twice', what, name)
    end
    names[i], seen[name] = name, true
  end
  if #names == 0 or #names > MOST_NAMES then
    errors.fail("%s must list 1 to %d names, got %d", what, MOST_NAMES, #names)
  end
  return names
end

---@param list formic.Field[]
---@param what string The one that was added last.
local function check_bytes(list, what)
  local bytes = array_types.bytes(list)
  if bytes > C.FM_MAX_ARRAY_BYTES then
    local needed, most = ffi.string(C.fmi_format_size(bytes).text), C.fmi_format_size(C.FM_MAX_ARRAY_BYTES)
    errors.fail(
      "%s is too long: its owner's arrays would need %s, and may have %s",
      what,
      needed,
      ffi.string(most.text)
    )
  end
end

---@param kind string
---@param options table Those of `model:kind`.
---@return formic.Field[] list The fields that they turn on.
function fields.built_in(kind, options)
  if not check.flag(options.heading, "heading") then
    return {}
  elseif not check.flag(options.continuous, "continuous") then
    errors.fail(
      'the kind "%s" stands on whole cells, so it can have no heading; add `continuous = true`, '
        .. "or keep its direction in a field and use self:move",
      kind
    )
  end
  return { { name = "heading", owner = kind, type = "f64", memory = false, heading = true } }
end

local TAKEN = "%s.%s: that name is the engine's; choose another, with no underscore first"

---Fits a kind to a space with a depth, which may be declared before it or after.
---@param kind formic.KindDeclaration
function fields.deepen(kind)
  local list = kind.fields
  for _, field in ipairs(list) do
    if field.name == "z" then
      errors.fail(TAKEN, kind.name, field.name)
    elseif field.name == "pitch" and kind.heading then
      errors.fail("%s.pitch comes with `heading = true` in a space with a depth; leave it out", kind.name)
    end
  end
  for _, name in ipairs({ "z", kind.heading and "pitch" or nil }) do
    if kind.methods[name] then
      errors.fail(
        'the kind "%s" cannot have a method `%s` in a space with a depth; choose another name',
        kind.name,
        name
      )
    end
  end
  if kind.heading then
    list[#list + 1] = { name = "pitch", owner = kind.name, type = "f64", memory = false, heading = true }
    fields.add(list, nil, kind.name)
  end
end

---Adds fields to a list, which stays in order of name.
---@param list formic.Field[]
---@param declared any
---@param owner string
---@param options? { of?: formic.Subject, memory?: boolean, strings?: boolean, scalar?: string } Only a message has
---`strings`. With `scalar`, which says what each field is, none may be an array.
---@return formic.Field[] list
function fields.add(list, declared, owner, options)
  options = options or {}
  for key, value in pairs(declared == nil and {} or check.type(declared, "table", "the fields of " .. owner)) do
    if type(key) ~= "string" then
      errors.fail(
        'each field of %s needs a name and a type, as in { energy = "f64" }; got %s',
        owner,
        wording.describe(value)
      )
    end
  end
  for _, name in ipairs(wording.names(declared or {})) do
    local what = owner .. "." .. check.name(name, "a field of " .. owner)
    local built_in = options.of and verbs.of[options.of][name]
    if name:find("^_") or built_in and built_in.member then
      errors.fail(TAKEN, owner, name)
    end
    for _, field in ipairs(list) do
      if field.name == name then
        errors.fail(field.heading and "%s comes with `heading = true`; leave it out" or "%s is declared twice", what)
      end
    end
    local element, shape = array_types.unwrap(declared[name], what)
    if shape and options.scalar then
      errors.fail("%s is %s, so it cannot be an array; keep the array in a field or a global", what, options.scalar)
    end
    local names = type(element) == "table" and enum_names(element, what) or nil
    local type = names and "enum"
      or options.strings and element == "string" and "string"
      or check.choice(element, types.declarable, "the type of " .. what)
    local field = { name = name, owner = owner, type = type, names = names, memory = options.memory or false }
    list[#list + 1] = field
    if shape then
      field.shape, field.stride, field.offset = shape, array_types.lay_out(type, shape)
      check_bytes(list, what)
    end
  end
  if #list > MOST_FIELDS then
    errors.fail("%s has %d fields, and may have %d", owner, #list, MOST_FIELDS)
  end
  table.sort(list, function(a, b)
    return a.name < b.name
  end)
  return list
end

return fields
