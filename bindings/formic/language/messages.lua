-- Checks a message against its declaration. It works from an outline, so a sender on any thread can use it.
local wording = require("formic.base.wording")
local types = require("formic.language.types")

local messages = {}

---@alias formic.Message table<string, number|string|boolean>

---Built in. Orders steer a run, and events go to a controller.
messages.ORDERS = { pause = {}, resume = {}, step = { "ticks" }, reset = { "seed" } }
messages.EVENTS = { click = true, key = true }

---@param format string
---@param ... any
local function refuse(format, ...)
  error(format:format(...), 0)
end

---@param field formic.Field
---@param given any
---@return any value As a field of that type would give it back.
local function convert(field, given)
  if type(given) == "nil" then
    return types.default(field)
  end
  local row, domain = types.named[field.type], types.domain(field)
  local record = field.type == "id" and type(given) == "table" -- a host's copy of an entity
  local stored, why = types.encoder(field)(record and given.id or given, domain)
  if not stored then
    refuse("%s", types.misfit(field, given, why))
  end
  return row.decode(stored, domain)
end

---@param field formic.Field An array.
---@param given any The whole of it, or one of its rows.
---@param is_row? boolean
---@return table elements Checked, by index.
local function convert_array(field, given, is_row)
  local shape, says = assert(field.shape), require("formic.language.array_complaints").of(field, is_row)
  if type(given) ~= "table" then
    refuse(says.no_table, wording.describe(given))
  end
  local length, has_rows = is_row and shape.columns or shape.length, shape.columns and not is_row
  local elements, count, last = {}, 0, 0
  for index, item in pairs(given) do
    if not wording.is_whole(index, 1, math.huge) then
      refuse("%s", says.keys)
    end
    elements[index] = has_rows and convert_array(field, item, true) or convert(field, item)
    count, last = count + 1, math.max(last, index)
  end
  local may_lack = field.type == "id" and not has_rows
  if count < last and not may_lack then
    refuse("%s", says.keys)
  elseif last > length or last < length and shape.form == "array" and not may_lack then
    refuse(says.length, last)
  end
  return elements
end

---@param fields formic.Field[]
---@param given any
---@param owner string
---@return table
local function fill(fields, given, owner)
  local message, names = {}, {}
  if type(given) ~= "table" then
    refuse("the fields of %s must come as a table, got %s", owner, wording.describe(given))
  end
  for i, field in ipairs(fields) do
    local value = given[field.name]
    local is_array = field.shape and type(value) ~= "nil"
    message[field.name], names[i] = (is_array and convert_array or convert)(field, value), field.name
  end
  for key in pairs(given) do
    if message[key] == nil then
      refuse("%s %s", owner, wording.unknown_option(given, names, "field"))
    end
  end
  return message
end

---A message is flat, so the newborn's own fields get a dot before their names, and the elements of an array their
---indices before that: "[2].friends".
---@param message formic.Message
---@param indices string
---@param name string
---@param value any
local function flatten(message, indices, name, value)
  if type(value) ~= "table" then
    message[indices .. "." .. name] = value
    return
  end
  for index, item in pairs(value) do
    flatten(message, ("%s[%d]"):format(indices, index), name, item)
  end
end

---@param outline formic.Outline
---@param given table
---@return formic.Message
local function spawn(outline, given)
  local wanted, names = type(given.kind) == "cdata" and given.kind.name or given.kind, {}
  for i, kind in ipairs(outline.kinds) do
    names[i] = kind.name
    if kind.name == wanted then
      local message = { kind = wanted }
      for name, value in pairs(fill(kind.fields, given.fields or {}, wanted)) do
        if (given.fields or {})[name] ~= nil then
          flatten(message, "", name, value)
        end
      end
      local space = require("formic.language.spaces").of(outline.space)
      for _, axis in ipairs((given.x ~= nil or given.y ~= nil or given.z ~= nil) and space.axes or {}) do
        local at, size = given[axis], space.sizes[axis]
        if space.absent then
          refuse("%s", require("formic.language.no_space").complaint("a position in spawn", "leave out x and y"))
        elseif type(at) ~= "number" or not (at >= 0 and at < size) then
          refuse("spawn needs %s in [0, %d), got %s", axis, size, wording.describe(at))
        end
        message[axis] = kind.continuous and at or math.floor(at)
      end
      return message
    end
  end
  return refuse("spawn has no kind %s; %s", wording.describe(wanted), wording.suggest(wanted, names)) --[[@as table]]
end

---@param name string
---@param given table
---@return formic.Message
local function order(name, given)
  local key = messages.ORDERS[name][1]
  if key and given[key] ~= nil and not wording.is_whole(given[key], 0, 2 ^ 53 - 1) then
    refuse("`%s` of %s must be a whole number, 0 or more, got %s", key, name, wording.describe(given[key]))
  end
  return key and { [key] = given[key] } or {}
end

---@param declared table<string, formic.MessageOutline>
---@param name any
---@param given any
---@return formic.Message
local function own(declared, name, given)
  if not declared[name] then
    refuse("the model has no message %s; %s", wording.describe(name), wording.suggest(name, wording.names(declared)))
  end
  return fill(declared[name].fields, given, name)
end

---@param outline formic.Outline
---@param name any
---@param given any
---@return formic.Message
local function inward(outline, name, given)
  local of_spawn = outline.space.depth and { "kind", "x", "y", "z", "fields" } or { "kind", "x", "y", "fields" }
  local allowed = name == "spawn" and of_spawn or messages.ORDERS[name]
  if not allowed then
    local message = own(outline.messages, name, given)
    if not outline.messages[name].handled then
      refuse('the model does not handle the message "%s"; add model:on("%s", ...)', name, name)
    end
    return message
  end
  local complaint = type(given) ~= "table" and "needs a table of fields" or wording.unknown_option(given, allowed)
  if complaint then
    refuse("%s %s", name, complaint)
  end
  return name == "spawn" and spawn(outline, given) or order(name, given)
end

---@param check function
---@return fun(model: table, name: any, given: any): formic.Message?, string?
local function answering(check)
  return function(model, name, given)
    local ok, result = pcall(check, model, name, type(given) == "nil" and {} or given)
    if ok then
      return result
    end
    return nil, tostring(result)
  end
end

---These return the message with every field filled in, or nil and a complaint. The first takes an outline, and the
---second the messages that it declares.
messages.inward, messages.outward = answering(inward), answering(own)

return messages
