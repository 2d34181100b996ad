-- Path searches. This is loaded by the first one, so a model without any pays nothing for their scratch.
local C = require("formic.base.ffi")
local chains = require("formic.runtime.sets.chains")
local errors = require("formic.language.errors")
local handles = require("formic.language.handles")
local results = require("formic.language.results")
local session = require("formic.language.session")
local spaces = require("formic.language.spaces")
local wording = require("formic.base.wording")

local space = session.space
local CELLS, MOST_CELLS = space.cells, 1e8

---@type any, any
local paths, nodes

local search = {}

local function prepare()
  if CELLS > MOST_CELLS then
    errors.fail("paths can be found in a space of up to %.0f cells, and this one has %.0f", MOST_CELLS, CELLS)
  elseif not paths then
    local reserved = C.fmi_workspace_paths(session.context) --[[@as any]]
    if reserved == nil then
      errors.fail_core()
    end
    paths, nodes = reserved, reserved.nodes
  end
end

---@param from? integer A cell, or nil outside the space.
---@param cell? integer The goal.
---@param cost? formic.Column
---@return number? length, { x: integer, y: integer, z: integer? }[]? steps
function search.path(from, cell, cost)
  prepare()
  local length = from and cell and results.number(C.fmi_path(session.context, paths, cost and cost.pointer, from, cell))
    or -1
  if length < 0 then
    return nil
  end
  local count = C.fmi_path_step_count(paths, cell)
  local steps = require("table.new")(count, 0)
  for i = count, 1, -1 do
    local x, y, z = space.coordinates(cell --[[@as integer]])
    steps[i], cell = z and { x = x, y = y, z = z } or { x = x, y = y }, nodes[cell].parent
  end
  return length, steps
end

---@param goal any
local function add_goal(goal)
  if type(goal) ~= "table" and not handles.is(goal, "cell") and not handles.is(goal, "entity") then
    errors.fail("a goal must be a cell, an entity, { x, y } or { x = x, y = y }, got %s", wording.describe(goal))
  end
  local x, y = goal.x or goal[1], goal.y or goal[2]
  local z = space.depth and (goal.z or goal[3]) or nil
  local column, row, plane = spaces.locate(space, x, y, z)
  if not (column and row) then
    local rest = z and ", " .. wording.describe(z) or ""
    return errors.fail("the goal %s, %s%s lies outside the space", wording.describe(x), wording.describe(y), rest)
  end
  C.fmi_distances_goal(paths, space.index(column, row, plane))
end

---@param view any The model's `world`.
---@param column formic.Column
---@param goals any
---@param value any
---@param cost? formic.Column
function search.distances(view, column, goals, value, cost)
  prepare()
  C.fmi_distances_begin(paths)
  if type(goals) == "string" then
    local marks = session.cells.columns.named[goals]
    if marks.is_array then
      errors.fail("%s", require("formic.language.array_types").not_single(marks.field, "distances"))
    end
    local wanted = marks.decode(marks.encode(value == nil and marks.type == "bool" or value))
    for cell = 0, CELLS - 1 do
      if marks.get(cell) == wanted then
        C.fmi_distances_goal(paths, cell)
      end
    end
  elseif handles.is(goals, "kind") then
    for entity in chains.loop(view:each(goals)) do
      add_goal(entity)
    end
  elseif type(goals) == "table" and (goals[1] or next(goals) == nil) then
    for _, goal in ipairs(goals) do
      add_goal(goal)
    end
  else
    errors.fail("the goals must be a list of places, a kind, or a field and its value; got %s", wording.describe(goals))
  end
  results.count(C.fmi_distances_fill(session.context, column.pointer, cost and cost.pointer))
end

return search
