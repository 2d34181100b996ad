-- Writes a map's borders, roads and scale as C, for an exported page: see src/web/wasm/model.h.
local ffi = require("ffi")
local map_marks = require("formic.ui.picture.map_marks")
local packed = require("formic.compile.packed")

---@param outline formic.Outline
---@return string
return function(outline)
  local text, items = { "" }, {}
  for i, lines in ipairs(map_marks.lines(outline)) do
    local bytes = packed.literal(ffi.string(lines.paths, 4 * lines.count))
    text[#text + 1] = ("static _Alignas(float) const char map_paths%d[] = %s;"):format(i, bytes)
    items[i] = ("{(const float *)map_paths%d, %d, %a, %.0fU, %d}"):format(i, lines.count, lines.width, lines.colour, i)
  end
  text[#text + 1] = ("const fmi_lines fmw_lines[] = {%s};"):format(items[1] and table.concat(items, ", ") or "{0}")
  text[#text + 1] = ("const uint32_t fmw_line_count = %d;"):format(#items)
  text[#text + 1] = ("const double fmw_cell_size = %a;\n"):format(map_marks.cell_size(outline))
  return table.concat(text, "\n")
end
