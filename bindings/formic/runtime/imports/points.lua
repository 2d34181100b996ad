-- Finds where in the space each row of a source lies.
local ffi = require("ffi")
local headings = require("formic.formats.headings")
local matching = require("formic.runtime.imports.matching")
local session = require("formic.language.session")
local values = require("formic.runtime.imports.values")
local wording = require("formic.base.wording")

local points = {}

-- The pairs of columns that give a place, by their keys in `columns`. On a map, x and y come last, since they could be
-- anything.
local CELLS, DEGREES, OF_THE_MAP = { "x", "y" }, { "lon", "lat" }, { "easting", "northing" }
local PAIRS = { DEGREES, OF_THE_MAP, CELLS }

local SPELLINGS =
  { [DEGREES] = headings.PLACES.degrees, [OF_THE_MAP] = headings.PLACES.map, [CELLS] = headings.PLACES.cells }

local ROUNDING = 0.02 -- metres that a point may have moved on its way out of the space and back

---@return string[] keys What `columns` may have, besides fields.
function points.keys()
  return { "x", "y", "lon", "lat", "easting", "northing", session.space.depth and "z" or nil }
end

---@return table
local function projection()
  return require("formic.places.projection")
end

---@param rows formic.SourceRows
---@param choices formic.ColumnChoices
---@param key string
---@return integer|false|nil column False if `columns` turns it down.
local function column_for(rows, choices, key)
  if choices[key] ~= nil then
    return matching.chosen(rows, key, choices[key])
  end
  return rows:find(key)
end

---A kind's own `lon` and `lat` may be of something else, so any other spelling comes first.
---@param rows formic.SourceRows
---@param choices formic.ColumnChoices
---@param pair string[]
---@param kind formic.KindDeclaration
---@return integer|false|nil across, integer|false|nil down
local function columns_for(rows, choices, pair, kind)
  local is_field, found = {}, nil
  for _, field in ipairs(kind.fields) do
    is_field[field.name:lower()] = true
  end
  for across, down in SPELLINGS[pair]:gmatch("([%w_]+) ([%w_]+)") do
    if rows:find(across) and rows:find(down) and not (found and not found.is_field) then
      found = { rows:find(across), rows:find(down), is_field = is_field[across] or is_field[down] }
    end
  end
  local columns = {}
  for i, key in ipairs(pair) do
    columns[i] = choices[key] == nil and found and found[i] or column_for(rows, choices, key)
  end
  return columns[1], columns[2]
end

---@param rows formic.SourceRows
---@param columns integer[]
---@return any numbers One of each column for each row.
local function read(rows, columns)
  local numbers = ffi.new("double[?]", rows.count * #columns)
  for place, column in ipairs(columns) do
    for row = 0, rows.count - 1 do
      local value = values.number(rows.value(row, column))
      if type(value) ~= "number" then
        local given = value == nil and "it is empty" or "got " .. wording.describe(value)
        rows:fail(row, "%s must be a number, %s", rows.names[column], given)
      end
      numbers[row * #columns + place - 1] = value
    end
  end
  return numbers
end

---@param xy any
---@param count integer
---@return integer? row The first that lies outside the space.
local function first_outside(xy, count)
  local width, height = session.space.width, session.space.height
  for row = 0, count - 1 do
    local x, y = xy[2 * row], xy[2 * row + 1]
    if not (x >= 0 and x < width and y >= 0 and y < height) then
      return row
    end
  end
end

---@param rows formic.SourceRows
---@param xy any It is left as it is.
---@param crs? string Nil for the map's own coordinates.
---@return any xy In the space.
local function carried(rows, xy, crs)
  local result = ffi.new("double[?]", 2 * rows.count)
  ffi.copy(result, xy, ffi.sizeof(result) --[[@as integer]])
  projection().into(session.model.space.frame, crs, result, rows.count, rows.path)
  return result
end

---@param xy any
---@param count integer
---@return boolean
local function may_be_degrees(xy, count)
  for row = 0, count - 1 do
    if not (math.abs(xy[2 * row]) <= 180 and math.abs(xy[2 * row + 1]) <= 90) then
      return false
    end
  end
  return true
end

---A GIS calls any coordinates x and y. Those that cannot be cells are taken for the map's, or else for degrees.
---@param rows formic.SourceRows
---@param xy any
---@return any? xy In the space, if they are not cells.
local function from_a_gis(rows, xy)
  local frame, count = assert(session.model.space.frame), rows.count
  local as_degrees = frame.crs and may_be_degrees(xy, count) and carried(rows, xy, projection().WGS84)
  as_degrees = as_degrees and not first_outside(as_degrees, count) and as_degrees or nil
  if not first_outside(xy, count) then
    local format = "x and y may be cells of the space, or degrees on its map; "
      .. 'give the columns { x = "x", y = "y" } or { lon = "x", lat = "y" }'
    return as_degrees and rows:fail(nil, format) or nil
  end
  local as_map = carried(rows, xy, nil)
  return not first_outside(as_map, count) and as_map or as_degrees
end

---@param rows formic.SourceRows
---@param choices formic.ColumnChoices
---@param kind formic.KindDeclaration
---@return string[]? pair
---@return integer[]? columns
local function pair_of(rows, choices, kind)
  local named, present, frame = {}, {}, session.model.space.frame
  for _, pair in ipairs(PAIRS) do
    local across, down = columns_for(rows, choices, pair, kind)
    local is_named = choices[pair[1]] or choices[pair[2]]
    if is_named and not (across and down) then
      rows:fail(nil, "a place needs both %s and %s; give both in `columns`", pair[1], pair[2])
    elseif across and down and (is_named or pair == CELLS or frame and (frame.crs or pair ~= DEGREES)) then
      table.insert(is_named and named or present, { pair, { across, down } })
    end
  end
  local first = named[1] or not (rows.sheet and rows.sheet.shapes) and present[1] or {}
  return first[1], first[2]
end

---Pajek gives the places of its drawing as shares of the page.
---@param rows formic.SourceRows
---@param xy any
local function stretch_drawing(rows, xy)
  for i = 0, 2 * rows.count - 1 do
    if not (xy[i] >= 0 and xy[i] <= 1) then
      return
    end
  end
  for i = 0, 2 * rows.count - 1 do
    xy[i] = math.min(xy[i], 1 - 2 ^ -40) * (i % 2 == 0 and session.space.width or session.space.height)
  end
end

---@param rows formic.SourceRows
---@param choices formic.ColumnChoices
---@param pair string[]
---@param columns integer[]
---@return any xy
---@return boolean? is_carried They were not cells.
local function from_columns(rows, choices, pair, columns)
  local xy, frame, is_plain = read(rows, columns), session.model.space.frame, not (choices.x or choices.y)
  if pair ~= CELLS then
    if not frame or pair == DEGREES and not frame.crs then
      local format = "%s and %s need a space whose `map` lies on the earth, and names its coordinate system"
      rows:fail(nil, format, pair[1], pair[2])
    end
    return carried(rows, xy, pair == DEGREES and projection().WGS84 or nil), true
  elseif is_plain and rows.crs then
    return carried(rows, xy, rows.crs), true
  elseif is_plain and rows.path:lower():find("%.net$") then
    stretch_drawing(rows, xy)
  elseif is_plain and frame then
    local other = from_a_gis(rows, xy)
    return other or xy, other and true
  end
  return xy
end

---What formic has written on a map has its cells too, which were never rounded. They count only if they all agree.
---@param rows formic.SourceRows
---@param xy any
---@return any xy
local function unrounded(rows, xy)
  local frame, columns = session.model.space.frame, { rows:find("x"), rows:find("y") }
  if not (frame and columns[1] and columns[2]) then
    return xy
  end
  local cells, slack = ffi.new("double[?]", 2 * rows.count), math.min(ROUNDING / frame.cell_size, 0.01)
  for i = 0, 2 * rows.count - 1 do
    local value = rows.value(math.floor(i / 2), columns[i % 2 + 1])
    if not (type(value) == "number" and math.abs(value - xy[i]) <= slack) then
      return xy
    end
    cells[i] = value
  end
  return cells
end

---@param rows formic.SourceRows
---@return any xy
local function inside_features(rows)
  local sheet = assert(rows.sheet)
  local inner = require("formic.places.inner_points")(session.model.space.frame, sheet)
  local xy, parts = ffi.new("double[?]", 2 * rows.count), sheet.shapes.first_part
  for row = 0, rows.count - 1 do
    local origin = rows.origin(row)
    if parts[origin] == parts[origin + 1] then
      rows:fail(row, "it has no geometry, so there is nowhere to spawn it; give a list of the other features")
    end
    xy[2 * row], xy[2 * row + 1] = inner[2 * origin], inner[2 * origin + 1]
  end
  return xy
end

local NO_PLACE = "; name others in `columns`, or have them put in empty cells at random with { x = false, y = false }"

---@param rows formic.SourceRows
local function lack_columns(rows)
  if session.space.depth then
    rows:fail(nil, "the space has a depth, so spawn_from needs the columns x, y and z")
  end
  local frame = session.model.space.frame
  local others = frame and (frame.crs and ", or lon and lat" or ", or easting and northing")
    or (rows:find("lat") or rows:find("latitude")) and ", or a space with a `map` for longitude and latitude"
  rows:fail(nil, "spawn_from needs the columns x and y%s%s", others or "", NO_PLACE)
end

---@class formic.Vertices
---@field xy any In the file's coordinates, for each row.
---@field crs? string

---Gives the rows of a plan their points, unless the model has no space, or they are to be drawn at random.
---@param block formic.PlanBlock
---@param out any The `fmi_import_rows`.
---@param rows formic.SourceRows
---@param kind formic.KindDeclaration
---@param choices formic.ColumnChoices
---@param nodes? true|formic.Vertices The rows are nodes, which need have no place.
function points.plan(block, out, rows, kind, choices, nodes)
  if session.space.absent or rows.count == 0 then
    return
  end
  local pair, columns = pair_of(rows, choices, kind)
  local is_carried = true ---@type boolean?
  local xy
  if pair and columns then
    xy, is_carried = from_columns(rows, choices, pair, columns)
  elseif choices.x == false or choices.y == false then
    return
  elseif type(nodes) == "table" then
    xy = carried(rows, nodes.xy, nodes.crs)
  elseif rows.sheet and rows.sheet.shapes then
    xy = inside_features(rows)
  else
    return nodes or lack_columns(rows)
  end
  xy = is_carried and unrounded(rows, xy) or xy
  local outside = (is_carried or nodes and not session.model.space.wrap) and first_outside(xy, rows.count)
  if outside then
    local at = ("%.8g, %.8g"):format(xy[2 * outside], xy[2 * outside + 1])
    local advice = is_carried and "give the space a `map` that covers it, or leave it out"
      or "x and y are cells; to have them put in empty cells at random, give the columns { x = false, y = false }"
    local space = session.space
    rows:fail(outside, "it lies at %s, outside the space of %d by %d; %s", at, space.width, space.height, advice)
  end
  local depth = session.space.depth and column_for(rows, choices, "z")
  if session.space.depth and not (depth or is_carried or nodes) then
    lack_columns(rows)
  end
  local axes, z, on_cells = #session.space.axes, depth and read(rows, { depth }), not kind.continuous
  local take = on_cells and (is_carried or nodes) and math.floor or tonumber
  local list, offset = block:array("double", axes * rows.count)
  out.points = offset
  for row = 0, rows.count - 1 do
    list[axes * row], list[axes * row + 1] = take(xy[2 * row]), take(xy[2 * row + 1])
    if z then
      list[axes * row + 2] = take(z[row])
    end
  end
end

return points
