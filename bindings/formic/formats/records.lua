-- The rows of a sheet as plain Lua tables.
local ffi = require("ffi")
local garbage = require("formic.base.garbage")
local new_table = require("table.new")
local sheet = require("formic.formats.sheet")

local records = {}

local NUMBER, TEXT, TRUE, MISSING = sheet.SORTS.NUMBER, sheet.SORTS.TEXT, sheet.SORTS.TRUE, sheet.SORTS.MISSING

local BATCH = 256 -- rows, whose tables stay in the processor's cache while they get one column after another

---Strings that are made together lie together, which LuaJIT's table of all strings goes over each time it grows.
---@param source formic.Sheet
---@return table<integer, string[]> texts For each column that has any, by row from 1.
local function texts_of(source)
  local _, _, starts, sorts, letters = sheet.arrays(source)
  local count, width, texts, last = source.count, #source.names, {}, 0
  for cell = 0, count * width - 1 do
    if sorts[cell] == TEXT then
      local place = cell % width + 1
      texts[place], last = texts[place] or new_table(count, 0), math.max(last, place)
    end
  end
  local next_words = ffi.new("uint32_t[?]", last > 0 and count or 0)
  ffi.copy(next_words, starts, ffi.sizeof(next_words) --[[@as integer]])
  for place = 1, last do
    local column = texts[place]
    for row = 0, count - 1 do
      local word = letters + next_words[row]
      local size = tonumber(ffi.C.strlen(word))
      if sorts[row * width + place - 1] == TEXT then
        column[row + 1] = ffi.string(word, size)
      end
      next_words[row] = next_words[row] + size + 1
    end
  end
  return texts
end

---LuaJIT copies the table of a constructor whole, which is quicker than finding a place for each key.
---@param keys string[]
---@param with_geometry boolean
---@return fun(geometry?: table): table blank
local function template(keys, with_geometry)
  local items = { with_geometry and "geometry = geometry" or nil }
  for _, key in ipairs(keys) do
    items[#items + 1] = ("[%q] = false"):format(key)
  end
  return assert(load(("return function(geometry) return { %s } end"):format(table.concat(items, ", "))))()
end

---@param list table[] It gains them.
---@param source formic.Sheet
---@param keys string[]
---@param meta table
local function fill(list, source, keys, meta)
  local numbers, _, _, sorts = sheet.arrays(source)
  local width, texts = #keys, texts_of(source)
  local geometry_at = source.shapes and require("formic.formats.gis.geometry").maker(source)
  local blank = template(keys, geometry_at ~= nil)
  for first = 1, source.count, BATCH do
    local last = math.min(first + BATCH - 1, source.count)
    for i = first, last do
      list[i] = blank(geometry_at and geometry_at(i - 1))
    end
    for place, key in ipairs(keys) do
      local column = texts[place]
      for i = first, last do
        local cell = (i - 1) * width + place - 1
        local sort = sorts[cell]
        if sort == NUMBER then
          list[i][key] = numbers[cell]
        elseif sort == TEXT then
          list[i][key] = column[i]
        elseif sort == MISSING then
          list[i][key] = nil
        else
          list[i][key] = sort == TRUE
        end
      end
    end
    for i = first, last do
      setmetatable(list[i], meta)
    end
  end
end

---@param source formic.Sheet
---@param made table[] Its records, in the file's order.
---@return fun(record: table): formic.Sheet?, integer behind
local function finder(source, made)
  local latest, places = 0, nil
  return function(record)
    -- Most are asked for in order, and then need no index.
    local place = rawequal(made[latest + 1], record) and latest + 1
      or rawequal(made[latest], record) and latest
      or rawequal(made[1], record) and 1
    if not (place or places) then
      places = new_table(0, #made)
      for i, own in ipairs(made) do
        places[own] = i
      end
    end
    place = place or assert(places)[record]
    latest = place or latest
    return place and source, latest - 1
  end
end

---Keys are in lower case, so that a header's case never matters, unless that would merge two columns.
---@param source formic.Sheet
---@return table[]
function records.of(source)
  local uses, keys, made = {}, {}, new_table(source.count, 0)
  for _, name in ipairs(source.names) do
    uses[name:lower()] = (uses[name:lower()] or 0) + 1
  end
  for place, name in ipairs(source.names) do
    keys[place] = uses[name:lower()] == 1 and name:lower() or name
  end
  local any_case = {
    __behind = finder(source, made),
    __index = function(record, key)
      if type(key) == "string" and uses[key:lower()] == 1 then
        return rawget(record, key:lower())
      end
    end,
  }
  -- All of this stays alive, so the collector would only go over it again and again.
  garbage.without_collecting(function()
    fill(made, source, keys, any_case)
  end)
  return table.move(made, 1, source.count, 1, new_table(source.count, 0))
end

---@param value any
---@return formic.Sheet? source, integer row From 0. Nil unless it is one of the records of a sheet.
function records.behind(value)
  local meta = type(value) == "table" and debug.getmetatable(value)
  local behind = meta and rawget(meta, "__behind")
  if behind then
    return behind(value)
  end
  return nil, 0
end

return records
