-- Answers a host that asks whether a model may search for paths, or through a network.
-- It goes by the names of the methods that are called.
local loader = require("formic.runtime.loader")
local reachable = require("formic.runtime.reachable")
local session = require("formic.language.session")
local tree = require("formic.syntax.tree")

---@param lines table<string, integer[]> By the name of a chunk.
---@return boolean runs Whether a parallel layer can reach a function that spans one of the lines.
local function may_run_in_parallel(lines)
  local callbacks = {}
  for place, layer in ipairs(require("formic.model.outline")(session.model).layers) do
    callbacks[#callbacks + 1] = layer.parallel and session.model.layers[place].func or nil
  end
  for _, kind in ipairs(callbacks[1] and session.model.kinds or {}) do
    callbacks[#callbacks + 1] = kind.methods
  end
  for value in pairs(reachable(callbacks, {})) do
    local info = type(value) == "function" and debug.getinfo(value, "S") or {}
    for _, line in ipairs(lines[info.source] or {}) do
      if line >= info.linedefined and line <= info.lastlinedefined then
        return true
      end
    end
  end
  return false
end

---@param request { paths: table<string, any>, verbs: table<string, boolean> } The model's files, as keys; and for each
---verb that searches, whether a parallel layer may call it.
---@return { any: boolean, parallel: boolean } searches Whether it may search at all, and on several threads.
return function(request)
  local any, path_calls = false, {}
  for path in pairs(request.paths) do
    local lines = {}
    ---@param node formic.Node
    local function visit(node)
      local in_parallel = request.verbs[node.tag == "Method" and node.name]
      any, lines[#lines + 1] = any or in_parallel ~= nil, in_parallel and node.line or nil
      tree.each_child(node, visit)
    end
    visit(assert(loader.tree(path)).chunk)
    path_calls["@" .. path] = lines
  end
  return { any = any, parallel = any and may_run_in_parallel(path_calls) }
end
