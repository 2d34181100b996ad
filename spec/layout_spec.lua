-- Holds the layout of the Lua modules: see docs/architecture.md.
require("formic")
local lfs = require("lfs")
local parse = require("formic.syntax.parser")
local support = require("spec.support")
local wording = require("formic.base.wording")
local tree = require("formic.syntax.tree")

-- Each folder may use those before it. The public modules, which are in none, come last.
local ORDER = [[base files formats places language syntax model runtime compile engine study
  ui/picture ui/figure ui/interface ui/window ui/page cli]]

-- The record that the parts of a Lua state share. Its fields are there to be set.
local SHARED_STATE = "formic.language.session"

local function place_of(name)
  local path, place = name:gsub("%.", "/") .. "/", 0
  for folder in ORDER:gmatch("%S+") do
    place = place + 1
    if path:find("^formic/" .. folder .. "/.") then
      return place
    end
  end
  return not name:find("%..*%.") and math.huge or nil
end

local function required_by(node)
  local callee, argument = node.tag == "Call" and node.callee, node.arguments and node.arguments[1]
  local is_require = callee and callee.tag == "Name" and callee.name == "require" and not callee.variable
  return is_require and argument and argument.tag == "String" and argument.value or nil
end

---Finds the modules that a source requires, names in other strings, and assigns members of.
local function survey(source)
  local found, held = { requires = {}, names = {}, assigns = {}, prefixes = {} }, {}
  local function note(list, node, name)
    list[#list + 1] = name and { line = node.line, name = name } or nil
  end
  local function visit(node)
    note(found.requires, node, required_by(node))
    note(found.names, node, node.tag == "String" and node.value)
    local prefix = node.operator == ".." and node.left.tag == "String" and node.left.value
    note(found.prefixes, node, prefix and prefix:match("^formic%.[%w_.]*$"))
    for i, variable in ipairs(node.tag == "Local" and node.variables or {}) do
      held[variable] = node.values[i] and required_by(node.values[i])
    end
    for _, target in ipairs(node.targets or { node.tag == "Define" and node.target or nil }) do
      local object = target.tag == "Index" and target.object
      note(found.assigns, target, object and (required_by(object) or held[object.variable or false]))
    end
    tree.each_child(node, visit)
  end
  tree.each_child(parse(source), visit)
  -- A list of short names may be joined to the name of a folder.
  for _, prefix in ipairs(found.prefixes) do
    for _, word in ipairs(found.names) do
      note(found.requires, prefix, prefix.name .. word.name)
    end
  end
  return found
end

local function read_modules(folder, prefix, modules)
  for entry in lfs.dir(folder) do
    local path = folder .. "/" .. entry
    if entry:find("%.lua$") then
      modules[entry == "init.lua" and prefix or prefix .. "." .. entry:sub(1, -5)] = survey(support.read(path))
    elseif not entry:find("^%.") and lfs.attributes(path, "mode") == "directory" and entry ~= "meta" then
      read_modules(path, prefix .. "." .. entry, modules) -- meta/ holds the editor's types, which are never loaded
    end
  end
  return modules
end

local function out_of_order(modules)
  local problems = {}
  for name, module in pairs(modules) do
    local function check(use, even_public)
      local place = modules[use.name] and place_of(use.name)
      if place and place > place_of(name) and (even_public or place < math.huge) then
        problems[("%s:%d uses %s"):format(name, use.line, use.name)] = true
      end
    end
    if place_of(name) then
      for _, use in ipairs(module.requires) do
        check(use, true)
      end
      -- A public module's name is also the word that a model asks for it by, and that messages use.
      for _, use in ipairs(module.names) do
        check(use, false)
      end
    else
      problems[name .. " is in a folder that has no place in the order"] = true
    end
  end
  return wording.names(problems)
end

local function circles(modules)
  local problems, done, path = {}, {}, {}
  local function visit(name)
    if path[name] then
      problems[#problems + 1] = table.concat(path, " > ", path[name]) .. " > " .. name
    elseif modules[name] and not done[name] then
      path[#path + 1] = name
      path[name], done[name] = #path, true
      for _, use in ipairs(modules[name].requires) do
        visit(use.name)
      end
      path[#path], path[name] = nil, nil
    end
  end
  for _, name in ipairs(wording.names(modules)) do
    visit(name)
  end
  return problems
end

local function patches(modules)
  local problems = {}
  for name, module in pairs(modules) do
    for _, use in ipairs(module.assigns) do
      if use.name ~= SHARED_STATE then
        problems[#problems + 1] = ("%s:%d sets a member of %s"):format(name, use.line, use.name)
      end
    end
  end
  table.sort(problems)
  return problems
end

describe("the Lua modules", function()
  local modules = read_modules("bindings/formic", "formic", {})

  it("use only the folders before their own", function()
    assert.equal("", table.concat(out_of_order(modules), "\n"))
  end)

  it("require each other in no circle", function()
    assert.equal("", table.concat(circles(modules), "\n"))
  end)

  it("set no member of another module", function()
    assert.equal("", table.concat(patches(modules), "\n"))
  end)

  it("would be caught if they did", function()
    local bad = {
      ["formic.base.a"] = survey('local b = require("formic.base.b")\nfunction b.f() return "formic.cli.c" end'),
      ["formic.base.b"] = survey('return function()\nrequire("formic.base.a").y = require("formic.cli." .. "c") end'),
      ["formic.cli.c"] = survey('require("formic")'),
      ["formic.new.d"] = survey(""),
      formic = survey(""),
    }
    assert.same({
      "formic.base.a:2 uses formic.cli.c",
      "formic.base.b:2 uses formic.cli.c",
      "formic.cli.c:1 uses formic",
      "formic.new.d is in a folder that has no place in the order",
    }, out_of_order(bad))
    assert.same({ "formic.base.a > formic.base.b > formic.base.a" }, circles(bad))
    assert.same(
      { "formic.base.a:2 sets a member of formic.base.b", "formic.base.b:2 sets a member of formic.base.a" },
      patches(bad)
    )
  end)
end)
