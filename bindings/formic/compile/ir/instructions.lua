-- The intermediate form: typed instructions in nested blocks. ir/operations.lua says what each one means.
--
-- An instruction stands for its own result, which never changes and is in sight from there to the end of its block.
-- Whatever must change, or outlive a block, is in a variable. Jumps go forwards and outwards only.

---A constant is written as itself, and a string is a span. A whole number may stand wherever an f64 is taken.
---@alias formic.Operand formic.Instruction|number|boolean|string

---@alias formic.MachineType "bool"|"u8"|"i16"|"i32"|"i64"|"f64"|"bits"|"span"|"text"|"record"|"sorter"

---Its operands are its items. The attributes that its operation names are members too.
---@class formic.Instruction
---@field op string
---@field type? formic.MachineType Of its result.
---@field low? number Bounds on a result that is certain to be finite. They hold only where Lua would have reached it.
---@field high? number
---@field where? string The file and line that it comes from.
---@field from? formic.CallSite
---@field predicate? formic.Instruction It does nothing unless this holds: see `maskable` in ir/operations.lua.
---@field blocks? formic.Block[]
---@field results? formic.Instruction[] Its further results, or what a loop yields. Their `op` is "result".
---@field [integer] formic.Operand
---@field [string] any

---@alias formic.Block formic.Instruction[]

---A call of a helper that was expanded in place, and the calls that led to it.
---@class formic.CallSite
---@field where string
---@field from? formic.CallSite

---It starts as 0.
---@class formic.IRVariable
---@field type formic.MachineType
---@field name? string Of the Lua local.
---@field size? integer It is an array.
---@field long? boolean The array is better kept off the stack.
---@field where? string The line to blame for its size.

---A constant array.
---@class formic.Data
---@field type formic.MachineType
---@field [integer] number|string

---@class formic.Function
---@field name string
---@field parameters formic.Instruction[]
---@field results formic.Instruction[] Only their types count.
---@field body formic.Block
---@field recursive? boolean

---A callback of a model, with the helpers that it calls.
---@class formic.Callback
---@field name string Unique in its model, and fit for C.
---@field model formic.Declarations
---@field mode formic.Mode
---@field where string
---@field layer? formic.LayerDeclaration
---@field action? formic.ActionDeclaration
---@field kind? formic.KindDeclaration Of the entities driven, unless by a rota; or of the action's source.
---@field inputs table<string, formic.Instruction> In sight everywhere: `self`; `cell` and each axis; `source`,
---`target`. A rota has `member`, the place from 0 of the kind whose turn it is, and `self1` and so on for its kinds.
---@field handlers? formic.Callback[] Of the layer of events, which is the `whole` of each: see compile/handlers.lua.
---@field body formic.Block
---@field functions formic.Function[] Each comes before those that call it, unless it is recursive.
---@field may_bail_out? boolean It can fail where Lua would not, so whenever it fails, LuaJIT is to do its work again.
---@field [string] any What passes have decided.

local ir = {}

ir.EXACT = 2 ^ 53

---@type table<string, number[]> The whole types, with their ranges.
ir.WHOLE = { bool = { 0, 1 }, u8 = { 0, 255 }, i16 = { -2 ^ 15, 2 ^ 15 - 1 }, i32 = { -2 ^ 31, 2 ^ 31 - 1 } }
ir.WHOLE.i64 = { -2 ^ 63, 2 ^ 63 }

---The narrowest type for a range: narrow types let a C compiler put more cells in a vector.
---@param low number
---@param high number
---@return formic.MachineType
function ir.whole_type(low, high)
  return low >= 0 and high < 2 ^ 8 and "u8"
    or low >= -2 ^ 15 and high < 2 ^ 15 and "i16"
    or low >= -2 ^ 31 and high < 2 ^ 31 and "i32"
    or "i64"
end

---@param operand formic.Operand
---@return formic.MachineType
function ir.type_of(operand)
  local sort = type(operand)
  if sort == "number" then
    local whole = operand % 1 == 0 and math.abs(operand) <= ir.EXACT and 1 / operand ~= -math.huge
    return whole and ir.whole_type(operand, operand) or "f64"
  end
  return sort == "table" and operand.type or sort == "string" and "span" or "bool"
end

---@param operand formic.Operand
---@return boolean
function ir.is_whole(operand)
  return ir.WHOLE[ir.type_of(operand)] ~= nil
end

---@param operand formic.Operand
---@return number? low, number? high
function ir.range(operand)
  if type(operand) == "number" then
    local finite = math.abs(operand) < math.huge and operand or nil
    return finite, finite
  elseif type(operand) == "table" and operand.low then
    return operand.low, operand.high
  end
  local range = ir.WHOLE[ir.type_of(operand)]
  return range and range[1], range and range[2]
end

---@param operand formic.Operand
---@param low number
---@param high number
---@return boolean
function ir.within(operand, low, high)
  local least, most = ir.range(operand)
  return least ~= nil and least >= low and most <= high
end

---@param a? formic.MachineType
---@param b formic.MachineType
---@return formic.MachineType type One that holds both.
function ir.wider(a, b)
  if not a or a == b then
    return b
  end
  return ir.WHOLE[a] and ir.WHOLE[b] and (ir.WHOLE[a][2] > ir.WHOLE[b][2] and a or b) or "f64"
end

---@param type formic.MachineType
---@param low? number
---@param high? number
---@return formic.Instruction result A parameter, an input, or one of an instruction's `results`.
function ir.result(type, low, high)
  return { op = "result", type = type, low = low, high = high }
end

---Visits each instruction, before those within it.
---@param block formic.Block
---@param visit fun(instruction: formic.Instruction)
function ir.walk(block, visit)
  for place = 1, #block do
    local instruction = block[place]
    visit(instruction)
    if instruction.blocks then
      for _, inner in ipairs(instruction.blocks) do
        ir.walk(inner, visit)
      end
    end
  end
end

---@param callback formic.Callback
---@return { input: formic.Instruction, kind: formic.KindDeclaration }[] selves The slots of those whose turn it may be.
---Each is also under its input.
function ir.selves(callback)
  local selves = {}
  for i, kind in ipairs(callback.layer and callback.layer.kinds or {}) do
    selves[i] = { input = callback.inputs.self or callback.inputs["self" .. i], kind = kind }
    selves[selves[i].input] = selves[i]
  end
  return selves
end

---@param callback formic.Callback
---@return formic.Block[] bodies Those of its functions, then its own.
function ir.bodies(callback)
  local bodies = {}
  for i, func in ipairs(callback.functions) do
    bodies[i] = func.body
  end
  bodies[#bodies + 1] = callback.body
  return bodies
end

---@param callback formic.Callback
---@param visit fun(instruction: formic.Instruction)
function ir.walk_all(callback, visit)
  for _, body in ipairs(ir.bodies(callback)) do
    ir.walk(body, visit)
  end
end

return ir
