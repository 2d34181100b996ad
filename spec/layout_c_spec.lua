-- Holds the layout of src: the order of its folders, no circles between files, and Linux in one folder.
local support = require("spec.support")

-- Each folder may use only those before it. The two back ends do not use each other.
local ORDER = "formic os base field space world network store live backend formats view web engine"

-- Headers, and the starts of their paths, that belong to the system and not to C, its threads or a library.
local SYSTEM_HEADERS = "sys/ linux/ asm/ arpa/ net/ netinet/ netdb.h dirent.h dlfcn.h fcntl.h fts.h ftw.h link.h "
  .. "poll.h signal.h spawn.h termios.h unistd.h"
local LINUX_TEXT = { "_GNU_SOURCE", '"/proc/', '"/sys/', '"lib[%w_.-]+%.so' }

local function read_all(texts, folder, pattern)
  for path in support.succeed({ "find", folder, "-name", pattern }):gmatch("[^\n]+") do
    texts[path] = support.read(path)
  end
  return texts
end

local sources = read_all({}, "src", "*.[ch]")

local function folder_of(path)
  return path:match("^src/backend/[^/]+") or path:match("^src/%w+")
end

local function rank_of(path)
  local rank = (" " .. ORDER .. " "):find(" " .. path:match("^src/(%w+)") .. " ", 1, true)
  return rank or error(path .. " is in a folder that ORDER does not list")
end

-- For each file, those that it uses, each with a reason.
local function includes()
  local uses = {}
  for path, text in pairs(sources) do
    uses[path] = {}
    for name in text:gmatch('#include "(.-)"') do
      local header = sources["src/" .. name] and "src/" .. name or path:match(".*/") .. name
      assert(sources[header], path .. " includes " .. name .. ", which is not in src")
      uses[path][header] = "#include"
    end
  end
  return uses
end

local function calls()
  local command = { "nm", "--portability", "--print-file-name", "--extern-only" }
  for object in support.succeed({ "find", support.build .. "/CMakeFiles", "-name", "*.c.o" }):gmatch("[^\n]+") do
    -- A build folder keeps the objects of files that have since gone.
    command[#command + 1] = sources[object:match("/formic[%w_]*%.dir/(src/.*)%.o$")] and object or nil
  end
  local homes, wants, uses = {}, {}, {}
  for path, symbol, sort in support.succeed(command):gmatch("%.dir/(src/%S+)%.o: (%S+) (%a)") do
    uses[path] = {}
    if sort == "U" then
      wants[#wants + 1] = { path, symbol }
    else
      homes[symbol] = path
    end
  end
  for _, want in ipairs(wants) do
    local path, symbol = unpack(want)
    if homes[symbol] then
      uses[path][homes[symbol]] = symbol
    end
  end
  return uses
end

local function upward_uses(uses)
  local found = {}
  for path, used in pairs(uses) do
    for other, reason in pairs(used) do
      if folder_of(other) ~= folder_of(path) and rank_of(other) >= rank_of(path) then
        found[#found + 1] = ("%s uses %s (%s)"):format(path, other, reason)
      end
    end
  end
  return found
end

local function circles(uses)
  local found, trail, places = {}, {}, {}
  local function visit(path)
    if places[path] then
      found[#found + 1] = table.concat(trail, " -> ", places[path]) .. " -> " .. path
    elseif places[path] == nil then
      places[path] = #trail + 1
      for other, reason in pairs(uses[path]) do
        trail[places[path]] = ("%s (%s)"):format(path, reason)
        visit(other)
      end
      trail[places[path]], places[path] = nil, false
    end
  end
  for path in pairs(uses) do
    visit(path)
  end
  return found
end

describe("the layout of src", function()
  for means, uses in pairs({ includes = includes(), calls = calls() }) do
    it("has folders that use only those below them, by " .. means, function()
      assert.is_not_nil(next(uses["src/world/tick.c"]))
      assert.same({}, upward_uses(uses))
    end)

    it("has no circle of files, by " .. means, function()
      assert.same({}, circles(uses))
    end)
  end

  it("would notice a use from below, and a circle", function()
    local uses = { ["src/base/a.c"] = { ["src/world/b.c"] = "f" }, ["src/world/b.c"] = { ["src/base/a.c"] = "g" } }
    assert.same({ "src/base/a.c uses src/world/b.c (f)" }, upward_uses(uses))
    assert.equal(1, #circles(uses))
  end)

  it("keeps the system's headers, paths and library names in src/os", function()
    local found = {}
    for path, text in pairs(read_all(read_all({}, "src", "*.[ch]"), "bindings", "*.lua")) do
      -- The second of these is the same interface, for a page.
      if not path:find("^src/os/") and path ~= "src/web/wasm/system.c" then
        for start in SYSTEM_HEADERS:gmatch("%S+") do
          found[#found + 1] = text:find("#include <" .. start, 1, true) and path .. " includes " .. start or nil
        end
        for _, pattern in ipairs(LINUX_TEXT) do
          found[#found + 1] = text:find(pattern) and path .. " has " .. text:match(pattern) or nil
        end
      end
    end
    assert.same({}, found)
  end)
end)
