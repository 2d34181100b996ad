-- Prints the aligned tables of `formic info` and `formic inspect`.
local section = {}

---@param heading string
---@param rows string[][]
function section.print(heading, rows)
  if #rows == 0 then
    return
  end
  local widths = {}
  for _, row in ipairs(rows) do
    for i, cell in ipairs(row) do
      widths[i] = math.max(widths[i] or 0, #cell)
    end
  end
  print("\n" .. heading)
  for _, row in ipairs(rows) do
    local line = ""
    for i, cell in ipairs(row) do
      line = line .. "  " .. cell .. (" "):rep(widths[i] - #cell)
    end
    print((line:gsub(" +$", ""):gsub("%c", "?")))
  end
end

---@param fields (formic.Field|formic.ReadColumn)[]
---@return string
function section.fields(fields)
  local words = {}
  for i, field in ipairs(fields) do
    local type = field.names and table.concat(field.names, "|") or field.type
    local shape = field.shape
    if shape then
      type = ("%s(%s, %d%s)"):format(shape.form, type, shape.length, shape.columns and ", " .. shape.columns or "")
    end
    words[i] = ("%s: %s%s"):format(field.name, type, field.memory and " (memory)" or "")
  end
  return table.concat(words, ", ")
end

---@param from string
---@param to string
---@param directed boolean
---@return string
function section.ends(from, to, directed)
  return directed and ("from %s to %s"):format(from, to) or ("between %s and %s"):format(from, to)
end

---@param space { width: integer, height: integer, depth?: integer }
---@param hexagons any
---@return string size
function section.extent(space, hexagons)
  local depth = (space.depth or 0) > 0 and (" x %d"):format(space.depth) or ""
  return ("%d x %d%s%s"):format(space.width, space.height, depth, hexagons and " hexagons" or "")
end

return section
