-- `formic run --grid`: writes a cell field, a channel or the rock when the run ends.
local output = {}

---@param parser any
function output.declare(parser)
  local option = parser:option("--grid", "At the end, write a cell field or channel as .asc, .tif, .png or .rle.")
  option:argname("NAME=FILE"):count("*"):convert(function(word)
    local layer, path = word:match("^([^=]+)=(.+)$")
    local complaint = not layer and ("--grid needs NAME=FILE, got '%s'"):format(word)
      or require("formic.formats.dispatch").unwritable(path)
    return not complaint and { layer = layer, path = path } or nil, complaint
  end)
end

---@param engine formic.Engine
---@param arguments table
---@param watchers formic.RunWatcher[]
function output.start(engine, arguments, watchers)
  for _, wanted in ipairs(arguments.grid) do
    if engine.outline.space.absent then
      error(require("formic.language.no_space").complaint("--grid"), 0)
    end
    engine.states:ask({ name = "check_grid", layer = wanted.layer, path = wanted.path })
    require("formic.files.draft").probe(wanted.path)
  end
  local function finish(ending)
    for _, wanted in ipairs(engine.world.broken == 0 and arguments.grid or {}) do
      local path = require("formic.files.backups").for_ending(wanted.path, ending)
      engine.states:ask({ name = "write_grid", layer = wanted.layer, path = path })
    end
  end
  watchers[#watchers + 1] = { finish = finish }
end

return output
