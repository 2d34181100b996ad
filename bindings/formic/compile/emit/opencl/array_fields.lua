-- How a kernel spells the operations on array fields, and how the record of a birth carries a newborn's arrays.
local Writer = require("formic.compile.emit.writer")
local array_rows = require("formic.compile.emit.array_rows")
local array_types = require("formic.language.array_types")
local fill = require("formic.compile.emit.fill")
local spaces = require("formic.language.spaces")

---@class formic.IRVariable
---@field declaration? string Of one whose type is no machine type, with %s for its name.

-- Of an array that a work-item keeps a copy of.
local MOST_PRIVATE_BYTES = 2048

-- What a birth takes for an array, besides 0: it is in the work-item's own copy, or where a pointer says.
local STAGED, ELSEWHERE = 1, 2

---@param w formic.Writer
---@param instruction formic.Instruction
---@param seen boolean
---@return string code
local function row_of(w, instruction, seen)
  local program, ref = w.program, instruction.field
  if ref.owner == "globals" then
    return program:bind("GLOBAL", ref.number, ref.ctype) .. "[0]"
  end
  local is_next = not seen and program.swapped[ref] and w.callback.layer
  return program:column(ref, is_next and "NEXT" or nil) .. w:fill("[$1]", instruction)
end

---@param ref formic.FieldRef
---@param at { where?: string }
---@param doing string
local function check_private(ref, at, doing)
  if ref.field.stride > MOST_PRIVATE_BYTES then
    local reason = ("%s %s.%s, and a kernel has room for a copy of only %d bytes"):format(
      doing,
      ref.field.owner,
      ref.field.name,
      MOST_PRIVATE_BYTES
    )
    Writer.refuse(at, reason, "make the array shorter, or give the layer another `backend`")
  end
end

---@param w formic.Writer
---@param ref formic.FieldRef Of the young.
---@param way integer
---@return formic.IRVariable
local function source_of(w, ref, way)
  w.sources = w.sources or { {}, {} }
  local declaration = way == STAGED and ref.ctype .. " %s;" or ("global const %s *%%s = 0;"):format(ref.ctype)
  w.sources[way][ref] = w.sources[way][ref] or { type = "i64", declaration = declaration }
  return w.sources[way][ref]
end

local spellings = array_rows.spellings(row_of, function(w, ref)
  return w:variable(source_of(w, ref, STAGED))
end, function(w, ref, value)
  return w.program.stored(ref, w:operand(value))
end)

function spellings.staged_array(w, instruction)
  check_private(instruction.staged, instruction, "it puts together a newborn's")
  w:variable(source_of(w, instruction.staged, STAGED))
  return tostring(STAGED)
end

function spellings.read_array(w, instruction)
  local young, row = instruction.staged, row_of(w, instruction, instruction.op == "look_array")
  w:line("%s = (global const %s *)&%s;", w:variable(source_of(w, young, ELSEWHERE)), young.ctype, row)
  return tostring(ELSEWHERE)
end
spellings.look_array = spellings.read_array

local array_fields = { spellings = spellings }

---@param ref formic.FieldRef A field that an `apply` may write, and so remembers.
---@param apply formic.Callback
function array_fields.check_saved(ref, apply)
  if ref.field.shape then
    check_private(ref, apply, "an action may have to undo its writes to")
  end
end

---A record holds the place, a number for each field, and then the items of each array in order, eight bytes to a
---number. The number of a list is its length.
---@param model formic.Declarations
---@param kind formic.KindDeclaration
---@param before? formic.FieldRef
---@return integer numbers Those of a whole record, or those that come before the items of an array.
function array_fields.payload(model, kind, before)
  local numbers = #spaces.of(model.space).axes + #kind.fields
  for _, ref in ipairs(array_rows.of_kind(model, kind)) do
    if ref == before then
      break
    end
    numbers = numbers + math.ceil(array_types.room(ref.field.shape) * ref.row.bytes / 8)
  end
  return numbers
end

---@param model formic.Declarations
---@param ref formic.FieldRef
---@return table parts For the templates below, in which `i` is the place of an item.
local function parts_of(model, ref)
  local first, each = array_fields.payload(model, assert(ref.kind), ref), 8 / ref.row.bytes
  local columns = ref.field.shape.columns
  return {
    carried = ("((global %s *)&FMN_VALUE(%d + i / %d))[i %% %d]"):format(ref.row.ctype, first, each, each),
    own = ("FMN_VALUE(%d)"):format(#spaces.of(model.space).axes + ref.number),
    room = array_types.room(ref.field.shape),
    place = columns and ("[i / %d][i %% %d]"):format(columns, columns) or "[i]",
  }
end

local CARRY = {
  array = "for (uint i = 0; i < $room; i++) $carried = $row.items$place;",
  list = "$own = $row.count; for (uint i = 0; i < $row.count; i++) $carried = $row.items[($row.head + i) % $room];",
}
local CARRY_NONE = { array = "for (uint i = 0; i < $room; i++) $carried = 0;", list = "$own = 0;" }

local DELIVER = {
  array = "for (uint i = 0; i < $room; i++) $row.items$place = $carried;",
  list = "$row.head = 0; $row.count = $own; for (uint i = 0; i < $row.count; i++) $row.items[i] = $carried;",
}

---@param ref formic.FieldRef
---@return "array"|"list"
local function form_of(ref)
  return ref.field.shape.form == "array" and "array" or "list"
end

---Copies a newborn's arrays into the record that has just been begun.
---@param w formic.Writer
---@param birth formic.Instruction
function array_fields.carry(w, birth)
  for _, ref in ipairs(array_rows.of_kind(w.callback.model, birth.young)) do
    local parts, given = parts_of(w.callback.model, ref), birth[3 + #w.space.axes + ref.number]
    for way, sources in ipairs(given ~= 0 and w.sources or {}) do
      if sources[ref] then
        parts.row = (way == STAGED and "%s" or "(*%s)"):format(w:variable(sources[ref]))
        w:line("if (%s == %d) { %s } else", w:operand(given), way, fill(CARRY[form_of(ref)], parts))
      end
    end
    w:line("{ %s }", fill(CARRY_NONE[form_of(ref)], parts))
  end
end

---@param program formic.KernelProgram
---@param ref formic.FieldRef
---@return string statements That fill the array of the newborn in `slot` from the present record.
function array_fields.deliver(program, ref)
  local parts = parts_of(program.model, ref)
  parts.row = program:column(ref) .. "[slot]"
  return fill(DELIVER[form_of(ref)], parts)
end

return array_fields
