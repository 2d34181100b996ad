-- The methods of native/target.lua that keep long arrays off the stack.
--
-- Each callback has room of its own, which is never cleared. What a turn finds there is 0, or was put in that very
-- array by an earlier turn, so a read whose result is then discarded is as safe as one of a stale local.
local flow = require("formic.compile.flow")

local BYTES = { uint8_t = 1, int16_t = 2, int32_t = 4, int64_t = 8, double = 8, fmi_text = 128 }

---@class formic.Target
---@field most_items integer In one array.
---@field most_scratch integer In bytes, for one callback on one thread.
---@field scratch_bytes? number
---@field scratch? string The C type of the callback's room, if it has any.
local Target = { most_items = 2 ^ 27, most_scratch = 2 ^ 30 }

---A compiler drops a store to a local that nothing reads, but not one to memory.
---@param lines string[]
---@param unread table<string, boolean>
---@return string[]
local function without_stores(lines, unread)
  for i, line in ipairs(lines) do
    lines[i] = line:gsub("(v%d+_%a+)%b[] = [^;]*; ?", function(name)
      return unread[name] and "" or nil
    end)
  end
  return lines
end

---Moves the long arrays of a finished callback to its room.
function Target:place_arrays()
  local unit, members, unread, bytes, largest = self.unit, {}, {}, 0, nil
  for _, slot in ipairs(unit.slots) do
    for _, variable in ipairs(slot.long and unit:variables_of(slot) or {}) do
      if slot.read[variable.member] then
        members[#members + 1] = ("%s %s[%d];"):format(variable.ctype, variable.name, slot.size)
        bytes = bytes + BYTES[variable.ctype] * slot.size
        largest = largest and largest.size >= slot.size and largest or slot
      else
        unread[variable.name], slot.used[variable.member] = true, nil
      end
    end
  end
  unit.lines = next(unread) and without_stores(flow.flatten(unit.lines), unread) or unit.lines
  if not largest then
    return
  end
  unit.where = largest.where
  if bytes > self.most_scratch then
    unit:refuse("its lists may need over %d MiB; lower a capacity or the limit of a loop", self.most_scratch / 2 ^ 20)
  end
  self:include("src/world/workspace.h")
  self.scratch, self.scratch_bytes = unit.prefix .. "_lists", bytes
  table.insert(unit.constants, ("typedef struct { %s } %s;"):format(table.concat(members, " "), self.scratch))
  local source = ('fmi_workspace_lists(context, "%s")'):format(unit.prefix)
  unit.room = self:pointer({ name = "lists", ctype = self.scratch .. " *", source = source })
  local failure = self:fail(unit.where, "there is no memory for this list")
  local check = ("if (FMN_UNLIKELY(!%s)) return %s;"):format(unit.room, failure)
  self.deferrable[check] = true
  table.insert(unit.lines, 1, check)
end

return Target
