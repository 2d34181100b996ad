local C = require("formic.base.ffi")
local column_rows = require("formic.formats.column_rows")
local csv = require("formic.formats.csv.writer")
local csv_output = require("formic.cli.csv_output")
local ffi = require("ffi")
local reader = require("formic.engine.snapshot_reader")
local saves = require("formic.engine.saves")
local section = require("formic.cli.section")
local wording = require("formic.base.wording")

local command = { summary = "Describe a save, or print what is in it as CSV. The model is not needed." }

---@param parser any
function command.declare(parser)
  parser:argument("file", "The save."):argname("FILE")
  parser:mutex(
    parser:option("--entities", "Print the entities of a kind."):argname("KIND"),
    parser:option("--links", "Print the links of a kind, with the ids of their ends."):argname("LINK"),
    parser:option("--events", "Print the pending events of a name, in order."):argname("NAME"),
    parser:flag("--cells", "Print the cells, with their channels and rally fields."),
    parser:flag("--globals", "Print the globals, as one row."),
    parser:flag("--store", "Print the records of the store.")
  )
  parser:option("--csv", "Write the rows to a file instead of standard output."):argname("FILE")
end

---@param value any
---@return string
local function shown(value)
  return type(value) == "number" and wording.number(value) or tostring(value)
end

local MOST_LISTED = 10

---@param column formic.ReadColumn A global that is an array.
---@param row? integer One of its rows, if it has two dimensions.
---@return string
local function listed(column, row)
  local columns, element, words = assert(column.shape).columns, assert(column.element), {}
  local count = row and columns or column.length(0)
  for i = 1, math.min(count, MOST_LISTED) do
    words[i] = columns and not row and listed(column, i) or shown(element(0, row or i, row and i))
  end
  words[#words + 1] = count > MOST_LISTED and ("... %d in all"):format(count) or nil
  return words[1] and "{ " .. table.concat(words, ", ") .. " }" or "{}"
end

---@param save any
---@param path string
local function describe(save, path)
  local space, params, rows = save.space, saves.params(save), {}
  print(("Save %s (format version %d, %.0f bytes)"):format(path, C.fmi_save_version(save), tonumber(save.mapped)))
  section.print("Run", {
    { "model", ffi.string(save.model) },
    { "seed", (tostring(save.seed):gsub("ULL$", "")) },
    { "tick", shown(tonumber(save.tick)) .. (save.stopped ~= 0 and " (stopped)" or "") },
  })
  for i, name in ipairs(wording.names(params)) do
    rows[i] = { name, shown(params[name]) }
  end
  section.print("Parameters", rows)

  local traits = (space.wrap ~= 0 and ", wrapped" or "") .. (save.rock ~= nil and ", with rock" or "")
  rows = { { "space", section.extent(space, space.shape ~= 0) .. traits, section.fields(reader.columns(save.cell)) } }
  rows[1] = space.absent ~= 0 and { "space", "none" } or rows[1]
  for i = 0, save.kind_count - 1 do
    local kind = save.kinds[i]
    traits = (kind.solid ~= 0 and ", solid" or "") .. (kind.continuous ~= 0 and ", continuous" or "")
    rows[#rows + 1] =
      { "kind " .. ffi.string(kind.name), kind.count .. traits, section.fields(reader.columns(kind.table)) }
  end
  for i = 0, save.link_count - 1 do
    local kind = save.links[i]
    local from, to = ffi.string(save.kinds[kind.from].name), ffi.string(save.kinds[kind.to].name)
    local size = ("%d, %s"):format(kind.count, section.ends(from, to, kind.directed ~= 0))
    rows[#rows + 1] = { "link kind " .. ffi.string(kind.name), size, section.fields(reader.columns(kind.table)) }
  end
  for i = 0, save.field_count - 1 do
    local field = save.fields[i]
    rows[#rows + 1] = { (field.components > 1 and "rally field " or "channel ") .. ffi.string(field.name) }
  end
  for i = 0, save.event_count - 1 do
    local events = save.events[i]
    rows[#rows + 1] =
      { "event " .. ffi.string(events.name), events.count .. " pending", section.fields(reader.columns(events.table)) }
  end
  rows[#rows + 1] = { "store", save.record_count .. " records" }
  section.print("State", rows)

  rows = {}
  for i, column in ipairs(reader.columns(save.globals)) do
    rows[i] = { column.name, column.shape and listed(column) or shown(column.get(0)) }
  end
  section.print("Globals", rows)
end

---@param file string
---@param what string
---@param name string
---@param list any An array of the save's.
---@param count integer
---@return any
local function named(file, what, name, list, count)
  local all, names = reader.by_name(list, count)
  return all[name] or error(('%s has no %s "%s"; %s'):format(file, what, name, wording.suggest(name, names)), 0)
end

---@param save any
---@param arguments table
---@return formic.ReadColumn[] columns, integer rows
local function entities(save, arguments)
  local found = named(arguments.file, "kind", arguments.entities, save.kinds, save.kind_count)
  return reader.entities(save, found), found.count
end

---@param save any
---@param arguments table
---@return formic.ReadColumn[] columns, integer rows
local function links(save, arguments)
  local found = named(arguments.file, "link kind", arguments.links, save.links, save.link_count)
  return reader.links(save, found), found.count
end

---@param save any
---@param arguments table
---@return formic.ReadColumn[] columns, integer rows
local function events(save, arguments)
  local found = named(arguments.file, "event", arguments.events, save.events, save.event_count)
  return reader.events(found), found.count
end

---@param save any
---@param arguments table
---@return formic.ReadColumn[] columns, integer rows
local function cells(save, arguments)
  if save.space.absent ~= 0 then
    error(arguments.file .. " has no cells, since its model has no space; try --entities", 0)
  end
  local columns, taken = reader.cells(save), {}
  for _, column in ipairs(columns) do
    taken[column.name] = true
  end
  for i = 0, save.field_count - 1 do
    local field = save.fields[i]
    local plain = taken[ffi.string(field.name)] and ".channel" or ""
    for place, suffix in
      ipairs(field.components > 1 and { ".x", ".y", field.components > 2 and ".z" or nil } or { plain })
    do
      local function get(cell)
        return field.values[cell * field.components + place - 1]
      end
      columns[#columns + 1] = { name = ffi.string(field.name) .. suffix, type = "f32", get = get }
    end
  end
  return columns, save.space.cells
end

---@param save any
---@param arguments table
---@return formic.ReadColumn[] columns, integer rows
local function globals(save, arguments)
  if save.globals.count == 0 then
    error(arguments.file .. " has no globals", 0)
  end
  return reader.columns(save.globals), 1
end

---@param save any
---@return formic.ReadColumn[] columns, integer rows
local function store(save)
  local records, columns = reader.records(save), {}
  for _, half in ipairs({ "key", "values" }) do
    for place = 1, C.FM_TUPLE_PARTS do
      local function get(row)
        return records[row + 1][half][place]
      end
      columns[#columns + 1] = { name = half:gsub("s$", "") .. place, type = "any", get = get }
    end
  end
  return columns, #records
end

---@param columns formic.ReadColumn[]
---@param count integer
---@param path? string
local function write_table(columns, count, path)
  local write, header = csv_output(path), {}
  for i, heading in ipairs(column_rows.headings(columns)) do
    header[i] = csv.heading(heading)
  end
  write(table.concat(header, ","))
  column_rows.each_block(columns, count, function(lines)
    write(table.concat(lines, "\n"))
  end)
end

---@param arguments table
function command.run(arguments)
  local part = arguments.entities and entities
    or arguments.links and links
    or arguments.events and events
    or arguments.cells and cells
    or arguments.globals and globals
    or arguments.store and store
  if arguments.csv and not part then
    require("formic.cli.options").misuse(
      "inspect",
      "--csv needs one of --entities, --links, --events, --cells, --globals and --store"
    )
  end
  local save = saves.read(arguments.file)
  if part then
    local columns, count = part(save, arguments)
    write_table(columns, count, arguments.csv)
  else
    describe(save, arguments.file)
  end
  C.fmi_snapshot_free(ffi.gc(save, nil))
end

return command
