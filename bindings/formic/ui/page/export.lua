-- Writes a static site that runs a model.
local Engine = require("formic.engine.engine")
local States = require("formic.engine.lua_states")
local colours = require("formic.base.colours")
local compile = require("formic.ui.page.emscripten")
local contents = require("formic.files.contents")
local core = require("formic.core")
local deflate = require("formic.ui.page.deflate")
local ffi = require("ffi")
local folders = require("formic.files.folders")
local json = require("formic.formats.json")
local library = require("formic.ui.picture.libraries")
local paths = require("formic.files.paths")
local wording = require("formic.base.wording")

local LARGEST_WORLD, SMALLEST_DEFLATE = 2 ^ 31 - 2 ^ 27, 9
local DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

---@param bytes string
---@return string
local function base64(bytes)
  local size = 4 * math.ceil(#bytes / 3)
  local text, digits = ffi.new("uint8_t[?]", size), ffi.cast("const uint8_t *", DIGITS)
  for group = 0, size / 4 - 1 do
    local a, b, c = bytes:byte(3 * group + 1, 3 * group + 3)
    local bits = a * 65536 + (b or 0) * 256 + (c or 0)
    for i = 0, 3 do
      text[4 * group + i] = digits[bit.band(bit.rshift(bits, 18 - 6 * i), 63)]
    end
  end
  return ffi.string(text, size - -#bytes % 3) .. ("="):rep(-#bytes % 3)
end

---Loads the model a second time, in a state that records what it does with its parameters.
---@param engine formic.Engine
---@return formic.WebProgram
local function translate(engine)
  local states = States.new(1)
  local ok, result = pcall(function()
    states:ask({ module = "formic.compile.requests.web" })
    states:load(engine:load_request(engine.program))
    local world = states:ask({ name = "plan", threads = 1 })
    local read_at_load = states:ask({ name = "open" })
    states:ask({ name = "bind", world = world })
    return states:ask({ module = "formic.compile.requests.web", read_at_load = read_at_load })
  end)
  states:close()
  return ok and result or error(result, 0)
end

---@param engine formic.Engine
---@param program formic.WebProgram
---@return table
local function describe(engine, program)
  local outline, folder = engine.outline, engine.options.path:match("^.*/") or ""
  local function published(where)
    return (where:gsub("^.*/", ""))
  end
  local model = require("formic.ui.interface.describe")(outline)
  for _, param in ipairs(model.params) do
    local found = program.params[param.name]
    param.fixed, param.at_reset = found.fixed, found.at_reset
    local name = type(param.value) == "string" and param.value:match("/([^/]+)/*$")
    if name and paths.exists(param.value:find("^/") and param.value or folder .. param.value) then
      param.value, param.choices = name, nil
    end
    if found.variable then
      param.variable, param.whole = found.variable.number, found.variable.whole
      param.min, param.max = found.variable.min, found.variable.max
    end
  end
  model.seed, model.parts, model.groups = engine.seed, require("formic.ui.picture.style")(outline), {}
  for _, part in ipairs(model.parts) do
    local list = {} -- JSON would take the keys 1 to n for a list
    for value, colour in pairs(part.values or {}) do
      list[#list + 1] = { value, colour }
    end
    table.sort(list, function(a, b)
      return a[1] < b[1]
    end)
    part.values = part.values and list
  end
  for i = 1, 8 do
    model.groups[i] = colours.entities(i)
  end
  model.sites, model.layers = {}, { published(outline.setup and outline.setup.where or engine.options.path) }
  for i, site in ipairs(engine.program.sites) do
    model.sites[i] = published(site)
  end
  for i, layer in ipairs(outline.layers) do
    model.layers[i + 1] = published(layer.where)
  end
  return model
end

---An export may replace an earlier one, but nobody's own site.
---@param folder string
---@param site table<string, string>
local function check_folder(folder, site)
  if (contents.read(folder .. "/index.html") or ""):find('<meta name="generator" content="formic"', 1, true) then
    return
  end
  for _, name in ipairs(wording.names(site)) do
    if paths.exists(folder .. "/" .. name) then
      error(("%s/%s is not from an earlier export, and would be lost; choose another folder"):format(folder, name), 0)
    end
  end
end

---Refuses a world before its setup runs, which in one so large takes minutes.
---@param options formic.EngineOptions
local function check_size(options)
  local planned = Engine.plan(options)
  local bytes = tonumber(planned.world.budget.total + planned.world.budget.per_thread)
  planned:close()
  if bytes > LARGEST_WORLD then
    local format = "this world needs %.1f GiB and a page has under 2; make it smaller with --set, or use `formic serve`"
    error(format:format(bytes / 2 ^ 30), 0)
  end
end

---@param options formic.EngineOptions
---@param folder string
---@return table model As the page knows it.
---@return integer bytes
return function(options, folder)
  local site = { ["source.js"] = "" }
  for _, path in ipairs(core.list("src/web/page/")) do
    site[path:match("[^/]*$")] = core.read(path)
  end
  site["remote.js"] = nil
  check_folder(folder, site)

  options.threads, options.backend = 1, "lua"
  check_size(options)
  local engine = Engine.open(options)
  local claims = require("formic.files.claims").new(engine.claims.run)
  local program, model
  engine:attempt(function()
    program = translate(engine)
    model = describe(engine, program)
    program.sources[1] = program.sources[1] .. require("formic.ui.page.marks")(engine.outline)
  end)
  engine:close()

  require("formic.engine.warnings")(engine.outline)
  if engine.outline.controller or next(engine.outline.messages) then
    io.stderr:write("formic: the page leaves out the model's messages and controller; `formic serve` has them\n")
  end
  local wasm, size = compile(program.sources, program.data_bytes), 0
  wasm = deflate(library("zlib", "exporting"), wasm, #wasm, SMALLEST_DEFLATE)
  -- A browser lets a page that is opened from a file load scripts, but neither fetch nor start a worker by its path.
  site["source.js"] = table.concat({
    site["painter.js"],
    site["simulator.js"],
    site["local.js"],
    ("const EXPORTED = { model: %s, wasm: '%s' };\n"):format(json.encode(json.encode(model)), base64(wasm)),
  }, "\n")
  site["painter.js"], site["simulator.js"], site["local.js"] = nil, nil, nil
  site["index.html"] = site["index.html"]:gsub("<title>.-</title>", function()
    return ("<title>%s</title>"):format((model.name:gsub("[&<]", { ["&"] = "&amp;", ["<"] = "&lt;" })))
  end)
  folders.make(folder)
  for name in pairs(site) do
    claims:add(folder .. "/" .. name, "OUTPUT", "the export")
  end
  contents.replace(folder .. "/index.html", site["index.html"]) -- first, since it marks the others as formic's
  for name, content in pairs(site) do
    contents.replace(folder .. "/" .. name, content)
    size = size + #content
  end
  return model, size
end
