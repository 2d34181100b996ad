-- ESRI ASCII rasters.
local C = require("formic.base.ffi")
local buffer = require("string.buffer")
local csv_rows = require("formic.formats.csv.rows")
local ffi = require("ffi")
local parsing = require("formic.formats.parsing")
local raster = require("formic.formats.raster")
local wording = require("formic.base.wording")

local asc = {}

local KEYS = { "ncols", "nrows", "xllcorner", "yllcorner", "xllcenter", "yllcenter", "cellsize", "dx", "dy" }
KEYS[#KEYS + 1] = "nodata_value"
local SPELLINGS = { nodata = "nodata_value", xllcentre = "xllcenter", yllcentre = "yllcenter" }
for _, key in ipairs(KEYS) do
  SPELLINGS[key] = key
end
local GAPS = { nan = true, ["-nan"] = true, na = true, null = true }
local NAN, USUAL_NODATA = 0 / 0, -9999
local SQUARE = 1e-10 -- sides that differ by less were only rounded differently, and ArcGIS reads no dx and dy

---@param line string
---@return boolean
function asc.recognises(line)
  return line:lower():find("^ncols[%s,;:=]+%d") ~= nil
end

---@param word string
---@return number?
local function number_of(word)
  return parsing.number(word) or GAPS[word:lower()] and NAN or parsing.number((word:gsub(",", ".")))
end

---@param source string
---@return table<string, number> header, integer line, integer start Of the first row.
local function read_header(source)
  local header, last = {}, 1
  for number, line, start in parsing.lines(source) do
    local word, rest = line:match("^([%a_]*)[%s,;:=]*([^#]*)")
    local key, begun = SPELLINGS[word:lower()], next(header) ~= nil
    last = number
    if key then
      local value = number_of(rest:match("^.*[^%s,;]") or "")
      if header[key] then
        parsing.fail(number, "%s is given twice", key)
      elseif not value or value ~= value and key ~= "nodata_value" then
        parsing.fail(number, "%s needs a number, got %s", key, wording.describe(rest))
      elseif key:find("^n[cr]") and not wording.is_whole(value, 1, math.huge) then
        parsing.fail(number, "%s must be a whole number from 1, got %s", key, wording.describe(rest))
      end
      header[key] = value
      raster.check_size(header.ncols or 1, header.nrows or 1, number)
    elseif begun and word ~= "" and not GAPS[word:lower()] then
      parsing.fail(number, "the header has no key %s; %s", wording.describe(word), wording.suggest(word, KEYS))
    elseif begun and line:find("^[^#]") then
      return header, number, start
    end
  end
  return header, last, #source + 1
end

---@param body string
---@param pattern string
---@return integer
local function count(body, pattern)
  local total = 0
  for _ in body:gmatch(pattern) do
    total = total + 1
  end
  return total
end

---Blames the first odd line if most lines are one row each, and else the end.
---@param body string
---@param pattern string
---@param first integer
---@param header table<string, number>
local function miscounted(body, pattern, first, header)
  local total, rows, others, odd, odd_count, last = 0, 0, 0, nil, 0, first
  for number, line in parsing.lines(body) do
    local found = count(line, pattern)
    if found > 0 then
      total, last = total + found, first + number - 1
      if found == header.ncols then
        rows = rows + 1
      else
        others, odd, odd_count = others + 1, odd or last, odd and odd_count or found
      end
    end
  end
  if odd and rows >= others then
    parsing.fail(odd, "this row has %d values, but ncols is %d", odd_count, header.ncols)
  end
  local format = "there are %d values, but ncols %d times nrows %d is %d"
  parsing.fail(last, format, total, header.ncols, header.nrows, header.ncols * header.nrows)
end

---Programs print the least f32, a common mark for no data, to different numbers of digits.
---@param value number
---@param nodata number
---@return boolean
local function is_gap(value, nodata)
  return value == nodata or math.abs(nodata) > 1e30 and math.abs(value / nodata - 1) < 1e-5
end

---@param body string Parted by blanks alone.
---@param first integer Its first line.
---@param values any
---@param cells integer
---@return boolean whole Whether it has that many values.
local function read_values(body, first, values, cells)
  local all = ffi.new("fmi_csv_column") --[[@as any]]
  local filled = 0
  for row in csv_rows.scan({ source = body, delimiter = " ", width = 1 }, { start = 0, line = first }) do
    if filled + row.count > cells then
      return false
    end
    local stop = C.fmi_csv_numbers(row, 0, row.count, all, values + filled)
    if stop < row.count then
      parsing.fail(row.line, "%s is not a number", wording.describe(csv_rows.word(row, stop + 1)))
    end
    filled = filled + row.count
  end
  local found = all.first
  local comma = found[C.FMI_CSV_COMMA].line > 0 and found[C.FMI_CSV_COMMA] or found[C.FMI_CSV_DOUBTFUL]
  local odd = found[C.FMI_CSV_GROUPED].line > 0 and found[C.FMI_CSV_GROUPED]
    or found[C.FMI_CSV_POINT].line > 0 and comma
  if odd and odd.line > 0 then
    parsing.fail(odd.line, "%s is not a number", wording.describe(body:sub(odd.start + 1, odd.start + odd.size)))
  end
  return filled == cells
end

---@param source string
---@return formic.Raster
function asc.read(source)
  local header, first, start = read_header(source)
  if not (header.ncols and header.nrows) then
    parsing.fail(first, "the header has no %s", header.ncols and "nrows" or "ncols")
  end
  local body, cells = source:sub(start), header.ncols * header.nrows
  body = body:find("#", 1, true) and body:gsub("#[^\n]*", "") or body
  -- A comma parts values, unless blanks or semicolons do that and it stands between digits.
  local decimal_comma = body:find(",", 1, true) and body:find("%d,%d") and count(body, "[^%s;,]+") ~= cells
  local pattern = decimal_comma and (header.ncols == 1 or body:find("%d[ \t;]+[%d-]")) and "[^%s;]+" or "[^%s;,]+"
  if #body < cells then
    miscounted(body, pattern, first, header)
  end
  local result = raster.new(header.ncols, header.nrows, "double")
  local nodata = header.nodata_value or USUAL_NODATA
  local parting = pattern == "[^%s;]+" and ";" or "[;,]"
  local has_partings = body:find(";", 1, true) or parting ~= ";" and body:find(",", 1, true)
  if not read_values(has_partings and body:gsub(parting, " ") or body, first, result.values, cells) then
    miscounted(body, pattern, first, header)
  end
  for cell = 0, cells - 1 do
    result.values[cell] = is_gap(result.values[cell], nodata) and NAN or result.values[cell]
  end
  local dx = header.dx or header.cellsize or header.dy or 1
  local dy = header.dy or header.cellsize or dx
  local west = header.xllcorner or header.xllcenter and header.xllcenter - dx / 2 or 0
  local south = header.yllcorner or header.yllcenter and header.yllcenter - dy / 2 or 0
  raster.place_corner(result, west, south, dx, dy)
  result.nodata = nodata == nodata and nodata or nil
  return result
end

local single = ffi.new("float[1]")

---@param value number
---@return string text The shortest that reads back as the same f32.
local function single_text(value)
  for digits = 6, 8 do
    local written = ("%." .. digits .. "g"):format(value)
    single[0] = tonumber(written)
    if single[0] == value then
      return written
    end
  end
  return ("%.9g"):format(value)
end

---@param source formic.Raster
---@param options formic.WriteOptions
---@param path string
---@return string bytes
---@return table<string, string>? beside Other files, by path.
function asc.write(source, options, path)
  local place, width, values = options.like or source, source.width, source.values
  if place.transform and not place.cellsize then
    parsing.fail(nil, "the grid is rotated on the map, which an ESRI ASCII grid cannot be; write it as .tif")
  end
  local nodata = source.nodata or USUAL_NODATA
  for cell = 0, width * source.height - 1 do
    if is_gap(values[cell], nodata) then
      nodata = math.min(2 * raster.survey(source), USUAL_NODATA) - 1
      break
    end
  end
  local out, gap = buffer.new(), wording.number(nodata)
  local format = source.single and single_text or wording.number
  out:putf("ncols %d\nnrows %d\n", width, source.height)
  out:putf("xllcorner %s\nyllcorner %s\n", wording.number(place.xllcorner or 0), wording.number(place.yllcorner or 0))
  local dx, dy = place.cellsize or 1, place.dy or place.cellsize or 1
  if math.abs(dx - dy) > SQUARE * math.abs(dx) then
    out:putf("dx %s\ndy %s\n", wording.number(dx), wording.number(dy))
  else
    out:putf("cellsize %s\n", wording.number(dx))
  end
  out:putf("NODATA_value %s\n", gap)
  for cell = 0, width * source.height - 1 do
    local value = values[cell]
    out:put(value - value == 0 and format(value) or gap, (cell + 1) % width == 0 and "\n" or " ")
  end
  local prj_path, prj = require("formic.formats.gis.prj")(path, place.crs)
  return out:tostring(), prj_path and { [prj_path] = prj }
end

return asc
