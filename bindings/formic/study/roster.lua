-- The runs that one command asks for. A setting is known by its key, a digest of its values, and a run by that and its
-- seed, so one roster can find its runs among another's. Within a roster, run r has the setting floor(r / seeds).
--
-- A stored roster is a line with the first seed and the number of seeds, and then 8 bytes for each setting.
local C = require("formic.base.ffi")
local contents = require("formic.files.contents")
local ffi = require("ffi")
local paths = require("formic.files.paths")
local wording = require("formic.base.wording")

---@class formic.Roster
---@field id string The digest of `bytes`.
---@field bytes string
---@field words any The keys, as two `uint32_t` each.
---@field settings integer
---@field first_seed integer
---@field seeds integer
---@field runs integer
---@field slots? any A hash table of settings, each plus one.
local Roster = {}
Roster.__index = Roster

local KEY_BYTES = 8

---@param value? formic.ParamValue
---@return string word No other value has it.
function Roster.spell(value)
  return type(value) == "number" and ("%.17g"):format(value)
    or type(value) == "string" and #value .. ":" .. value
    or tostring(value)
end

---@param bytes string
---@return formic.Roster
local function decode(bytes)
  local first_seed, seeds, at = bytes:match("^(%d+) (%d+)\n()")
  local settings = (#bytes - at + 1) / KEY_BYTES
  local roster = { id = contents.digest(bytes), bytes = bytes, settings = settings }
  roster.first_seed, roster.seeds, roster.runs = tonumber(first_seed), tonumber(seeds), settings * tonumber(seeds)
  roster.words = ffi.new("uint32_t[?]", 2 * settings)
  ffi.copy(roster.words, ffi.cast("const char *", bytes) + at - 1, KEY_BYTES * settings)
  return setmetatable(roster, Roster)
end

---A key has the values that a run is not given too, so that a study can come to vary another parameter.
---@param design formic.Design
---@param set table<string, formic.ParamValue> The values given for all runs.
---@param usual table<string, formic.ParamValue>
---@param first_seed integer
---@param seeds integer
---@return formic.Roster
function Roster.new(design, set, usual, first_seed, seeds)
  local words, places, keys = {}, {}, ffi.new("uint64_t[?]", design.count)
  for _, values in ipairs({ usual, set }) do
    for name, value in pairs(values) do
      words[name] = Roster.spell(value)
    end
  end
  for place, name in ipairs(design.names) do
    words[name], places[name] = "", place
  end
  local names, text = wording.names(words), require("string.buffer").new()
  for setting = 0, design.count - 1 do
    local values = design:setting(setting)
    for _, name in ipairs(names) do
      text:put(name, "=", places[name] and Roster.spell(values[places[name]]) or words[name], "\n")
    end
    keys[setting] = C.fmi_bytes_digest(text:ref())
    text:reset()
  end
  return decode(("%.0f %d\n"):format(first_seed, seeds) .. ffi.string(keys, KEY_BYTES * design.count))
end

---@param journals string
---@param id string
---@return formic.Roster? roster Nil if it is missing or damaged.
function Roster.load(journals, id)
  local path = journals .. "/roster-" .. id
  local bytes = not paths.is_free(path) and contents.load(path)
  return bytes and contents.digest(bytes) == id and decode(bytes) or nil
end

---@param journals string
function Roster:store(journals)
  if not Roster.load(journals, self.id) then
    contents.replace(journals .. "/roster-" .. self.id, self.bytes)
  end
end

---@param low integer
---@param high integer
---@return integer slot That which holds the key, or the empty one that would.
function Roster:slot(low, high)
  local slots, words, size = assert(self.slots), self.words, 2 * self.settings
  local slot = low % size
  while slots[slot] ~= 0 and (words[2 * slots[slot] - 2] ~= low or words[2 * slots[slot] - 1] ~= high) do
    slot = (slot + 1) % size
  end
  return slot
end

---@param low integer
---@param high integer
---@return integer? setting The first that has this key.
function Roster:find(low, high)
  if not self.slots then
    self.slots = ffi.new("int32_t[?]", 2 * self.settings)
    for setting = self.settings - 1, 0, -1 do
      self.slots[self:slot(self.words[2 * setting], self.words[2 * setting + 1])] = setting + 1
    end
  end
  local found = self.slots[self:slot(low, high)]
  return found ~= 0 and found - 1 or nil
end

---@param run integer
---@return integer setting From 0.
---@return integer seed
function Roster:split(run)
  return math.floor(run / self.seeds), self.first_seed + run % self.seeds
end

---@param setting? integer
---@param seed integer
---@return integer? run
function Roster:run(setting, seed)
  local place = seed - self.first_seed
  return setting and setting < self.settings and place >= 0 and place < self.seeds and setting * self.seeds + place
    or nil
end

---@param other formic.Roster It may be this one, whose settings may be equal.
---@param run integer One of the other's.
---@return integer? run The first here that is the same.
function Roster:same_as(other, run)
  local setting, seed = other:split(run)
  return self:run(self:find(other.words[2 * setting], other.words[2 * setting + 1]), seed)
end

---@param other formic.Roster
---@return boolean Whether each of its runs is here too.
function Roster:includes(other)
  for first = 0, other.runs - 1, other.seeds do
    if not self:same_as(other, first) or not self:same_as(other, first + other.seeds - 1) then
      return false
    end
  end
  return true
end

---@param run integer
---@return string name The same in every roster.
function Roster:name(run)
  local setting, seed = self:split(run)
  return ("%s%s-%.0f"):format(bit.tohex(self.words[2 * setting + 1]), bit.tohex(self.words[2 * setting]), seed)
end

---@param name string
---@return integer? run
function Roster:named(name)
  local high, low, seed = name:match("^(%x%x%x%x%x%x%x%x)(%x%x%x%x%x%x%x%x)%-(%d+)$")
  return seed and self:run(self:find(tonumber(low, 16), tonumber(high, 16)), tonumber(seed) --[[@as integer]])
end

return Roster
