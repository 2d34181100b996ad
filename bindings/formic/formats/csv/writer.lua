-- Spells values as the cells of a CSV file.
local wording = require("formic.base.wording")

local csv = {}

---@param value string
---@return boolean formula Whether a spreadsheet would run it, once any apostrophes in front were gone.
local function is_formula(value)
  return value:find("^'*%s*[=+%-@]") ~= nil or value:find("^'*[\t\r\n]") ~= nil
end

---Text is quoted, and gets an apostrophe if a spreadsheet would otherwise run it as a formula.
---The reader takes that off again.
---@param value string
---@return string
function csv.text(value)
  local doubled = value:find('"', 1, true) and value:gsub('"', '""') or value
  return (is_formula(value) and "\"'" or '"') .. doubled .. '"'
end

---@param name string
---@return string
function csv.heading(name)
  return name:find("^[%a_][%w_.]*$") and name or csv.text(name)
end

---@param value number|string|boolean|nil
---@return string
function csv.value(value)
  if type(value) == "number" then
    return wording.number(value)
  end
  return type(value) == "string" and csv.text(value) or value == nil and "" or tostring(value)
end

return csv
