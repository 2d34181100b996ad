-- What the opening comments of an edge list say of it, as SNAP, KONECT and Matrix Market write them.
local network = require("formic.formats.networks.network")
local parsing = require("formic.formats.parsing")

---@class formic.EdgeRemarks
---@field directed? boolean
---@field two_mode? boolean
---@field node_count? integer

local remarks = {}

local MARKET = "^%%%%?MatrixMarket%s+matrix%s+coordinate%s+%a+%s+(%a+)"

---@param text string
---@return boolean
function remarks.is_matrix_market(text)
  return text:find(MARKET) ~= nil
end

---@param text string
---@return string text With `#` before each of its comments, and before the size of a matrix.
---@return formic.EdgeRemarks
function remarks.take(text)
  local said, symmetry = {}, text:match(MARKET)
  if symmetry then
    local at, rows, columns = text:match("\n()[ \t]*(%d+)[ \t]+(%d+)")
    if not at or tonumber(rows) > network.MOST_DECLARED then
      parsing.fail(nil, "a matrix needs a line with its size, which may be up to %d rows", network.MOST_DECLARED)
    end
    text = text:sub(1, at - 1) .. "# " .. text:sub(at)
    said.two_mode, said.node_count = rows ~= columns or nil, rows == columns and tonumber(rows) or nil
  end
  said.two_mode = said.two_mode or text:find("^%%%s*bip%s") and true
  if symmetry == "symmetric" or text:find("^%%%s*sym%s") or text:find("^#%s*Undirected graph") then
    said.directed = false
  end
  if text:find("%", 1, true) then
    text = text:gsub("^[ \t]*%%", "# "):gsub("\n[ \t]*%%", "\n# ")
  end
  return text, said
end

return remarks
