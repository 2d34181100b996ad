-- The formic command: picks the subcommand, and turns its outcome into an exit status.
local C = require("formic.base.ffi")

local COMMANDS = {
  bench = "formic.cli.commands.bench",
  devices = "formic.cli.commands.devices",
  export = "formic.cli.commands.export",
  info = "formic.cli.commands.info",
  inspect = "formic.cli.commands.inspect",
  new = "formic.cli.commands.new",
  replay = "formic.cli.commands.replay",
  run = "formic.cli.commands.run",
  serve = "formic.cli.commands.serve",
  sweep = "formic.cli.commands.sweep",
  verify = "formic.cli.commands.verify",
  view = "formic.cli.commands.view",
}

---Finds LPeg and argparse in the tree that this program is installed in, as LuaRocks lays it out.
---@param program string
local function search_beside(program)
  local tree = program:match("^(.*)/lib/luarocks/rocks[^/]*/formic/") or program:match("^(.*)/bin/[^/]*$")
  if tree then
    package.path = ("%s/share/lua/5.1/?.lua;%s/share/lua/5.1/?/init.lua;%s"):format(tree, tree, package.path)
    package.cpath = ("%s/lib/lua/5.1/?.so;%s"):format(tree, package.cpath)
  end
  -- A module must never be picked up from whatever folder the command happens to be run in.
  package.path = (";" .. package.path):gsub(";%./[^;]*", ""):sub(2)
  package.cpath = (";" .. package.cpath):gsub(";%./[^;]*", ""):sub(2)
end

---@param words string[]
---@return table command, table arguments
local function parse(words)
  local argparse = require("argparse")
  local parser =
    argparse("formic", "Runs agent-based and cellular simulations written in Lua."):command_target("command")
  parser:flag("--version", "Show the version and exit."):action(function()
    print("formic " .. require("ffi").string(C.fm_version()))
    os.exit(0)
  end)
  local commands = {}
  -- Only the command that is asked for is loaded, since a run should start at once.
  for _, name in ipairs(COMMANDS[words[1]] and { words[1] } or require("formic.base.wording").names(COMMANDS)) do
    commands[name] = require(COMMANDS[name])
    commands[name].declare(parser:command(name, commands[name].summary))
  end
  local ok, arguments = parser:pparse(words)
  if not ok then
    local help = commands[words[1]] and "formic " .. words[1] or "formic"
    io.stderr:write(("formic: %s\nSee `%s --help`.\n"):format(arguments, help))
    os.exit(2)
  end
  return commands[arguments.command], arguments
end

---@param program string The path of this program.
---@param words string[]
---@return integer status
return function(program, words)
  search_beside(program)
  for name, package in pairs({ argparse = "lua-argparse", lpeg = "lua-lpeg" }) do
    if not pcall(require, name) then
      error(("the Lua module %s is missing; install Debian's %s, or the rock %s"):format(name, package, name), 0)
    end
  end
  local command, arguments = parse(words)
  C.fmi_catch_signals()
  local run_files = require("formic.cli.run_files")
  local ok, problem = pcall(function()
    run_files.claim(arguments)
    command.run(arguments)
  end)
  run_files.remove_scratch()
  require("formic.cli.progress").clear()
  if ok and not io.stdout:flush() then
    ok, problem = false, "cannot write the output"
  end
  if type(problem) == "table" and problem.code == "usage" then
    require("formic.cli.options").misuse(arguments.command, problem.text)
  elseif not ok then
    io.stderr:write("formic: ", tostring(problem), "\n")
  end
  return ok and 0 or C.fmi_caught_signal() ~= 0 and 128 + C.fmi_caught_signal() or 1
end
