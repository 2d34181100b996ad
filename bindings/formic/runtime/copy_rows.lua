-- Copies entities and cells into plain tables, for a host program.
local C = require("formic.base.ffi")
local session = require("formic.language.session")
local spaces = require("formic.language.spaces")
local status = require("formic.base.status")

---@param columns formic.Columns
---@param row integer
---@param record table
---@return table record
local function add_fields(columns, row, record)
  for _, column in ipairs(columns.list) do
    record[column.field.name] = column.get(row)
  end
  return record
end

---@param request { kind?: integer, x?: number, y?: number, z?: number }
---@return table?
return function(request)
  status.check(C.fmi_channels_fetch(session.world, status.error)) -- a device may hold the current values
  if not request.kind then
    local x, y, z = spaces.locate(session.space, request.x, request.y, request.z)
    local cell = x and session.cells._own(x, y, z)
    return cell and add_fields(session.cells.columns, cell._cell, { x = x, y = y, z = z, rock = cell.rock })
  end
  local kind, records = session.model.kinds[request.kind].handle, {}
  local entity = kind._own(0)
  for slot = 0, kind._pointer.used - 1 do
    entity._slot = slot
    local record = { id = entity.id }
    for _, axis in ipairs(session.space.absent and {} or session.space.axes) do
      record[axis] = entity[axis]
    end
    records[slot + 1] = add_fields(kind._columns, slot, record)
  end
  return records
end
