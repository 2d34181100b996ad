-- Packs a plan into one block of bytes: see src/network/imports.h.
local Failure = require("formic.base.failure")
local errors = require("formic.language.errors")
local ffi = require("ffi")

require("formic.base.headers")("src/network/imports.h")

---@class formic.ImportPlan
---@field bytes any They are aligned to 8.
---@field size integer
---@field name string The source's.

---@class formic.PlanBlock
---@field head any The struct that it begins with.
---@field name string
---@field size integer
---@field parts { offset: integer, data: any, bytes: integer }[]
local Block = {}
Block.__index = Block

local LARGEST = 2 ^ 31 - 8

---@param c_type string
---@param name string
---@return formic.PlanBlock
function Block.new(c_type, name)
  local block = setmetatable({ head = ffi.new(c_type), name = name, size = 0, parts = {} }, Block)
  block:add(block.head, ffi.sizeof(c_type) --[[@as integer]])
  return block
end

---@param bytes number
function Block:check_room(bytes)
  if self.size + bytes > LARGEST then
    errors.fail("%s gives more than 2 GiB of values at once; split it, or fill fewer fields from it", self.name)
  end
end

---@param data any It is read when the block is finished.
---@param bytes integer
---@return integer offset
function Block:add(data, bytes)
  self:check_room(bytes)
  local offset = self.size
  self.parts[#self.parts + 1], self.size = { offset = offset, data = data, bytes = bytes }, offset + bytes + -bytes % 8
  return offset
end

---@param c_type string
---@param count integer
---@return any items Zeroed, to be filled in.
---@return integer offset
function Block:array(c_type, count)
  local bytes = count * ffi.sizeof(c_type)
  self:check_room(bytes)
  local items = ffi.new(c_type .. "[?]", count)
  return items, self:add(items, bytes)
end

---@param text string
---@return integer offset
function Block:text(text)
  return self:add(text, #text + 1)
end

---If the work fails, what it has added is taken out again.
---@param work function
---@return string? complaint
function Block:attempt(work)
  local size, count = self.size, #self.parts
  local ok, problem = pcall(work)
  if not ok then
    self.size, self.parts = size, table.move(self.parts, 1, count, 1, {})
  end
  return not ok and Failure.of(problem).text or nil
end

---@return formic.ImportPlan
function Block:finish()
  local words = ffi.new("uint64_t[?]", self.size / 8)
  for _, part in ipairs(self.parts) do
    ffi.copy(ffi.cast("uint8_t *", words) + part.offset, part.data, part.bytes)
  end
  return { bytes = words, size = self.size, name = self.name }
end

return Block
