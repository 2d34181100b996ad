-- `formic run --entities` and `--links`: write the entities of a kind, or the links of one, when the run ends.
local C = require("formic.base.ffi")
local ffi = require("ffi")
local wording = require("formic.base.wording")

local output = {}

local OPTIONS = {
  {
    name = "entities",
    argument = "KIND=FILE",
    help = "At the end, write the entities of a kind as .csv, .geojson or .gpkg.",
    extensions = ".csv, .geojson or .gpkg",
    noun = "kind",
    list = "kinds",
    count = "kind_count",
  },
  {
    name = "links",
    argument = "LINK=FILE",
    help = "At the end, write the links of a kind as .csv, .graphml, .geojson or .gpkg.",
    extensions = ".csv, .graphml, .geojson or .gpkg",
    noun = "link kind",
    list = "links",
    count = "link_count",
  },
}

---@param path string
---@return boolean
local function is_graphml(path)
  return require("formic.formats.networks.writer").is_graphml(path)
end

---Lines are read as roads, which go both ways unless they say otherwise.
---@param columns formic.WrittenColumn[]
local function mark_one_way(columns)
  for _, column in ipairs(columns) do
    if column.name:lower() == "oneway" then
      return
    end
  end
  local function yes()
    return "yes"
  end
  columns[#columns + 1] = { name = "oneway", type = "text", get = yes }
end

---@param parser any
function output.declare(parser)
  for _, option in ipairs(OPTIONS) do
    parser:option("--" .. option.name, option.help):argname(option.argument):count("*"):convert(function(word)
      local name, path = word:match("^([^=]+)=(.+)$")
      if not name then
        return nil, ("--%s needs %s, got '%s'"):format(option.name, option.argument, word)
      elseif require("formic.formats.table_writer").takes(path) or option.name == "links" and is_graphml(path) then
        return { name = name, path = path }
      end
      return nil, ("cannot write %s: the name must end in %s"):format(path, option.extensions)
    end)
  end
end

---@param snapshot any
---@param option table
---@param name string
---@return any kind
local function find(snapshot, option, name)
  local all, names = require("formic.engine.snapshot_reader").by_name(snapshot[option.list], snapshot[option.count])
  local format = "--%s: the model has no %s %s; %s"
  return all[name]
    or error(format:format(option.name, option.noun, wording.describe(name), wording.suggest(name, names)), 0)
end

---A long run must not end in a missing library, or in a field's name that the format refuses.
---@param engine formic.Engine
---@param option table
---@param wanted { name: string, path: string }
local function check(engine, option, wanted)
  local snapshot = engine:snapshot()
  local kind = find(snapshot, option, wanted.name)
  kind.count = 0
  local empty = require("formic.engine.written_state")[option.name](snapshot, kind, engine.outline.space.frame)
  require("formic.formats.table_writer").check(wanted.path, empty)
  require("formic.files.draft").probe(wanted.path)
  C.fmi_snapshot_free(ffi.gc(snapshot, nil))
end

---@param engine formic.Engine
---@param option table
---@param name string
---@param path string
local function write(engine, option, name, path)
  local state, snapshot = require("formic.engine.written_state"), engine:snapshot()
  local kind, frame = find(snapshot, option, name), engine.outline.space.frame
  if is_graphml(path) then
    require("formic.formats.networks.writer").write(path, state.network(snapshot, kind, frame, path))
  else
    local table_writer, rows = require("formic.formats.table_writer"), state[option.name](snapshot, kind, frame)
    if option.name == "links" and kind.directed ~= 0 and table_writer.needs_gdal(path) then
      mark_one_way(rows.columns)
    end
    table_writer.write(path, rows)
  end
  C.fmi_snapshot_free(ffi.gc(snapshot, nil))
end

---@param engine formic.Engine
---@param arguments table
---@param watchers formic.RunWatcher[]
function output.start(engine, arguments, watchers)
  for _, option in ipairs(OPTIONS) do
    for _, wanted in ipairs(arguments[option.name]) do
      check(engine, option, wanted)
      C.fmi_defer_signals() -- so that Ctrl-C leaves a whole tick, and the time to write it
      local function finish(ending)
        if engine.world.broken == 0 then
          write(engine, option, wanted.name, require("formic.files.backups").for_ending(wanted.path, ending))
        end
      end
      watchers[#watchers + 1] = { finish = finish }
    end
  end
end

return output
