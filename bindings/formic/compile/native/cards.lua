-- The cards of a `shuffled` layer: see fmi_packer in src/world/layout.h.

---@class formic.Cards
---@field pack string The card of `self`.
---@field slot string Read from `card`,
---@field reads table<string, string> as are these held members.

---@param unit formic.Unit
---@param member formic.HeldMember
---@return boolean
local function is_read_first(unit, member)
  local after = unit.body:match("%f[%w_]" .. member.name .. "%f[^%w_](...)")
  return after ~= nil and after ~= " = "
end

---@param unit formic.Unit
---@param stages formic.Stages
---@return formic.Cards? cards Nil if they would save nothing: a turn that always moves has to visit its row anyway.
return function(unit, stages)
  if not unit.target.held or unit.layer.order ~= "shuffled" or stages.changed.me_x then
    return nil
  end
  local used = unit.target.bits_below(unit.kind.capacity)
  local cards, terms = { slot = ("card & %.0fu"):format(2 ^ used - 1), reads = {} }, { "(uint64_t)self" }
  for _, member in ipairs(unit.target.held.members) do
    if member.bits and not member.stored_last and used + member.bits < 64 and is_read_first(unit, member) then
      terms[#terms + 1] = ("(uint64_t)%s << %d"):format(member.home, used)
      cards.reads[member.name] = ("card >> %d & %.0fu"):format(used, 2 ^ member.bits - 1)
      used = used + member.bits
    end
  end
  cards.pack = table.concat(terms, " | ")
  return cards.reads.me_x and cards.reads.me_y and cards or nil
end
