-- What the specs share. They run from the root of the repository.
local assert = require("luassert")
local busted = require("busted")
local formic = require("formic")
local lfs = require("lfs")

local support = {}

local build = os.getenv("FORMIC_BUILD") or "build"
support.root = lfs.currentdir()
support.build = build:find("^/") and build or support.root .. "/" .. build
support.program = support.build .. "/formic"
support.backend = os.getenv("FORMIC_TEST_BACKEND")

local folders, worlds = {}, setmetatable({}, { __mode = "k" })

function support.quote(word)
  return "'" .. tostring(word):gsub("'", [['\'']]) .. "'"
end

function support.read(path)
  local file = assert(io.open(path, "rb"))
  local text = file:read("*a")
  file:close()
  return text
end

---@return string path
function support.write(path, text)
  local file = assert(io.open(path, "wb"))
  assert(file:write(text))
  assert(file:close())
  return path
end

---A new folder, which is removed when the run ends.
---@param files? table<string, string> Texts to put in it, by name.
function support.folder(files)
  local path = os.tmpname()
  os.remove(path)
  assert(lfs.mkdir(path))
  folders[#folders + 1] = path
  for name, text in pairs(files or {}) do
    support.write(path .. "/" .. name, text)
  end
  return path
end

---A whole model from its declarations. Their lines keep their numbers.
function support.model(declarations)
  return 'local formic = require("formic") local model = formic.model("spec") ' .. declarations .. "\nreturn model\n"
end

---Writes a model to model.lua in a new folder, and returns its path.
function support.model_file(source)
  return support.folder({ ["model.lua"] = source }) .. "/model.lua"
end

---Runs a line of shell, or a list of words. A command that outlasts its time is killed, with status 137.
---@param options? { cwd?: string, env?: table<string, string>, stdin?: string, timeout?: number }
---@return { status: integer, stdout: string, stderr: string }
function support.shell(command, options)
  options = options or {}
  local function line(words)
    local quoted = {}
    for i, word in ipairs(words) do
      quoted[i] = support.quote(word)
    end
    return table.concat(quoted, " ")
  end
  local words = { "env" }
  for name, value in pairs(options.env or {}) do
    words[#words + 1] = name .. "=" .. value
  end
  local input, output, errors = os.tmpname(), os.tmpname(), os.tmpname()
  support.write(input, options.stdin or "")
  local pipe = assert(
    io.popen(
      ("(cd %s && %s timeout -s KILL %s sh -c %s) <%s >%s 2>%s; echo $?"):format(
        support.quote(options.cwd or "."),
        line(words),
        options.timeout or 120,
        support.quote(type(command) == "table" and "exec " .. line(command) or command),
        input,
        output,
        errors
      )
    )
  )
  local status = pipe:read("*n")
  pipe:close()
  local result = { status = status, stdout = support.read(output), stderr = support.read(errors) }
  for _, path in ipairs({ input, output, errors }) do
    os.remove(path)
  end
  return result
end

---Like `shell`, but the command must succeed. Returns what it printed.
function support.succeed(command, options)
  local result = support.shell(command, options)
  assert.equal(0, result.status, result.stdout .. result.stderr)
  return result.stdout
end

---Runs the formic command, with the options and result of `shell`.
---@param words (string|number)[] Such as { "run", path, "--ticks", 3 }.
function support.formic(words, options)
  local command = { support.program, unpack(words) }
  local takes_backend = words[1] == "run" or words[1] == "bench"
  if support.backend and takes_backend and not table.concat(words, " "):find("--backend", 1, true) then
    table.insert(command, 3, "--backend=" .. support.backend)
  end
  return support.shell(command, options)
end

local function open(how, what, options)
  local given = { backend = support.backend, threads = 2 }
  for name, value in pairs(options or {}) do
    given[name] = value
  end
  local world = how(what, given)
  worlds[world] = true
  return world
end

---Opens a model from its text, on two threads unless told otherwise.
function support.open(source, options)
  return open(formic.open_string, source, options)
end

function support.open_file(path, options)
  return open(formic.open, path, options)
end

---One field of every entity of a kind, in order of id.
function support.column(world, kind, field)
  local values = {}
  for i, entity in ipairs(world:entities(kind)) do
    values[i] = entity[field]
  end
  return values
end

---Closes every world opened so far. For `after_each`.
function support.close_worlds()
  for world in pairs(worlds) do
    world:close()
    worlds[world] = nil
  end
end

---Expects `formic run` to fail with one message, which has the text and names the line marked `--!` in the model.
---@param text string|string[]
---@param words? (string|number)[] More options.
---@return string message
function support.fails(source, text, words)
  local marked = assert(source:match("^(.-)%-%-!"), "mark the line at fault with --!")
  local line, path = select(2, marked:gsub("\n", "")) + 1, support.model_file(source)
  local result = support.formic({ "run", path, "--ticks", 3, "--threads", 3, unpack(words or {}) })
  assert.equal(1, result.status, result.stderr)
  assert.matches(("formic: %s:%d: "):format(path, line), result.stderr, 1, true)
  assert.equal(1, select(2, ("\n" .. result.stderr):gsub("\nformic: ", "")), result.stderr)
  for _, part in ipairs(type(text) == "table" and text or { text }) do
    assert.matches(part, result.stderr, 1, true)
  end
  return result.stderr
end

---Expects a call to raise an error whose whole message, with its place, has the text.
function support.raises(text, func, ...)
  local ok, message = pcall(func, ...)
  assert.is_false(ok)
  assert.matches(text, message, 1, true)
  return message
end

---Reads CSV that has no quoted cells: a table by heading for each row, with numbers as numbers.
function support.rows(text)
  local headings, rows = nil, {}
  for line in text:gmatch("[^\n]+") do
    local row, place = {}, 0
    for cell in (line .. ","):gmatch("(.-),") do
      place = place + 1
      local name = headings and headings[place] or place
      row[name] = name ~= "hash" and headings and tonumber(cell) or cell
    end
    rows[#rows + 1] = headings and row
    headings = headings or row
  end
  return rows
end

---The paths of the models in examples/, in order.
function support.examples()
  local paths = {}
  for name in lfs.dir("examples") do
    local path = "examples/" .. name
    if name:find("%.lua$") and support.read(path):find("\nlocal model = formic%.model%(") then
      paths[#paths + 1] = path
    end
  end
  table.sort(paths)
  return paths
end

busted.subscribe({ "exit" }, function()
  for _, path in ipairs(folders) do
    os.execute("rm -rf " .. support.quote(path))
  end
  return nil, true
end)

return support
