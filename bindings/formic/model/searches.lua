-- Answers a host that asks whether a model may search for paths. It goes by the names of the methods that are called.
local loader = require("formic.runtime.loader")
local tree = require("formic.compile.tree")

---@param request { paths: table<string, any> } The model's files, as keys.
---@return { path?: boolean, distances?: boolean }
return function(request)
  local calls = {}
  ---@param node formic.Node
  local function visit(node)
    if node.tag == "Method" and (node.name == "path" or node.name == "distances") then
      calls[node.name] = true
    end
    tree.each_child(node, visit)
  end
  for path in pairs(request.paths) do
    visit(assert(loader.tree(path)).chunk)
  end
  return calls
end
