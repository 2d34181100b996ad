-- What all views have in common: those of entities and cells, the world, and an action's arguments.
--
-- A view is a small C struct whose type says what may be done with it, so compiled code checks rights for free:
--   own    `self` in a driver, the cell of a cell rule, and the parties to an action
--   other  what those see of the rest, from a pool that starts over with each turn. It hides memory, and is read-only
--          unless the turns come one at a time
--   full   in setup, middleware and measures; these can be kept in a private table, so each carries its epoch
local constants = require("formic.base.constants")
local errors = require("formic.language.errors")
local ffi = require("ffi")
local kind_methods = require("formic.language.kind_methods")
local links = require("formic.language.links")
local methods = require("formic.runtime.methods")
local no_space = require("formic.language.no_space")
local session = require("formic.language.session")
local wording = require("formic.base.wording")
local verbs = require("formic.language.verbs")

local context, registers = session.context, session.registers
local FIRST_POOL, LARGEST_POOL = 128, 16384

local view = {}

---@alias formic.Access "own"|"other"|"full"

---@class formic.ViewClass
---@field role string The subject of its verbs, if it has any.
---@field on formic.Receiver
---@field readers? table<string, (fun(view: any): any)|false> Of the fields that the model declared.
---@field writers? table<string, fun(view: any, value: any)>
---@field fields? formic.Field[]
---@field methods? table<string, function> Those that the model gave its kind.
---@field members? table<string, any> What the engine wants to know of a view.
---@field show? fun(view: any): any Gives an `fmi_row_text`, for one that has fields.
---@field meta? table
---@field no_index? string What is said if it is indexed by a number.

---A verb is made when it is first looked up. A field or a method hides a verb of the same name.
---@param ctype ffi.ctype*
---@param class formic.ViewClass
function view.define(ctype, class)
  local on, rows, all_readers, all_members =
    class.on, verbs.of[class.role] or {}, class.readers or {}, class.members or {}
  local declared = wording.names(all_readers)
  ---@param name string
  ---@return function
  local function verb(name)
    return methods.make(rows[name], on)
  end
  all_members._role, all_members._verbs = class.role, next(class.methods or {}) and constants({}, verb)
  for name, method in pairs(class.methods or {}) do
    all_members[name] = method
  end
  for name in pairs(all_members) do
    all_readers[name] = false
  end

  ---@param key any
  local function unknown(key)
    if class.no_index and type(key) == "number" then
      errors.fail("%s", class.no_index)
    end
    errors.fail("%s", kind_methods.lacking(on.label, key, class.role, declared, class.methods))
  end
  local readers = constants(all_readers, function(key)
    local row = rows[key] or unknown(key)
    return row.member and methods.make(row, on) or false
  end)
  local members = constants(all_members, verb)
  local writers = constants(class.writers or {}, function(key)
    local _ = readers[key] -- fails if there is no such name
    local advice = class.role == "entity" and session.space.sizes[key] and "; use move or move_to" or ""
    advice = class.role == "link" and (key == "from" or key == "to") and links.says.fixed_end or advice
    local complaint = no_space.refusal(session.space, rows[key])
    errors.fail("%s", complaint or ("`%s` of %s cannot be written%s"):format(key, on.label, advice))
  end)

  local meta = class.meta or {}
  function meta.__index(object, key)
    local read = readers[key]
    if read then
      return (read(object))
    end
    return members[key]
  end
  function meta.__newindex(object, key, value)
    writers[key](object, value)
  end
  for _, field in ipairs(class.fields or {}) do
    if field.shape then
      function meta.__newindex(object, key, ...) -- see array_column.lua
        writers[key](object, (...))
      end
    end
  end
  function meta.__tostring(object)
    return class.show and ffi.string(class.show(object).text) or on.label
  end
  wording.label(ctype, on.label)
  ffi.metatype(ctype, meta)
  require("formic.runtime.enums").register(ctype, class.fields or {})
end

---@param ctype ffi.ctype*|fun(): any
---@param counter "views"|"cursors" The member of the context that counts those taken in this turn.
---@return fun(): any take
function view.pool(ctype, counter)
  local pool, size = {}, 0
  ---@param n integer
  ---@return any
  local function grow(n)
    if n < 0 or n >= LARGEST_POOL then
      return ctype()
    end
    for i = size, 2 * n do
      pool[i] = ctype()
    end
    size = 2 * n + 1
    return pool[n]
  end
  grow(FIRST_POOL)
  return function()
    local n = context[counter]
    context[counter] = n + 1
    return pool[n] or grow(n)
  end
end

---@param object { _epoch: integer }
function view.check_fresh(object)
  if object._epoch ~= registers.epoch then
    errors.fail(
      "this view was kept past the callback that got it; keep an entity's `id` or a cell's `x` and `y`, "
        .. "and look it up again with world:get or world:cell"
    )
  end
end

return constants(view)
