-- Looks up in a snapshot what the user points at.
local C = require("formic.ui.picture.rasteriser")
local ffi = require("ffi")
local labels = require("formic.ui.picture.labels")
local reader = require("formic.engine.snapshot_reader")

local lookup = {}

local MOST_LINES, MOST_IN_A_LINE = 100, 12

---@param column formic.ReadColumn
---@param value any
---@param digits? integer
---@return string
local function shown(column, value, digits)
  local number = type(value) == "number"
    and (column.type == "id" and ("#%.0f"):format(value) or labels.short(value, digits or 6))
  return number or tostring(value)
end

---@param column formic.ReadColumn An array.
---@param row integer
---@param i? integer Which of its rows, if it has two dimensions.
---@return string line The first elements.
local function listed(column, row, i)
  local count, words = i and assert(column.shape.columns) or column.length(row), {}
  for n = 1, math.min(count, MOST_IN_A_LINE) do
    local value = column.element(row, i or n, i and n)
    words[n] = type(value) == "number" and shown(column, value, 3):gsub(",", "") or tostring(value)
  end
  return "{" .. table.concat(words, ", ") .. (count > MOST_IN_A_LINE and ", ...}" or "}")
end

---@param described string[][]
---@param column formic.ReadColumn
---@param row integer
---@param widest? integer
local function describe_array(described, column, row, widest)
  local shape, length = assert(column.shape), column.length(row)
  local line = shape.columns and ("%d x %d"):format(length, shape.columns) or listed(column, row)
  if not widest or not shape.columns and #line <= widest then
    described[#described + 1] = { column.name, line }
    return
  end
  local size = shape.form == "array" and ("%d elements"):format(length) or ("%d of %d"):format(length, shape.length)
  described[#described + 1] = { column.name, shape.columns and line or size }
  for i = 1, math.min(length, MOST_LINES) do
    local text = shape.columns and listed(column, row, i) or shown(column, column.element(row, i))
    described[#described + 1] = { ("    [%d]"):format(i), text }
  end
  described[#described + 1] = length > MOST_LINES and { ("    and %d more"):format(length - MOST_LINES), "" } or nil
end

---@param columns any An `fmi_snapshot_table`.
---@param row integer
---@param widest? integer An array that takes more characters than this gets a line for each element.
---@return string[][] pairs Each field's name, and its value as text.
function lookup.describe(columns, row, widest)
  local described = {}
  for _, column in ipairs(reader.columns(columns)) do
    if column.shape then
      describe_array(described, column, row, widest)
    else
      described[#described + 1] = { column.name, shown(column, column.get(row)) }
    end
  end
  return described
end

---@param scene formic.Scene Composed.
---@param x number On its sheet.
---@param y number
---@return integer[]? cell Its x, y and, in a volume, z.
function lookup.cell(scene, x, y)
  local cell = ffi.new("int32_t[3]") --[[@as any]]
  if C.fmi_pick_cell(scene.raw, x, y, cell) then
    return { cell[0], cell[1], scene.sheet.form == "volume" and cell[2] or nil }
  end
end

---@param scene formic.Scene Composed.
---@param x number On its sheet.
---@param y number
---@param scale number Pixels to a cell.
---@return integer? place, integer? slot Of the entity there.
function lookup.entity(scene, x, y, scale)
  local picked = ffi.new("fmi_picked") --[[@as any]]
  if C.fmi_pick_entity(scene.raw, x, y, scale, picked) then
    return picked.crowd, picked.slot
  end
end

---@param state any
---@param place integer
---@param slot integer
---@return number[] position An entity's x, y and z, as far as it has them.
---@return number centre What to add to each to get where it is drawn.
function lookup.position(state, place, slot)
  local kind = state.kinds[place]
  local xs, ys, centre = reader.positions(kind)
  local z = state.space.depth > 0 and ffi.cast(ffi.typeof(xs), kind.z)[slot] or nil
  return state.space.absent == 0 and { xs[slot], ys[slot], z } or {}, centre
end

---@param column any Of a link kind's ends.
---@param count integer
---@param slot integer
---@return integer
local function count_ends(column, count, slot)
  local ends, found = ffi.cast("const int32_t *", column), 0
  for row = 0, count - 1 do
    found = found + (ends[row] == slot and 1 or 0)
  end
  return found
end

---@param state any
---@param place integer
---@param slot integer
---@return string[][] pairs The name of each link kind that an entity may have, and how many it has.
function lookup.degrees(state, place, slot)
  local described = {}
  for number = 0, state.link_count - 1 do
    local links = state.links[number]
    local from = links.from == place and count_ends(links.x, links.count, slot) or 0
    local to = links.to == place and count_ends(links.y, links.count, slot) or 0
    local text = links.directed ~= 0 and ("%s out, %s in"):format(labels.short(from), labels.short(to))
    if links.from == place or links.to == place then
      described[#described + 1] = { ffi.string(links.name), text or labels.short(from + to) }
    end
  end
  return described
end

return lookup
