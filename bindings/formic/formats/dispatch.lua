-- Picks the reader or writer for a file.
local asc = require("formic.formats.asc")
local cells = require("formic.formats.cells")
local contents = require("formic.files.contents")
local csv = require("formic.formats.csv")
local encoding = require("formic.formats.encoding")
local map = require("formic.formats.map")
local parsing = require("formic.formats.parsing")
local png = require("formic.formats.png")
local rle = require("formic.formats.rle")
local wording = require("formic.base.wording")

local dispatch = {}

local READERS = { rle = rle, cells = cells, map = map, asc = asc, csv = csv, tsv = csv }
local WRITERS = { asc = asc, png = png, rle = rle }
local OPTIONS = { black = "number", white = "number", rule = "string", like = "table" }
local OPENING = 2 ^ 16

---@param path string
---@return string
local function extension_of(path)
  return (path:match("%.(%w+)$") or ""):lower()
end

---A header says more than an extension, which says more than the looks of a line.
---@param source string
---@param extension string
---@return { read: fun(source: string): formic.Raster|formic.Sheet }
local function choose(source, extension)
  local guess
  for _, line in parsing.lines(source:sub(1, OPENING)) do
    for _, format in ipairs({ rle, asc, map }) do
      if format.recognises(line) then
        return format
      end
    end
    guess = guess or cells.resembles(line) and cells or line:find("^[%dbo$]+!$") and rle or csv.resembles(line) and csv
  end
  return READERS[extension]
    or guess
    or parsing.fail(1, "this is none of Life RLE or .cells, a Moving AI map, an ESRI ASCII grid, PNG and CSV")
end

---@param bytes string
---@param extension string
---@return formic.Raster|formic.Sheet
local function parse(bytes, extension)
  if bytes:find(png.SIGNATURE) then
    return png.read(bytes)
  end
  local source = encoding(bytes)
  if not source:find("%S") then
    parsing.fail(1, "the file is empty")
  end
  return choose(source, extension).read(source)
end

---@param path string
---@param bytes string
---@return formic.Raster|formic.Sheet
function dispatch.parse(path, bytes)
  return parsing.naming(path, parse, bytes, extension_of(path))
end

---@param path string
---@return string? complaint
function dispatch.unwritable(path)
  return not WRITERS[extension_of(path)] and ("cannot write %s: the name must end in .asc, .png or .rle"):format(path)
    or nil
end

---@param path string
---@param source formic.Raster
---@param options formic.WriteOptions
function dispatch.write(path, source, options)
  local complaint = wording.unknown_option(options, wording.names(OPTIONS))
  for _, name in ipairs(wording.names(OPTIONS)) do
    local value = options[name]
    if value ~= nil and (type(value) ~= OPTIONS[name] or type(value) == "number" and value - value ~= 0) then
      complaint = ("needs a %s as `%s`, got %s"):format(OPTIONS[name], name, wording.describe(value))
    end
  end
  complaint = complaint and "formats.write " .. complaint or dispatch.unwritable(path)
  if complaint then
    error(complaint, 0)
  end
  contents.replace(path, parsing.naming(path, WRITERS[extension_of(path)].write, source, options))
end

return dispatch
