-- Translates one callback: parse (parser.lua), infer types while walking the tree (statements.lua and below), and
-- emit through a target. The result is the body of a function that returns 1 when done, 0 if an action's `apply`
-- refuses, or whatever the target's `fail` gives. Its parameters are the target's to choose, under these names:
--
--   a driver      self                        the entity's slot
--   a cell rule   cell, x, y, interior        `interior` if the cell is at least `unit.reach` from every edge
--   an action     source, target, x, y        x and y only if the target is a cell
local Unit = require("formic.compile.unit")
local common = require("formic.compile.verbs.common")
local expressions = require("formic.compile.expressions")
local flow = require("formic.compile.flow")
local tables = require("formic.compile.tables")
local values = require("formic.compile.values")

---@class formic.Callback
---@field prefix string A C name for it.
---@field layer? formic.LayerDeclaration
---@field action? formic.ActionDeclaration
---@field kind? formic.KindDeclaration Of the entities driven, or of the action's source.
---@field finish? fun(unit: formic.Unit, result: formic.Value) Translates what is done with its result.

---@class formic.Refusal
---@field where string
---@field reason string

---@param callback formic.Callback
---@return string
local function mode_of(callback)
  local layer = callback.layer
  if not layer then
    return "apply"
  end
  return layer.type == "cells" and "cell"
    or layer.type ~= "drive" and "full"
    or layer.order == "together" and "parallel"
    or "sequential"
end

---@param unit formic.Unit
---@param action? formic.ActionDeclaration
---@return formic.Value[]
local function arguments(unit, action)
  local world = values.of(unit:atom("world", { sort = "world" }))
  if action then
    local source = common.entity(unit, unit.kind, "source", "own")
    local target = action.kind and common.entity(unit, action.kind, "target", "own")
      or action.target == "cell" and common.cell(unit, "x", "y", "own", "target")
    return { source, target or source, values.of(unit:atom("args", { sort = "args", action = action })), world }
  elseif unit.mode == "full" then
    return { world, values.of(unit:atom("private", { sort = "private" })) }
  end
  return {
    unit.kind and common.entity(unit, unit.kind, "self", "own") or common.cell(unit, "x", "y", "own", "cell"),
    world,
  }
end

---@param unit formic.Unit
---@param callback formic.Callback
local function lower(unit, callback)
  local func = callback.action and callback.action.apply or callback.layer.func
  unit:attempt(function()
    local result = expressions.inline(unit, unit:lift(func).atoms[1], arguments(unit, callback.action), 0)[1]
    if callback.finish then
      callback.finish(unit, result or values.none)
    end
    local refuses = callback.action
      and values.test(result or values.none, function(atom)
        return atom == values.FALSE
      end)
    flow.branch(unit, refuses or false, function()
      unit:leave_if(true, "0")
    end, function() end)
  end)
  tables.settle(unit)
  if unit.target.place_arrays then
    unit.target:place_arrays()
  end
  unit.statements = flow.flatten(unit.lines)
  unit.body = table.concat(flow.flatten({ unit:declarations(), unit.statements }), "\n")
end

---@param unit formic.Unit
---@return boolean
local function may_kill(unit)
  for use in pairs(unit.uses) do
    if use:find("^kill") or use:find("^emit") then
      return true
    end
  end
  return false
end

---@param model formic.Declarations
---@param callback formic.Callback
---@param new_target fun(unit: formic.Unit): formic.Target
---@return formic.Unit? unit With its `body`, which falls off its end when it is done.
---@return formic.Refusal? refusal
return function(model, callback, new_target)
  local table_keys, deadly, known = {}, false, nil
  while true do
    local unit = Unit.new({
      model = model,
      mode = mode_of(callback),
      kind = callback.kind,
      prefix = callback.prefix,
      where = (callback.layer or callback.action).where,
      table_keys = table_keys,
      deadly = deadly,
      known = known,
    })
    unit.target = new_target(unit)
    local ok, problem = pcall(lower, unit, callback)
    if ok and (known or unit.mode ~= "sequential") then
      return unit, nil
    elseif ok then
      -- Where actions act at once, the code for each verb depends on what the others do: loops over neighbours must
      -- look out for the dead, for one. So the first pass only finds that out.
      known, deadly = unit.uses, may_kill(unit)
    elseif type(problem) == "string" then
      return nil, { where = unit.where, reason = "the translator failed: " .. problem }
    elseif problem ~= tables.RESTART then
      return nil, problem
    end
  end
end
