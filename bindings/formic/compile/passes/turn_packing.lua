-- Has a `shuffled` layer shuffle what each turn reads first along with its slot, which saves it a scattered read of
-- each array: see fmi_packed_turn in src/world/layout.h. It lists those reads as `callback.packed`, and gives each the
-- `word` that it is in, its `shift` and its `bits`. The slot keeps the low `callback.slot_bits` of its word.
local effects = require("formic.compile.ir.effects")
local ir = require("formic.compile.ir.instructions")
local spaces = require("formic.language.spaces")

local WORD_BITS = 32

---@param space formic.Space
---@return table<string, { word: string, shift: integer, bits: integer }>? places By axis, if all fit in one word.
local function lay_out(space)
  local places, shift = {}, 0
  for _, axis in ipairs(space.axes) do
    local needed = select(2, math.frexp(space.sizes[axis] - 1))
    local bits = space.sizes.z and math.max(needed, 1) or math.max(needed, WORD_BITS / 2) -- halves cost no mask
    places[axis], shift = { word = "place", shift = shift, bits = bits }, shift + bits
  end
  return shift <= WORD_BITS and places or nil
end

---@param callback formic.Callback
return function(callback)
  local kind, space = callback.kind, spaces.of(callback.model.space)
  if not kind or callback.mode ~= "sequential" or callback.layer.order ~= "shuffled" or kind.continuous then
    return
  end
  local all, places = effects.of(callback.body), lay_out(space)
  if not places or all:may("writes", "foreign", kind) then
    return
  end
  local packed, before, free, seen = {}, effects.of({}), WORD_BITS, {}
  for _, instruction in ipairs(callback.body) do
    local own, field = effects.of({ instruction }), instruction.op == "read" and instruction.field
    local first = instruction[1] == callback.inputs.self
      and not before:disturbs(own)
      and not seen[instruction.axis or field]
    local bits = field
      and ir.within(instruction, 0, 2 ^ 16 - 1)
      and select(2, math.frexp(select(2, ir.range(instruction))))
    if instruction.op == "place" then
      return -- a turn that always moves has to visit its row anyway
    elseif first and instruction.op == "position" then
      packed[instruction] = places[instruction.axis]
    elseif
      first
      and bits
      and bits > 0
      and kind.capacity <= 2 ^ (free - bits)
      and not all:may("writes", "field", field)
    then
      free = free - bits
      packed[instruction] = { word = "row", shift = free, bits = bits }
    end
    if packed[instruction] then
      packed[#packed + 1], seen[instruction.axis or field] = instruction, true
    end
    before:include(own)
  end
  if seen.x and seen.y and (seen.z or not places.z) then
    callback.packed, callback.slot_bits = packed, free
  end
end
