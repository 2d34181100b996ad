-- Names each field of a model by one table, which instructions and effects refer to.
local C = require("formic.base.ffi")
local spaces = require("formic.language.spaces")
local types = require("formic.language.types")

---@class formic.FieldRef
---@field field formic.Field
---@field row formic.TypeRow
---@field ctype string Of what one row of its column holds: see emit/array_rows.lua for an array's.
---@field number integer Its column.
---@field owner string|integer "cell", "globals", "args", or a kind's number.
---@field kind? formic.KindDeclaration
---@field action? formic.ActionDeclaration
---@field axis? string It is a coordinate, to be summed.

---The compiler takes a link kind for a kind, and tells it by these.
---@class formic.KindDeclaration
---@field from? formic.KindDeclaration
---@field to? formic.KindDeclaration

---Has fields if it is an entity, a link, a cell, the globals or an action's arguments.
---@alias formic.FieldOwner { sort: string, kind?: formic.KindDeclaration, action?: formic.ActionDeclaration }

local fields = {}

---@type table<formic.Field[], table> The references in order, and by name.
local made = setmetatable({}, { __mode = "k" })

local NONE = {}

local COLUMNS = { x = C.FMI_X_COLUMN, y = C.FMI_Y_COLUMN, z = C.FMI_Z_COLUMN }

---@param kind formic.KindDeclaration|formic.LinkDeclaration
---@return formic.FieldOwner
function fields.owner(kind)
  return { sort = kind.from and "link" or "entity", kind = kind }
end

---@param model formic.Declarations
---@return formic.KindDeclaration[] kinds Those of entities and then those of links, as the core numbers them.
function fields.kinds(model)
  return table.move(model.links, 1, #model.links, #model.kinds + 1, { unpack(model.kinds) })
end

---@param model formic.Declarations
---@param owner formic.FieldOwner
---@return formic.FieldRef[]
function fields.all(model, owner)
  local declared = (owner.kind or owner.action or NONE).fields
    or owner.sort == "cell" and model.space.fields
    or owner.sort == "globals" and model.globals
    or NONE
  if not made[declared] then
    made[declared] = { named = {}, axes = {} }
    for i, field in ipairs(declared) do
      local ref = { field = field, row = types.named[field.type], number = i - 1, kind = owner.kind }
      ref.owner, ref.action = owner.kind and owner.kind.number or owner.sort, owner.action
      ref.ctype = field.shape and ("fmn_row_%s_%d"):format(ref.owner, ref.number) or ref.row.ctype
      made[declared][i], made[declared].named[field.name] = ref, ref
    end
  end
  return made[declared]
end

---@param model formic.Declarations
---@param owner formic.FieldOwner
---@param name any
---@return formic.FieldRef?
function fields.find(model, owner, name)
  local all = fields.all(model, owner) --[[@as table]]
  return all.named[name]
end

---@param model formic.Declarations
---@param kind formic.KindDeclaration
---@return table<string, formic.FieldRef> axes Their columns follow the kind's own: see fmi_kind.
function fields.axes(model, kind)
  local all = fields.all(model, { sort = "entity", kind = kind }) --[[@as table]]
  for _, name in ipairs(spaces.of(model.space).axes) do
    local field = { name = name, owner = kind.name, type = kind.continuous and "f64" or "i32" }
    all.axes[name] = all.axes[name]
      or {
        field = field,
        row = types.named[field.type],
        ctype = types.named[field.type].ctype,
        number = #all + COLUMNS[name],
        owner = kind.number,
        kind = kind,
        axis = name,
      }
  end
  return all.axes
end

return fields
