-- The verbs and built-in members, one row each. The method tables, the checks on arguments, the editor's types and the
-- manual's tables all follow from the rows: after a change, run scripts/write-reference.
local copy = require("formic.base.copy")

local FILES = {
  "members",
  "draws",
  "list_draws",
  "queries",
  "cells",
  "totals",
  "sets",
  "actions",
  "headings",
  "links",
  "networks",
  "travel",
  "events",
  "channels",
  "maps",
  "places",
  "paths",
  "store",
  "messages",
  "arrays",
}

---@alias formic.Subject "world"|"entity"|"cell"|"link"|"channel"|"store"|"set"|"kind"|"action"|"event"|"math"|"array"

---A call is checked in this order: the colon, the callers, and each parameter.
---@class formic.Verb
---@field name string
---@field of formic.Subject
---@field member? boolean It is read, not called, and has no parameters.
---@field callers string A class in callers.lua; "anyone" by default.
---@field advice? string For a caller that is refused.
---@field surplus? string Advice for a call with too many arguments: see surplus.lua.
---@field parameters formic.Parameter[]
---@field results string[] Each as "name: type". Those of a loop are what each round gets.
---@field third? string The result that follows those in a space with a depth.
---@field deep? boolean Only a model with a depth has it. Others may use its name.
---@field needs_map? boolean Only a space with a map has it.
---@field summary string
---@field page? string The manual's page that says more.
---@field has_manhattan? boolean It also has a form with `4` after its name, whose row is made from this one.
---@field manhattan? boolean This is that form. In either, `run` is given the flag after the radius.
---@field loop? boolean
---@field defers? boolean Its `run` gives a function that has a loop, and two arguments to call that with.
---@field buffered? boolean An action that a `together` layer buffers. An entity's needs a writable view.
---@field fails_later? boolean It can fail when the layer's actions are resolved, so the core is told its line.
---@field on_device? true|"unfiltered" A verb of the world that needs no array fetched from a device.
---@field run fun(on: formic.Receiver, self: any, ...: any): any Given the checked values. An entity is its slot.
---@field lower? fun(...: any): any Its compiled form, which gives a list of results. It is given a formic.Toolkit, a
---loop's formic.Round if it is one, the subject, and the values that compile/lower/arguments.lua has checked.

---What `run` is handed: all that it may use of the open world, and of the class of views or the handle it is called on.
---Every look-up in it is a constant in compiled traces. See runtime/methods.lua, and each of its callers, for the rest.
---@class formic.Receiver
---@field context any This thread's `fm_context *`.
---@field world any The `fm_world *`.
---@field space formic.Space
---@field cells any
---@field label string
---@field views fun(owner: any): any The views that this caller gets of a kind, or of the cells.
---@field [string] any

local verbs = {
  ---@type formic.Verb[]
  list = {},
  ---@type table<formic.Subject, table<string, formic.Verb>>
  of = {},
  NEEDS_COLON = "`%s` is a verb of %s: call it with a colon, as in it:%s(...)",
}

---@param row formic.Verb
local function add(row)
  verbs.list[#verbs.list + 1] = row
  verbs.of[row.of] = verbs.of[row.of] or {}
  verbs.of[row.of][row.name] = not row.deep and row or nil
end

for _, file in ipairs(FILES) do
  for _, row in ipairs(require("formic.language.verbs." .. file)) do
    row.callers, row.parameters, row.results = row.callers or "anyone", row.parameters or {}, row.results or {}
    add(row)
    if row.has_manhattan then
      local form = copy(row)
      form.name, form.manhattan = row.name .. "4", true
      add(form)
    end
  end
end

---Call it when the model of this Lua state declares a depth.
function verbs.deepen()
  for _, row in ipairs(verbs.list) do
    verbs.of[row.of][row.name] = row
  end
end

---@param subject "entity"|"cell"|"link"
---@param name string Of one of its members.
---@return formic.Field field What a set's test takes it for.
function verbs.member_field(subject, name)
  local result = verbs.of[subject][name].results[1]
  local is_id = name == "id" and subject == "entity" or result:find("formic.Entity")
  return { owner = subject, name = name, type = is_id and "id" or result:find("boolean") and "bool" or "f64" }
end

return verbs
