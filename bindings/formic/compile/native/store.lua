-- The methods of native/target.lua for the tuple store. A key or a record's values come as a list of plain values.

---@class formic.Target
---@field scans? integer The copies of the store that the callback holds at once.
local Target = {}

---@param parts string[]
---@return string arguments
local function tuple(parts)
  return parts[1] and ("FMN_PLAINS(%s), %d"):format(table.concat(parts, ", "), #parts) or "0, 0"
end

---@param key string[]
---@return string record
function Target:store_get(key)
  return ("fmn_store_get(turn->world, %s)"):format(tuple(key))
end

---@param key string[]
---@param parts string[]
---@return string done
function Target:store_set(key, parts)
  return ("fmn_store_set(turn->context, %s, %s)"):format(tuple(key), tuple(parts))
end

---@param key string[]
---@return string found
function Target:store_delete(key)
  return ("fmn_store_delete(turn->world, %s)"):format(tuple(key))
end

---@param prefix string[]
---@param copy? integer Which of the copies to put the records in, if the store is written meanwhile.
---@return string scan
function Target:store_scan(prefix, copy)
  local code = ("fmn_store_scan(fmn_core(turn)->world, %s)"):format(tuple(prefix))
  if not copy then
    return code
  end
  self:include("src/world/workspace.h")
  self.scans = math.max(self.scans or 0, copy + 1)
  return ("fmi_workspace_scan(turn->context, %d, %s)"):format(copy, code)
end

return Target
