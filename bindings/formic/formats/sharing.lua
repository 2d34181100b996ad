-- Hands plain tables with blocks in them to the other Lua states of the process: see src/formats/shared.h.
local C = require("formic.base.ffi")
local buffer = require("string.buffer")
local ffi = require("ffi")
local garbage = require("formic.base.garbage")
local parsing = require("formic.formats.parsing")

local sharing = {}

---@type table<table, any> Others can find a value as long as a state holds its bundle.
local bundles = setmetatable({}, { __mode = "k" })

---@param value any
---@param blocks any[] It gains those of the value, for which the note has their places.
---@return any note
local function noted(value, blocks)
  if type(value) == "cdata" then
    blocks[#blocks + 1] = value
    return { __block = #blocks - 1, c_type = assert(parsing.c_types[value], "only blocks can be shared") }
  elseif type(value) ~= "table" then
    return value
  end
  local note = {}
  for key, item in pairs(value) do
    note[key] = noted(item, blocks)
  end
  return note
end

---@param note any
---@param blocks any
---@return any value
local function restored(note, blocks)
  if note.__block then
    return parsing.hold(C.fmi_shared_hold(blocks[note.__block]), note.c_type)
  end
  for key, item in pairs(note) do
    note[key] = type(item) == "table" and restored(item, blocks) or item
  end
  return note
end

---@generic T: table
---@param key string
---@param value T It must not change from now on. Its cdata are pointers from `parsing.allocate`.
---@return T value
function sharing.publish(key, value)
  local blocks = {}
  local note = buffer.encode(noted(value, blocks))
  local list = ffi.new("void *[?]", #blocks)
  for i, block in ipairs(blocks) do
    list[i - 1] = block
  end
  local bundle = C.fmi_shared_bundle(list, #blocks)
  bundles[value] = bundle ~= nil and ffi.gc(bundle, C.fmi_shared_release) or nil
  if bundle == nil or not C.fmi_shared_publish(bundle, key, note, #note) then
    error("there is no memory to read a data file", 0)
  end
  return value
end

local size = ffi.new("size_t[1]")

---@param key string
---@return any? value Nil if no state has it.
function sharing.find(key)
  local bundle = C.fmi_shared_find(key)
  if bundle == nil then
    return nil
  end
  ffi.gc(bundle, C.fmi_shared_release)
  local note = C.fmi_shared_note(bundle, size)
  local value = restored(garbage.decode(note, size[0]), ffi.cast("void **", bundle))
  bundles[value] = bundle
  return value
end

return sharing
