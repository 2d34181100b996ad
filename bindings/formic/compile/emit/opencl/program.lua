-- What the kernels of one layer need from the host, gathered while the layer and its actions are written.
local Arrays = require("formic.compile.emit.opencl.arrays")
local C = require("formic.base.ffi")
local ir = require("formic.compile.ir.instructions")
local spaces = require("formic.language.spaces")

---An fmi_site.
---@class formic.KernelSite
---@field where string
---@field message string
---@field shown? { after?: string, is_text?: boolean }[]
---@field from? integer

---@class formic.KernelProgram
---@field model formic.Declarations
---@field kind? formic.KindDeclaration That the layer drives.
---@field axes string[]
---@field arrays formic.Arrays
---@field bindings { role: string, number: integer, ctype: string, name: string }[]
---@field scalars { reading: string, number: integer, value: number }[]
---@field sites formic.KernelSite[]
---@field emissions formic.Emission[]
---@field emitted table<formic.Instruction, formic.Emission[]> What each may emit one of.
---@field swapped table<formic.FieldRef, boolean> The fields that a turn writes while others look at them.
---@field nearby { array: string, size: integer }[] What a driver reads of the cells, in numbers to a cell.
---@field constants string The bytes of the constant arrays that go in a buffer.
---@field inline_bytes integer Of those that are in the source.
---@field known table<string, integer>
---@field own_zs? string The array of the z of the kind that it drives.
---@field guesses? boolean
---@field uses_maths? boolean
---@field gives_reasons? boolean An action's `apply` says why someone dies.
local Program = {}
Program.__index = Program

---@param callback formic.Callback The layer.
---@return formic.KernelProgram
function Program.new(callback)
  local program = { model = callback.model, kind = callback.kind, arrays = Arrays.new(callback.model), known = {} }
  program.bindings, program.scalars, program.sites, program.emissions, program.emitted = {}, {}, {}, {}, {}
  program.swapped, program.nearby, program.constants, program.inline_bytes = {}, {}, "", 0
  program.axes = spaces.of(callback.model.space).axes
  setmetatable(program, Program):site({ where = callback.where })
  program.arrays:note(C.FMI_READS, program.arrays.rock)
  return program
end

---Adds an item to one of the lists, unless one with its key is there.
---@param list string
---@param key string
---@param item table
---@return integer place From 0.
function Program:add(list, key, item)
  key = list .. " " .. key
  if not self.known[key] then
    self.known[key] = #self[list]
    table.insert(self[list], item)
  end
  return self.known[key]
end

---@param at formic.Instruction|formic.CallSite Its operands after the first go between the parts.
---@param parts? string[] Of a message.
---@return integer site
function Program:site(at, parts)
  parts = parts or { "" }
  local site = { where = at.where, message = parts[1], shown = { {}, {}, {} }, from = at.from and self:site(at.from) }
  local key = ("%s %d %q"):format(site.where, site.from or 0, site.message)
  for i = 2, #parts do
    site.shown[i - 1] = { after = parts[i], is_text = at[i] ~= nil and ir.type_of(at[i]) == "span" }
    key = ("%s %s %q"):format(key, site.shown[i - 1].is_text, parts[i])
  end
  return self:add("sites", key, site)
end

---@param text string
---@return integer site Never 0. In a kernel, a string is this number.
function Program:text(text)
  return self:site({ where = "" }, { text })
end

---@param role string The end of an fmi_role's name.
---@param number integer
---@param ctype string
---@return string code A pointer.
function Program:bind(role, number, ctype)
  local name = role:lower() .. number
  self:add("bindings", name, { role = "FMI_BIND_" .. role, number = number, ctype = ctype, name = name })
  return "turn->" .. name
end

---@param role string
---@param number integer
---@return boolean
function Program:binds(role, number)
  return self.known["bindings " .. role:lower() .. number] ~= nil
end

---@param ref formic.FieldRef
---@param role? "NEXT"|"BINNED" Of a copy of its array.
---@return string code
function Program:column(ref, role)
  local number = assert(self.arrays:of_field(ref))
  self.arrays:note(C.FMI_READS, number)
  return self:bind(role or "ARRAY", number, ref.ctype)
end

---@param kind formic.KindDeclaration
---@param name string "id", "flags" or an axis.
---@return string code
function Program:built_in(kind, name)
  local number = self.arrays:built_in(kind, name)
  local ctype = name == "id" and "long" or name == "flags" and "uchar" or kind.continuous and "double" or "int"
  self.arrays:note(C.FMI_READS, number)
  return self:bind("ARRAY", number, ctype)
end

---@param kind formic.KindDeclaration
---@return string code An fmn_points.
function Program:points(kind)
  local arrays = { 0, 0, 0 } ---@type any[]
  for i, axis in ipairs(self.axes) do
    arrays[i] = self:built_in(kind, axis)
  end
  return ("fmn_points_of(%s, %s)"):format(table.concat(arrays, ", "), kind.continuous)
end

---@param kind formic.KindDeclaration
function Program:note_position(kind)
  self.arrays:note_parts({ position = { [kind] = true } }, C.FMI_READS)
end

---@param reading "GLOBAL"|"SUM"|"COUNT"|"TOTAL_X"|"TOTAL_Y"|"TOTAL_Z"
---@param number integer
---@param value? number
---@return string code
function Program:scalar(reading, number, value)
  local scalar = { reading = "FMI_OF_" .. reading, number = number, value = value or 0 }
  local place = self:add("scalars", ("%s %d %a"):format(reading, number, scalar.value), scalar)
  return ("turn->frame.scalars[%d]"):format(place)
end

---@param ref formic.FieldRef
---@param value string It fits.
---@return string code
function Program.stored(ref, value)
  return (ref.field.type == "f32" and "fmn_as_f32(%s)" or "%s"):format(value)
end

return Program
