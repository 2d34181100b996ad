-- Between a file's content and what `formats.read` gives for it.
local new_table = require("table.new")
local parsing = require("formic.formats.parsing")
local raster = require("formic.formats.raster")
local records = require("formic.formats.records")
local sheet = require("formic.formats.sheet")

---@alias formic.Content formic.Raster|formic.Sheet|formic.Network

local shown = {}

---@type table<table, formic.Content> By list of records, and by network.
local sources = setmetatable({}, { __mode = "k" })

---@type table<table, boolean>
local stand_ins = setmetatable({}, { __mode = "k" })

---@param content formic.Content
---@return any value
function shown.show(content)
  if content.values then
    return raster.show(content --[[@as formic.Raster]])
  end
  if content.faults then
    parsing.naming(content.path, parsing.raise, content.faults)
  end
  local value = content.edges
      and { nodes = shown.show(content.nodes), edges = shown.show(content.edges), directed = content.directed }
    or records.of(content --[[@as formic.Sheet]])
  if content.rare then
    local tag = sheet.cells(content.rare)
    for row = 0, content.rare.count - 1 do
      value[tag(row, 1)][tag(row, 2)] = tag(row, 3)
    end
  end
  sources[value] = content
  return value
end

---For a thread that only counts the records, or names them all as a source.
---@param content formic.Content
---@return any value Its lists have `true` for each record.
function shown.stand_in(content)
  if content.values then
    return shown.show(content)
  elseif content.faults then
    parsing.naming(content.path, parsing.raise, content.faults)
  end
  local value = content.edges and { nodes = shown.stand_in(content.nodes), edges = shown.stand_in(content.edges) }
    or new_table(content.count, 0)
  for i = 1, not content.edges and content.count or 0 do
    value[i] = true
  end
  sources[value], stand_ins[value] = content, true
  return value
end

---@param value any
---@return formic.Sheet? source, integer row
local function row_behind(value)
  local source, row = records.behind(value)
  local geometry = not source and package.loaded["formic.formats.gis.geometry"]
  if geometry then
    return geometry.behind(value)
  end
  return source, row
end

---@param value any A grid, a network, a record, a geometry, or a list of records or geometries of one file.
---@return formic.Content? content Nil for anything else.
---@return integer[]? rows From 0, in the list's present order. Nil for all, in the file's order.
---@return boolean? single Whether it is one record or geometry, and no list.
function shown.behind(value)
  local whole = sources[value or false]
  if type(value) ~= "table" or raster.behind(value) or whole and (whole.edges or stand_ins[value]) then
    return raster.behind(value) or whole
  end
  local source, row = row_behind(value)
  if source then
    return source, { row }, true
  end
  local rows, in_order = {}, true
  for i, item in ipairs(value) do
    local own
    own, rows[i] = row_behind(item)
    if not own or source and own ~= source then
      return nil
    end
    source, in_order = own, in_order and rows[i] == i - 1
  end
  source = source or whole --[[@as formic.Sheet?]]
  return source, source and not (in_order and #rows == source.count) and rows or nil
end

---@param value any
---@return boolean is_given Whether it is the very list that `formats.read` gave, and no copy.
function shown.is_given(value)
  return sources[value] ~= nil
end

return shown
