-- The row of an array field as a struct, which C and OpenCL C spell alike. Its bytes are those of src/base/arrays.h.
local fields = require("formic.compile.fields")

local array_rows = {}

---@param model formic.Declarations
---@param owner formic.FieldOwner
---@return formic.FieldRef[]
local function arrays_of(model, owner)
  local refs = {}
  for _, ref in ipairs(fields.all(model, owner)) do
    refs[#refs + 1] = ref.field.shape and ref or nil
  end
  return refs
end

---@param model formic.Declarations
---@param kind formic.KindDeclaration
---@return formic.FieldRef[] refs Its fields that are arrays.
function array_rows.of_kind(model, kind)
  return arrays_of(model, fields.owner(kind))
end

---@param model formic.Declarations
---@return string source That declares the `ctype` of each array field.
function array_rows.types(model)
  local groups, lines = { arrays_of(model, { sort = "cell" }), arrays_of(model, { sort = "globals" }) }, {}
  for _, kind in ipairs(fields.kinds(model)) do
    groups[#groups + 1] = array_rows.of_kind(model, kind)
  end
  for _, refs in ipairs(groups) do
    for _, ref in ipairs(refs) do
      local shape = assert(ref.field.shape)
      local header = shape.form == "array" and "" or "uint32_t count, head; "
      local sizes = (shape.columns and "[%d][%d]" or "[%d]"):format(shape.length, shape.columns)
      lines[#lines + 1] = ("typedef struct { %s%s items%s; } %s;"):format(header, ref.row.ctype, sizes, ref.ctype)
    end
  end
  return table.concat(lines, "\n")
end

---@param w formic.Writer
---@param ref formic.FieldRef
---@param outer formic.Operand These two name an item, as in ir/operations.lua.
---@param index formic.Operand
---@return string member
function array_rows.item(w, ref, outer, index)
  local shape, place = assert(ref.field.shape), w:operand(index) .. " - 1"
  if shape.columns then
    return ("items[%s - 1][%s]"):format(w:operand(outer), place)
  elseif outer == 0 then
    return ("items[%s]"):format(place)
  end
  local sum = ("(uint32_t)(%s + %s)"):format(w:operand(outer), place)
  local template = math.frexp(shape.length) == 0.5 and "items[S & (N - 1)]" or "items[S < N ? S : S - N]"
  return (template:gsub("[SN]", { S = sum, N = ("%d"):format(shape.length) }))
end

---@param row_of fun(w: formic.Writer, access: formic.Instruction, seen: boolean): string The struct that it names.
---@param staged_of fun(w: formic.Writer, ref: formic.FieldRef): string That in which a newborn's is put together.
---@param stored fun(w: formic.Writer, ref: formic.FieldRef, value: formic.Operand): string
---@return table<string, formic.Spelling> spellings Of the operations on a part of a row.
function array_rows.spellings(row_of, staged_of, stored)
  local spellings = {}
  for access, seen in pairs({ read = false, look = true }) do
    spellings[access .. "_item"] = function(w, load)
      return row_of(w, load, seen) .. "." .. array_rows.item(w, load.field, load[2], load[3])
    end
    for _, member in ipairs({ "count", "head" }) do
      spellings[access .. "_" .. member] = function(w, load)
        return row_of(w, load, seen) .. "." .. member
      end
    end
  end
  for _, member in ipairs({ "count", "head" }) do
    spellings["write_" .. member] = function(w, write)
      return ("%s.%s = %s"):format(row_of(w, write, false), member, w:operand(write[2]))
    end
  end
  function spellings.write_item(w, write)
    local item = array_rows.item(w, write.field, write[2], write[3])
    return ("%s.%s = %s"):format(row_of(w, write, false), item, stored(w, write.field, write[4]))
  end
  function spellings.stage_item(w, write)
    local item = array_rows.item(w, write.staged, write[1], write[2])
    return ("%s.%s = %s"):format(staged_of(w, write.staged), item, stored(w, write.staged, write[3]))
  end
  function spellings.stage_count(w, write)
    local row = staged_of(w, write.staged)
    return ("%s.head = 0, %s.count = %s"):format(row, row, w:operand(write[1]))
  end
  return spellings
end

return array_rows
