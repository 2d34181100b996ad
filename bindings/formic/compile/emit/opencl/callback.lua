-- Writes one callback as OpenCL C. It reaches the world through the verbs in kernels/ and the arrays of `turn`.
local Writer = require("formic.compile.emit.writer")
local fill = require("formic.compile.emit.fill")

local MOST_ITEMS = 256

---@class formic.Writer
---@field program formic.KernelProgram
---@field walk? { name: string, kind: formic.KindDeclaration } Of the innermost loop over neighbours.

---@type formic.Target
local TARGET = {
  spellings = {},
  attributes = {},
  ctypes = { span = "int32_t" },
  context = "fmn_turn *turn",
  passed = "turn",
  maths = "fmi_",
  lacks = "on a device",
}
for _, part in ipairs({
  require("formic.compile.emit.opencl.actions"),
  require("formic.compile.emit.opencl.array_fields").spellings,
  require("formic.compile.emit.opencl.links"),
  require("formic.compile.emit.opencl.queries"),
  require("formic.compile.emit.opencl.world"),
}) do
  for op, spelling in pairs(part) do
    TARGET.spellings[op] = spelling
  end
end

local attributes = TARGET.attributes

function attributes.ids(w, instruction)
  return w.program:built_in(instruction.kind, "id")
end

function attributes.flags(w, instruction)
  return w.program:built_in(instruction.kind, "flags")
end

function attributes.census(_, instruction)
  return ("turn->frame.kinds[%d]"):format(instruction.kind.number)
end

---What a turn ends with when a verb has said why it cannot go on.
function attributes.failed(w, instruction)
  return ("fmn_fail_at(turn, %d)"):format(w.program:site(instruction))
end

function attributes.called()
  return "-1"
end

function TARGET.literal(w, text)
  return tostring(w.program:text(text))
end

function TARGET.declare(w, variable)
  if (variable.size or 0) > MOST_ITEMS then
    local reason = ("a list may pass %d items, which is all that a kernel has room for"):format(MOST_ITEMS)
    w.refuse(variable, reason, "keep a running sum or best in place of the list")
  end
  return variable.declaration and variable.declaration:format(w:name(variable))
end

local SOURCE = [[
$definitions
$functions
FMN_INLINE int $name(fmn_turn *turn, $inputs) {
$body
  return 1;
}
]]

local INPUTS = {
  parallel = "const int self",
  cell = "const int cell, const int x, const int y, const int z, const uint8_t interior",
  apply = "const int source, const int target, const int x, const int y, const int z",
}

---@param callback formic.Callback
---@param program formic.KernelProgram It gains what the code needs.
---@return string source A function of the callback's name, which gives 0 if it declines and -1 if it fails.
return function(callback, program)
  local w = Writer.new(TARGET, callback)
  w.program, w.placed = program, {}
  local parts = { name = callback.name, inputs = INPUTS[callback.mode], functions = w:functions() }
  parts.body = w:body(callback.body)
  parts.definitions, program.uses_maths = table.concat(w.definitions, "\n"), program.uses_maths or w.uses_maths
  return fill(SOURCE, parts)
end
