-- The views of one kind of entity or link, or of the cells, with one kind of access.
-- Compiled anew for each: see base/fresh.lua.
local C = require("formic.base.ffi")
local callers = require("formic.language.callers")
local constants = require("formic.base.constants")
local errors = require("formic.language.errors")
local ffi = require("ffi")
local fresh = require("formic.base.fresh")
local is = require("formic.language.handles").is
local links = require("formic.language.links")
local methods = require("formic.runtime.methods")
local session = require("formic.language.session")
local view = require("formic.runtime.view")

local is_free, istype, rawequal = callers.is_free, ffi.istype, rawequal
local context, registers, index = session.context, session.registers, session.space.index

local HIDDEN = require("formic.language.parameters").field.says.hidden

local row_views = {}

---@class formic.RowClass: formic.ViewClass
---@field number integer That of the kind, or `FM_NONE` for the cells.
---@field columns formic.Columns
---@field row "_slot"|"_cell" The member of a view that holds its row.
---@field refuse_write fun(name: string) Fails, for a view of another, without full access.

---@param View ffi.ctype*
---@param access formic.Access
---@param class formic.RowClass Its `on` has only what is particular to it.
local function define(View, access, class)
  local on, member, full, other = class.on, class.row, access == "full", access == "other"
  local seen = full and "_full" or "_other" -- the views it gets of what it finds

  ---@param object any
  ---@return integer row
  local function at(object)
    if full then
      view.check_fresh(object)
    end
    return object[member]
  end

  ---A turn with full access may have found its own entity.
  ---@param object any
  ---@param field formic.Field
  local function check_memory(object, field)
    if not (is_free(context) and object._slot == context.source and context.kind == on.pointer) then
      errors.fail(HIDDEN, field.owner, field.name)
    end
  end

  ---@param name string That of the field.
  local function before_write(name)
    if other and not is_free(context) then
      class.refuse_write(name)
    elseif full then
      if context.mode ~= C.FMI_FULL then
        callers.forbid("writing a field")
      end
      registers.changed = 1
    end
  end

  ---@type table<string, fun(row: integer): any> The views of an array field are made when it is first read.
  local arrays = constants({}, function(name)
    return fresh("formic.runtime.array_view")(class.columns.named[name], access, before_write)
  end)

  class.readers, class.writers, class.members._at = {}, {}, at
  for _, column in ipairs(class.columns.list) do
    local name, get, set, hidden = column.field.name, other and column.seen or column.get, column.set, column.memory
    local is_array = column.field.shape ~= nil
    class.readers[name] = function(object)
      if other and hidden then
        check_memory(object, column.field)
      end
      return ((is_array and arrays[name] or get)(at(object)))
    end
    local function writable(object)
      before_write(name)
      if other and hidden then
        check_memory(object, column.field)
      end
      return (at(object))
    end
    class.writers[name] = is_array
        and function(object, ...) -- see array_column.lua
          set(writable(object), (...))
        end
      or function(object, value)
        set(writable(object), value)
      end
  end
  function class.show(object)
    return C.fmi_show_subject(session.world, { class.number, at(object) }, other)
  end

  on.access = access
  on.subject = class.role ~= "cell" and at or function(cell)
    at(cell)
    return cell
  end
  function on.is(object)
    return (istype(View, object))
  end
  function on.views(owner)
    return owner[seen]
  end
  class.on = methods.receiver(on)
  view.define(View, class)
end

---@param View ffi.ctype* That of some entities or links.
---@param access formic.Access
---@return fun(slot: integer): any make
local function maker(View, access)
  local take, full = access == "other" and view.pool(View, "views"), access == "full"
  return function(slot)
    if not take then
      return full and View(slot, registers.epoch) or View(slot)
    end
    local object = take()
    object._slot = slot
    return object
  end
end

---@param access formic.Access
---@return ffi.ctype* View A new type, for some entities or links.
local function slot_view(access)
  return ffi.typeof(access == "full" and "struct { int32_t _slot, _epoch; }" or "struct { int32_t _slot; }")
end

---@param a any
---@param b any
---@return boolean
local function same_entity(a, b)
  if type(a) == "number" or type(b) == "number" then -- an `id` field, which was perhaps written as this entity
    return (type(a) == "number" and a or a.id) == (type(b) == "number" and b or b.id)
  end
  return is(a, "entity") and is(b, "entity") and rawequal(a._kind, b._kind) and a._at(a) == b._at(b)
end

---@param declaration formic.KindDeclaration
---@param access formic.Access
---@return fun(slot: integer): any make
function row_views.entity(declaration, access)
  local kind, pointer = declaration.handle, declaration.handle._pointer
  local coordinates = declaration.continuous and "double *" or "int32_t *"
  local View = slot_view(access)
  define(View, access, {
    role = "entity",
    number = declaration.number,
    fields = declaration.fields,
    columns = kind._columns,
    row = "_slot",
    methods = declaration.methods,
    members = { _kind = kind, _access = access, _method_ends = declaration.method_ends },
    meta = { __eq = same_entity },
    on = {
      label = kind._columns.owner,
      kind = kind,
      pointer = pointer,
      continuous = declaration.continuous,
      xs = ffi.cast(coordinates, pointer.x),
      ys = ffi.cast(coordinates, pointer.y),
      zs = pointer.z ~= nil and ffi.cast(coordinates, pointer.z),
      ids = pointer.id,
      flags = pointer.flags,
    } --[[@as any]],
    refuse_write = function(name)
      errors.fail(callers.UNWRITABLE, name)
    end,
  })
  return maker(View, access)
end

---@param a any
---@param b any
---@return boolean
local function same_link(a, b)
  return is(a, "link") and is(b, "link") and rawequal(a._kind, b._kind) and a._at(a) == b._at(b)
end

---@param declaration formic.LinkDeclaration
---@param access formic.Access
---@return fun(row: integer): any make
---@return (fun(row: integer): any)? pooled Of `own` views that are good for one turn, for an `apply`.
function row_views.link(declaration, access)
  local kind, pointer, View = declaration.handle, declaration.handle._pointer, slot_view(access)
  define(View, access, {
    role = "link",
    number = declaration.number,
    fields = declaration.fields,
    columns = kind._columns,
    row = "_slot",
    members = { _kind = kind },
    meta = { __eq = same_link },
    on = {
      label = kind._columns.owner,
      pointer = pointer,
      ids = pointer.id,
      from = declaration.from.handle,
      to = declaration.to.handle,
      ends = constants({ from = ffi.cast("int32_t *", pointer.x), to = ffi.cast("int32_t *", pointer.y) }),
    } --[[@as any]],
    refuse_write = function(name)
      errors.fail(links.says.unwritable, name)
    end,
  })
  return maker(View, access), access == "own" and maker(View, "other") or nil
end

---@param a any
---@param b any
---@return boolean
local function same_cell(a, b)
  return is(a, "cell") and is(b, "cell") and a._at(a) == b._at(b)
end

---@param access formic.Access
---@return fun(x: integer, y: integer, z?: integer): any make
function row_views.cell(access)
  local deep, rock = session.space.depth, session.world.rock
  local View = ffi.typeof(("struct { int32_t _cell, _x, _y, _epoch%s; }"):format(deep and ", _z" or ""))
  define(View, access, {
    role = "cell",
    number = C.FM_NONE,
    fields = session.model.space.fields,
    columns = session.cells.columns,
    row = "_cell",
    members = {},
    meta = { __eq = same_cell },
    on = { label = "a cell", kind = false, rock = rock ~= nil and rock } --[[@as any]],
    refuse_write = function(name)
      if context.mode == C.FMI_CELL_RULE then
        callers.forbid(("writing `%s` of another cell"):format(name))
      end
      callers.forbid(("writing `%s` of a cell"):format(name), "use an action (world:set, world:add, model:action)")
    end,
  })
  local take = access == "other" and view.pool(View, "views")
  return function(x, y, z)
    if not take then
      return deep and View(index(x, y, z), x, y, registers.epoch, z) or View(index(x, y), x, y, registers.epoch)
    end
    local cell = take()
    cell._cell, cell._x, cell._y = index(x, y, z), x, y
    if deep then
      cell._z = z
    end
    return cell
  end
end

return row_views
