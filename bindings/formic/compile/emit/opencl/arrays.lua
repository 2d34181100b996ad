-- The arrays of a world that a layer uses, numbered as the core lists them: see src/backend/opencl/plan.h.
local C = require("formic.base.ffi")
local effects = require("formic.compile.ir.effects")
local ffi = require("ffi")
local session = require("formic.language.session")
local spaces = require("formic.language.spaces")

local BUILT_IN = { id = C.FMI_ID_COLUMN, flags = C.FMI_FLAGS_COLUMN }
BUILT_IN.x, BUILT_IN.y, BUILT_IN.z = C.FMI_X_COLUMN, C.FMI_Y_COLUMN, C.FMI_Z_COLUMN

---@class formic.Arrays
---@field bits integer[] How each is used, by its number plus one.
---@field owned table<string|integer, integer[]> The numbers of a kind's arrays, or of those of "cell", by column.
---@field axes string[]
---@field rock? integer
---@field blocked? integer The cells that hold rock or a solid.
local Arrays = {}
Arrays.__index = Arrays

---@param model formic.Declarations
---@return formic.Arrays
function Arrays.new(model)
  local count = C.fmi_list_arrays(session.world, nil)
  local names, arrays = ffi.new("fmi_array_name[?]", count), { bits = {}, owned = {} }
  C.fmi_list_arrays(session.world, names)
  for number = 0, count + 1 do
    arrays.bits[number + 1] = 0
  end
  for number = 0, count - 1 do
    local owner = names[number].kind < 0 and "cell" or names[number].kind
    arrays.owned[owner] = arrays.owned[owner] or {}
    arrays.owned[owner][names[number].column + 1] = number
  end
  arrays.axes = spaces.of(model.space).axes
  arrays.rock = model.space.rock and count + 1 or nil
  arrays.blocked = arrays.rock
  for _, kind in ipairs(model.kinds) do
    arrays.blocked = kind.solid and count or arrays.blocked
  end
  return setmetatable(arrays, Arrays)
end

---@param ref formic.FieldRef
---@return integer? number Nil for a global.
function Arrays:of_field(ref)
  return self.owned[ref.owner] and self.owned[ref.owner][ref.number + 1]
end

---@param kind formic.KindDeclaration
---@param name string "id", "flags" or an axis.
---@return integer number
function Arrays:built_in(kind, name)
  return self.owned[kind.number][#kind.fields + BUILT_IN[name] + 1]
end

---@param bits integer
---@param ... integer? The numbers of arrays, with nil for one that the world lacks.
function Arrays:note(bits, ...)
  for _, number in pairs({ ... }) do
    self.bits[number + 1] = bit.bor(self.bits[number + 1], bits)
  end
end

---@param parts formic.Parts
---@param bits integer
function Arrays:note_parts(parts, bits)
  for ref in pairs(parts.field or {}) do
    self:note(bits, self:of_field(ref))
  end
  for kind in pairs(parts.position or {}) do
    for _, axis in ipairs(kind.from and { "x", "y" } or self.axes) do
      self:note(bits, self:built_in(kind, axis))
    end
  end
  self:note(bits, parts.occupancy and self.blocked)
end

---@param writes formic.Parts
---@param deaths integer What one does to every array of its kind,
---@param births integer and likewise.
function Arrays:note_writes(writes, deaths, births)
  self:note_parts(writes, C.FMI_WRITES)
  for part, bits in pairs({ deaths = deaths, births = births }) do
    for kind in pairs(writes[part] or {}) do
      -- The CPU sees to links that go on a device.
      self:note(kind.from and bits == C.FMI_SHIFTS and 0 or bits, unpack(self.owned[kind.number]))
    end
  end
end

---@param callback formic.Callback A layer.
---@param applies formic.Callback[] Of the actions that it performs.
---@return formic.Effects effects Their parts name all that is touched, so "anything" can be passed over.
function Arrays.effects_of(callback, applies)
  local all = effects.of(callback.body)
  for _, apply in ipairs(applies) do
    all:include(effects.of(apply.body))
  end
  return all
end

---What a layer on the CPU may read and write.
---@param callback formic.Callback
---@param applies formic.Callback[]
---@return integer[] bits
function Arrays.footprint(callback, applies)
  local arrays, all = Arrays.new(callback.model), Arrays.effects_of(callback, applies)
  local met = { unpack(callback.layer.kinds or {}) }
  for _, event in ipairs(callback.handlers and callback.model.events or {}) do
    met[#met + 1] = event.kind
  end
  arrays:note_parts(all.reads, C.FMI_READS)
  arrays:note_parts(all.looks, C.FMI_READS)
  arrays:note_writes(all.writes, C.FMI_WRITES, C.FMI_WRITES)
  for kind in pairs(all.writes.refusal or {}) do
    arrays:note(C.FMI_WRITES, arrays:built_in(kind, "flags"))
  end
  -- Any other entity comes from a search, which depends on births.
  for kind in pairs(all.reads.births or {}) do
    met[#met + 1] = kind
    arrays:note(C.FMI_READS, kind.solid and arrays.blocked or nil) -- compiled code finds solids there
  end
  for _, kind in ipairs({ unpack(met) }) do
    met[#met + 1], met[#met + 2] = kind.from, kind.to
  end
  for _, kind in ipairs(met) do
    arrays:note(C.FMI_READS, arrays:built_in(kind, "id"), arrays:built_in(kind, "flags"))
  end
  return arrays.bits
end

return Arrays
