-- Loads a model and its modules. The first thread reads and rewrites each file; the others get its results, so all run
-- the same code even if a file changes meanwhile.
local C = require("formic.base.ffi")
local core = require("formic.core")
local errors = require("formic.language.errors")
local freeze = require("formic.runtime.freeze")
local guards = require("formic.runtime.guards")
local lazy = require("formic.runtime.lazy")
local param_reads = require("formic.language.param_reads")
local readings = require("formic.runtime.readings")
local sandbox = require("formic.runtime.sandbox")
local session = require("formic.language.session")
local string_methods = require("formic.runtime.string_methods")
local wording = require("formic.base.wording")

local loader = {
  ---@type table<string, any> Each file that was read or looked for, as it was just before: see fmi_file_stamp.
  stamps = {},
}

---@class formic.Program
---@field path string
---@field code table<string, string> Rewritten, by path.
---@field sources table<string, string> As written, by path. Those given beforehand are not read again.
---@field modules table<string, string> The path of each module.
---@field sites string[]
---@field readings? formic.Reading[] What the first thread found in data files, for the others to find too.

---@type formic.Program
local program
local env = sandbox.create()
local LOADING = {}

---@param name string
---@return boolean trusted Whether it is served as it is, without rewriting. formic's public modules, which are those at
---the top of its package, are.
local function is_trusted(name)
  local public = name:match("^formic%.([%w_]+)$")
  return name == "ffi"
    or name == "string.buffer"
    or public ~= nil and public ~= "init" and core.read("bindings/formic/" .. public .. ".lua") ~= nil
end

---@type table<string, any>
local loaded = {}

---@type table<string, formic.Source>
local trees = {}

---@type table<string, boolean> Files that the host has no copy of, since they were missing or were read after loading.
local unlisted = {}

---@type table<string, string> By a file's path, the names of the modules that its functions require.
local requires = {}

local BYTE_ORDER_MARK, SHEBANG = "^\239\187\191", "^#[^\r\n]*"

---@param code string Rewritten.
---@param path string
---@param globals? table
---@return function? chunk, string? problem
local function instantiate(code, path, globals)
  local maker, limit = load(code, "@" .. path, "t", globals or env)
  if not maker then
    return nil, limit
  end
  errors.register(maker, path)
  local chunk, read, required = maker(guards)
  requires[path] = required
  lazy.add(function()
    for name in (not globals and debug.getmetatable(env) and read or ""):gmatch("%S+") do
      lazy.add(function()
        return env[name]
      end)
    end
  end)
  return chunk
end

---@param source string
---@param path string
---@param globals? table
---@return function? chunk
---@return formic.Failure|string|nil problem
---@return string? code
local function rewrite(source, path, globals)
  string_methods.separate()
  source = source:gsub(BYTE_ORDER_MARK, ""):gsub(SHEBANG, "")
  if source:find("^\255\254") or source:find("^\254\255") then
    return nil, (errors.new(path .. ":1", "this file is UTF-16; save it as UTF-8"))
  elseif source:find("^\137FORMIC") then
    return nil, (errors.new(path .. ":1", "this is a save; give the model's file, and the save after --resume"))
  elseif source:find("^\27") then
    return nil, (errors.new(path .. ":1", "this is not Lua source text"))
  end
  local accepted, problem = load(source, "=")
  if not accepted then
    local line, words = assert(problem):match("^:(%d+): (.*)")
    return nil, (errors.new(path .. ":" .. (line or 1), words or problem))
  end
  local parsed, chunk = pcall(require("formic.syntax.parser"), source)
  if not parsed then
    return nil, type(chunk) == "table" and errors.new(path .. ":" .. chunk.line, chunk.message) or tostring(chunk)
  end
  trees[path] = { path = path, text = source, chunk = chunk }
  local code, with_shared_guards = require("formic.syntax.rewrite")(source, chunk, function(line)
    table.insert(program.sites, path .. ":" .. line)
    return #program.sites
  end)
  local made, limit = instantiate(code, path, globals)
  if not made then
    code = with_shared_guards()
    made, limit = instantiate(code, path, globals)
  end
  return made, limit, code
end

---@param path string
---@return formic.Source? source Of one of the model's files.
function loader.tree(path)
  if not trees[path] and program.sources[path] then
    local source = program.sources[path]:gsub(BYTE_ORDER_MARK, ""):gsub(SHEBANG, "")
    trees[path] = { path = path, text = source, chunk = require("formic.syntax.parser")(source) }
  end
  return program.sources[path] and trees[path]
end

---@param path string
---@return function? chunk
---@return formic.Failure|string|nil problem
local function load_file(path)
  errors.register(assert(load("", "@" .. path)), path)
  local actual, problem = require("formic.runtime.disk").reading(path, "the model's file"), nil
  local chunk
  if program.code[path] then
    chunk, problem = instantiate(program.code[path], path)
  else
    if not program.sources[path] then
      loader.stamps[path] = C.fmi_file_stamp(path)
      program.sources[path], problem = require("formic.files.contents").read(actual)
      unlisted[path] = session.frozen or problem ~= nil
    end
    if program.sources[path] then
      chunk, problem, program.code[path] = rewrite(program.sources[path], path)
    end
  end
  if unlisted[path] then
    readings.raw(path, program.sources[path])
  end
  return chunk, problem
end

---@param name string
---@return string[] paths
local function beside_model(name)
  local base = name:gsub("%.", "/")
  return { session.beside_model(base .. ".lua"), session.beside_model(base .. "/init.lua") }
end

---An installed library is loaded with those of its own modules that its functions require. A model's own modules are
---not, since it may choose among some that would overwrite each other.
---@param name string
---@param path string
local function add_lazy_modules(name, path)
  local own = beside_model(name)
  if path == own[1] or path == own[2] then
    return
  end
  lazy.note_installed(path)
  for other in (requires[path] or ""):gmatch("%S+") do
    if other:match("^[^.]*") == name:match("^[^.]*") then
      lazy.add(function()
        env.require(other)
      end)
    end
  end
end

---@param name string
---@return string?
local function find_module(name)
  for _, path in ipairs(beside_model(name)) do
    if require("formic.files.paths").exists(path) then
      return path
    end
    loader.stamps[path] = 0
  end
  return not name:find("^formic%.") and package.searchpath(name, package.path) or nil
end

---@param name string
---@return any
local function load_module(name)
  if name == "string.buffer" then
    freeze.cover_buffers()
  end
  if name == "ffi" or name == "string.buffer" then
    param_reads.expose_all()
  end
  if is_trusted(name) then
    return require(name)
  end
  program.modules[name] = program.modules[name] or find_module(name)
  local path = program.modules[name]
  if path then
    local chunk, problem = load_file(path)
    add_lazy_modules(name, path)
    return (chunk or error(problem, 0))(name)
  elseif package.searchpath(name, package.cpath) then
    param_reads.expose_all()
    return require(name)
  end
  readings.raw(session.beside_model(name:gsub("%.", "/") .. ".lua"))
  errors.fail('cannot find the module "%s"; put %s.lua beside the model', name, (name:gsub("%.", "/")))
end

---@param name string
---@return any
function env.require(name)
  if type(name) ~= "string" then
    errors.fail("require needs a module's name, got %s", wording.describe(name))
  elseif loaded[name] == LOADING then
    errors.fail('the module "%s" requires itself, directly or through another', name)
  elseif loaded[name] == nil then
    if session.frozen then
      errors.fail('require "%s" at the top of the file, not in a callback', name)
    end
    loaded[name] = LOADING
    local ok, result = xpcall(load_module, errors.explain, name)
    if not ok then
      loaded[name] = nil
      error(result, 0)
    end
    loaded[name] = result == nil and true or result
  end
  return loaded[name]
end

---@param source string
---@param name? string
---@param _ any
---@param globals? table
---@return function? chunk, string? problem
function env.load(source, name, _, globals)
  if type(source) ~= "string" then
    errors.fail("load needs a string, got %s", wording.describe(source))
  end
  local path = errors.where() .. ": " .. (name or "loaded text"):gsub("^[@=]", "")
  local chunk, problem = rewrite(source, path, globals)
  return chunk, errors.for_model(problem)
end
env.loadstring = env.load

---@param path string
---@return function? chunk, string? problem
function env.loadfile(path)
  local chunk, problem = load_file(session.beside_model(tostring(path)))
  return chunk, errors.for_model(problem)
end

---@param path string
---@return any ...
function env.dofile(path)
  local chunk, problem = load_file(session.beside_model(tostring(path)))
  return (chunk or error(problem, 0))()
end

---@type table<string, any> The globals that the model began with, by which the compiler knows the standard functions.
loader.standard = require("formic.base.copy")(env)

---@param name any
---@return any module Nil unless the model has loaded it.
function loader.module(name)
  return loaded[name]
end

---Runs the model's file, and freezes what it made.
---@param given formic.Program
---@param unfrozen? boolean For the controller, which may keep variables.
---@return formic.Declarations
function loader.load(given, unfrozen)
  program, session.sites, session.sources, session.where = given, given.sites, given.sources, given.path .. ":1"
  session.folder = given.path:match(".*/") or ""
  local api = require("formic.model.api")
  for _, name in ipairs({ "bit", "coroutine", "io", "math", "os", "string", "table", "debug" }) do
    loaded[name] = env[name]
  end
  loaded["table.new"], loaded["table.clear"] = env.table.new, env.table.clear
  loaded.formic = api.module(function(source, what)
    return require("formic.runtime.data_files").raster(source, what)
  end, function(source)
    return require("formic.runtime.data_files").source(source)
  end)
  env.package = { loaded = loaded, path = package.path, cpath = package.cpath, config = package.config }
  env.package.searchpath = package.searchpath

  local chunk, problem = load_file(program.path)
  if not chunk then
    session.where = program.sources[program.path] and session.where or nil -- an unread file has no line to blame
    error(problem, 0)
  end
  local model = chunk()
  lazy.finish()
  local methods = debug.getmetatable("").__index
  string_methods.separate()
  local declarations = api.finish(model, ("%s:%d"):format(program.path, debug.getinfo(chunk, "S").lastlinedefined - 1))
  declarations.about = declarations.about or require("formic.syntax.opening_comment")(program.sources[program.path])
  session.space = require("formic.base.constants")(require("formic.language.spaces").of(declarations.space))
  require("formic.runtime.enums").declare(declarations)
  require("formic.runtime.lone_actions")(declarations, env, loaded)
  if not unfrozen then
    freeze.all({ env, loaded, model, declarations.callbacks, methods })
  end
  return declarations
end

return loader
