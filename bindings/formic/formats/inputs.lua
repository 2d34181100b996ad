-- The data files of the model that this Lua state runs.
local C = require("formic.ffi")
local file = require("formic.formats.file")
local input = require("formic.formats.input")
local loader = require("formic.runtime.loader")
local session = require("formic.runtime.session")

local inputs = {
  ---@type { path: string, digest: string, content?: formic.Raster|formic.Sheet }[] Each version read, in order.
  read = {},
}

local latest = {}

---Drivers and cell rules run on many threads, in no fixed order.
---@param what string
function inputs.check_place(what)
  if session.context and session.context.mode > C.FMI_MEASURE then
    require("formic.runtime.rules").forbid(what, "do it at the top of the file, in setup or in middleware")
  end
end

---A file is parsed again only if it has changed, since every reset runs the setup.
---@param path string Relative to the model.
---@return formic.Raster|formic.Sheet content, string path
function inputs.load(path)
  inputs.check_place("reading a file")
  path = loader.beside_model(path)
  path = require("formic.runtime.disk").reading(path)
  local bytes = input.bytes(path)
  local digest, known = input.digest(bytes), latest[path]
  if not known or known.digest ~= digest then
    local version = { path = path, digest = digest, content = not known and file.parse(path, bytes) or nil }
    table.insert(inputs.read, version) -- a sweep must hear of a change even if that broke the file
    if known then
      version.content, known.content = file.parse(path, bytes), nil
    end
    latest[path] = version
  end
  return latest[path].content, path
end

---@param source any A grid, or the path of one.
---@param what string
---@return formic.Raster
function inputs.raster(source, what)
  local content = type(source) == "string" and inputs.load(source) or require("formic.formats.raster").behind(source)
  if not (content and content.values) then
    local given = require("formic.text").describe(source) .. (content and ", which is a table with a header" or "")
    require("formic.runtime.errors").fail("%s needs a grid or the path of one, got %s", what, given)
  end
  return content --[[@as formic.Raster]]
end

return inputs
