-- Picks the reader or writer for a file.
local asc = require("formic.formats.asc")
local cells = require("formic.formats.cells")
local contents = require("formic.files.contents")
local csv = require("formic.formats.csv.reader")
local encoding = require("formic.formats.encoding")
local life = require("formic.formats.life")
local map = require("formic.formats.map")
local parsing = require("formic.formats.parsing")
local paths = require("formic.files.paths")
local png = require("formic.formats.png")
local rle = require("formic.formats.rle")
local side_files = require("formic.formats.side_files")
local signatures = require("formic.formats.signatures")
local wording = require("formic.base.wording")

local dispatch = {}

local READERS = { rle = rle, cells = cells, lif = cells, life = cells, map = map, asc = asc, csv = csv, tsv = csv }
local WRITERS = { asc = "formic.formats.asc", png = "formic.formats.png", rle = "formic.formats.rle" }
WRITERS.tif, WRITERS.tiff = "formic.formats.gis.geotiff", "formic.formats.gis.geotiff"
local OPTIONS = { black = "number", white = "number", rule = "string", like = "table" }
local OPENING = 2 ^ 16

---A header says more than an extension, which says more than the looks of a line.
---@param source string
---@param extension string
---@return { read: fun(source: string): formic.Raster|formic.Sheet }
local function choose(source, extension)
  local placed, guess
  for _, line in parsing.lines(source:sub(1, OPENING)) do
    for _, format in ipairs({ rle, asc, map }) do
      if format.recognises(line) then
        return format
      end
    end
    placed = placed or life.recognises(line) and life -- unless RLE follows
    guess = guess or cells.resembles(line) and cells or line:find("^[%dbo$]+!$") and rle or csv.resembles(line) and csv
  end
  return placed
    or READERS[extension]
    or guess
    or parsing.fail(1, "this is none of a Life pattern, a Moving AI map, an ESRI ASCII grid, PNG and CSV")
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

---What to read of a file, and how.
---@class formic.Choice: formic.ReadOptions
---@field reader? string A module, as in a `formic.Signature`, for a caller that knows what the file must be.
---@field ends? formic.EndHeadings For the reader of edge lists.

---@generic T: formic.Content
---@param path string
---@param content T
---@param choice? formic.Choice
---@return T
local function with_crs(path, content, choice)
  if choice and choice.crs ~= nil then
    parsing.naming(path, require("formic.formats.gis.given_crs"), content, choice.crs)
  end
  return content
end

---Reads the formats that formic reads itself.
---@param path string
---@param bytes string
---@param choice? formic.Choice
---@return formic.Raster|formic.Sheet
function dispatch.parse(path, bytes, choice)
  if choice and (choice.layer or (choice.band or 1) ~= 1) then
    error(("%s: it has no %s to choose from"):format(path, choice.layer and "layers" or "bands"), 0)
  end
  return with_crs(path, parsing.naming(path, parse, bytes, paths.extension(path)), choice)
end

---@param path string
---@param choice? formic.Choice
---@return (fun(): formic.Content)? read Nil if the file is one for `dispatch.parse`.
function dispatch.library_reader(path, choice)
  local signature = signatures.find(path)
  local reader = choice and choice.reader or signature and (signature.reader or "formic.formats.gis.dataset")
  return reader
    and function()
      local content = parsing.naming(path, require(reader).read, path, choice or {}, signature)
      content.from_library = true
      return with_crs(path, content, choice)
    end
end

---For a host program. A model reads through runtime/data_files.lua.
---@param path string
---@param choice? formic.Choice
---@return formic.Content
function dispatch.read(path, choice)
  local read = dispatch.library_reader(path, choice)
  local content = read and read() or dispatch.parse(path, contents.load(path), choice)
  for _, part in ipairs({ content, content.nodes, content.edges }) do
    part.path = path
  end
  for _, side in ipairs(side_files.of_own(path, content)) do
    require("formic.formats.gis.world_file")(content --[[@as formic.Raster]], side, contents.load(side.path))
  end
  return content
end

---@param path string
---@return string? complaint
function dispatch.unwritable(path)
  return not WRITERS[paths.extension(path)]
      and ("cannot write %s: the name must end in .asc, .tif, .png or .rle"):format(path)
    or nil
end

---@param path string
---@param source formic.Raster
---@param options formic.WriteOptions
---@param claim? fun(side: string) Called for each side file that writing the grid would replace or remove.
---@return string bytes, table<string, string>? beside Other files, by path.
function dispatch.encode(path, source, options, claim)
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
  local writer = require(WRITERS[paths.extension(path)])
  source = writer ~= rle and source.with_gaps or source -- a pattern has no mark for no data
  local bytes, beside = unpack(parsing.naming(path, function()
    return { writer.write(source, options, path) }
  end))
  if claim then
    for side in pairs(beside or {}) do
      claim(side)
    end
    for _, side in ipairs(side_files.find(path, writer.STALE or "")) do
      claim(side.path)
    end
  end
  return bytes, beside
end

---@param path string
---@param source formic.Raster
---@param options formic.WriteOptions
---@param claim? fun(side: string) As for `dispatch.encode`.
function dispatch.write(path, source, options, claim)
  local bytes, beside = dispatch.encode(path, source, options, claim)
  contents.replace(path, bytes)
  side_files.remove(path, require(WRITERS[paths.extension(path)]).STALE or "")
  for side, text in pairs(beside or {}) do
    contents.replace(side, text)
  end
end

return dispatch
