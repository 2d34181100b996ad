-- The guards around the receiver of a call that may be a mistake: see language/surplus.lua and picked_ids.lua.
local errors = require("formic.language.errors")
local is = require("formic.language.handles").is
local picked_ids = require("formic.language.picked_ids")
local sequences = require("formic.language.sequences")
local surplus = require("formic.language.surplus")

local Set, istype, type = require("formic.runtime.sets.record").Set, require("ffi").istype, type
local is_array, holds_ids = sequences.is_array, sequences.holds_ids

local call_guards = {}

---Apart from the guard, since LuaJIT compiles no return from a function that may make a closure.
---@param name string
---@param complaint string
---@return table
local function failing(name, complaint)
  return {
    [name] = function()
      errors.fail("%s", complaint)
    end,
  }
end

---@param object any
---@param name string
---@return any receiver For a set or an array, one that fails when the call is made, and so at its line.
function call_guards.surplus(object, name)
  local role = type(object) == "cdata" and (istype(Set, object) and "set" or is_array(object) and "array")
  local complaint = role and surplus.complaint(name, role)
  return complaint and failing(name, complaint) or object
end

---@param object any
---@param name string
---@param mover any What is to be given the choice.
---@param verb string
---@return any receiver The same for an array of ids.
function call_guards.picked(object, name, mover, verb)
  local complaint = holds_ids(object) and is(mover, "entity") and picked_ids.complaint(verb)
  return complaint and failing(name, complaint) or object
end

return call_guards
