-- Warns of misspelt enum names whenever a command loads new text of a model.
local progress = require("formic.cli.progress")
local text = require("formic.text")

---A reload reads the files anew even if they are unchanged, and some commands open a model several times.
---@type table<string, table<string, boolean>> The warnings given, by the text of the file that they are about.
local given = {}

---@param engine formic.Engine
---@param before formic.Program What was known before this load.
return function(engine, before)
  local program, paths = engine.program, {}
  for _, path in ipairs(text.names(program.code)) do
    paths[#paths + 1] = not before.code[path] and path or nil
  end
  for _, slip in ipairs(paths[1] and engine.states:ask({ module = "formic.model.misspelt", paths = paths }) or {}) do
    local source = program.sources[slip.path]
    local warning = ("warning: %s:%d: %s\n"):format(slip.path, slip.line, slip.message)
    given[source] = given[source] or {}
    if not given[source][warning] then
      given[source][warning] = true
      progress.clear()
      io.stderr:write(warning)
    end
  end
end
