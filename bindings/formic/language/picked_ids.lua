-- Calls such as `self:move_to(self.ids:pick())`, in which an id and its index would be taken for x and y. They are
-- marked from the source, and are mistakes only if they are made on an entity and an array of ids.
local kind_methods = require("formic.language.kind_methods")
local verbs = require("formic.language.verbs")

local picked_ids = {}

local CHOICES, GOALS = { pick = true, min_by = true, max_by = true }, { destination = true, goal = true }
local HOLDERS = { Name = true, Index = true }

---Gives the call `chooser`, the one that is made on the array; and that `mover`, the call's object and name.
---@param call formic.Node A method's.
function picked_ids.mark(call)
  local row, first = verbs.of.entity[call.name], call.arguments[1]
  local last = row and row.parameters[#row.parameters]
  local takes_goal = last and GOALS[last.sort] and call.object.tag == "Name"
  if takes_goal and #call.arguments == 1 and first.tag == "Method" and CHOICES[first.name] then
    while first.object.tag == "Method" and first.object.name == "where" do
      first = first.object
    end
    if HOLDERS[first.object.tag] then
      call.chooser, first.mover = first, { name = call.object.name, verb = call.name }
    end
  end
end

---@param verb string
---@return string? complaint Nil if a method of the model's may get the id.
function picked_ids.complaint(verb)
  local format = "%s would take an id and its index for x and y; write `local id = ids:pick()`, "
    .. "and then `%s(id and world:get(id))`"
  return not kind_methods.names[verb] and format:format(verb, verb) or nil
end

return picked_ids
