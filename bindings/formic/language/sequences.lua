-- Tells the view of an array from other values, and has a model's `ipairs` and `unpack` take one as they take a table.
local ffi = require("ffi")

local ipairs, rawget, tonumber, type, typeof, unpack = ipairs, rawget, tonumber, type, ffi.typeof, unpack

local sequences = {}

---@type table<number, boolean> By the number of a C type. A model's own cdata has no `_role` to ask for.
local array_types = {}

---@type table<number, boolean> The same for those that hold ids.
local id_types = {}

---@param ctype ffi.ctype* That of some views of arrays.
---@param of_ids boolean
function sequences.register(ctype, of_ids)
  array_types[tonumber(ctype)], id_types[tonumber(ctype)] = true, of_ids
end

---@param value any
---@return boolean
function sequences.holds_ids(value)
  return type(value) == "cdata" and id_types[tonumber(typeof(value))] or false
end

---@param value any
---@return boolean
local function is_array(value)
  return type(value) == "cdata" and array_types[tonumber(typeof(value))] or false
end
sequences.is_array = is_array

---@param list any
---@return function, any, integer
function sequences.ipairs(list)
  if type(list) == "table" then
    local step = ipairs(list) -- a trace may hold only so many tail calls
    return step, list, 0
  elseif is_array(list) then
    return list._step, list, 0
  end
  return ipairs(list) -- its error has the model's line
end

---@param list any A table or an array.
---@param index integer
---@return any
function sequences.item(list, index)
  if type(list) == "table" then
    return (rawget(list, index))
  end
  return list[index]
end

---How long a table is to an array: its greatest key, or 0; or -1 if it has one that is no index. Where it has gaps, `#`
---would depend on how it was built. This is in C, since Debian 12's LuaJIT can compile `next` to code that crashes.
---@type fun(list: table): integer
sequences.last_index = require("formic.core").last_index

---@param array any A view.
---@return table list Its elements, or views of its rows.
function sequences.listed(array)
  local list = {}
  for i = 1, #array do
    list[i] = array[i]
  end
  return list
end

---@param list any
---@param ... integer The first and the last.
---@return any ...
function sequences.unpack(list, ...)
  if not is_array(list) then
    return unpack(list, ...)
  end
  local first, last = ...
  first, last = first or 1, last or #list
  if type(first) == "number" and type(last) == "number" and first <= last then
    local _, _ = list[first], list[last] -- fails if either is out of range
  end
  return unpack(sequences.listed(list), first, last)
end

return sequences
