-- Writes the intermediate form in the subset that C and OpenCL C share. A target spells what touches the world.
local ir = require("formic.compile.ir.instructions")
local operations = require("formic.compile.ir.operations")
local scalars = require("formic.compile.emit.scalars")
local spaces = require("formic.language.spaces")

-- Compilers limit the depth of braces, so branches below this depth are written with `goto`.
local DEEPEST = 48

---Gives the code of an instruction's result, or a statement if it has none; or writes its own lines and gives nil.
---In a template, $1 is the first operand, $r1 the same as a double, and $name what `attributes` makes of that.
---$a1 is the point that begins there, as an argument for each axis, and $p1 the same with 0 for a z that the space
---lacks. $ra1 and $rp1 are those as doubles.
---@alias formic.Spelling string|fun(w: formic.Writer, instruction: formic.Instruction): string?

---@class formic.Target
---@field spellings table<string, formic.Spelling>
---@field attributes table<string, fun(w: formic.Writer, instruction: formic.Instruction): string>
---@field ctypes? table<formic.MachineType, string> Those that are its own.
---@field context string The parameters that every function has first, as they are declared,
---@field passed string and as they are passed on.
---@field declare? fun(w: formic.Writer, variable: formic.IRVariable): string? Declares one in a way of its own.
---@field literal? fun(w: formic.Writer, text: string): string Spells a constant string in a way of its own.
---@field maths string What the names of the portable maths functions begin with.
---@field lacks string Where an operation that it cannot spell has no compiled form, such as "on a device".

---@class formic.Writer
---@field target formic.Target
---@field callback formic.Callback
---@field space formic.Space
---@field lines string[]
---@field definitions string[] What must come before the callback's code.
---@field func? formic.Function The one being written.
---@field exit? string The format of a statement that ends the turn with a status, if that is no plain `return`.
---@field [string] any What the target notes on the way.
local Writer = {}
Writer.__index = Writer

local CTYPES = { bool = "uint8_t", u8 = "uint8_t", i16 = "int16_t", i32 = "int32_t", i64 = "int64_t", f64 = "double" }
CTYPES.bits = "uint64_t"

---@param target formic.Target
---@param callback formic.Callback
---@return formic.Writer
function Writer.new(target, callback)
  local w = { target = target, callback = callback, lines = {}, definitions = {}, names = {}, count = 0, depth = 0 }
  w.space = spaces.of(callback.model.space)
  for name, input in pairs(callback.inputs) do
    w.names[input] = name
  end
  return setmetatable(w, Writer)
end

---@param number number
---@return string
function Writer.real_literal(number)
  if number ~= number then
    return "FMN_NAN"
  elseif math.abs(number) == math.huge then
    return number > 0 and "FMN_INFINITY" or "(-FMN_INFINITY)"
  end
  local literal = (number % 1 == 0 and math.abs(number) < 1e15 and "%.1f" or "%a"):format(number)
  return 1 / number < 0 and "(" .. literal .. ")" or literal
end

---Every byte that is not a letter or digit is escaped, so no text from a model can end the literal.
---@param text string
---@return string literal
function Writer.quote(text)
  return '"' .. text:gsub("[^%w ]", function(character)
    return ("\\%03o"):format(character:byte())
  end) .. '"'
end

---@param instruction { where?: string }
---@param reason string
---@param advice string
---@return any
function Writer.refuse(instruction, reason, advice)
  error({ where = instruction.where, reason = reason, advice = advice })
end

---@param type formic.MachineType
---@return string
function Writer:ctype(type)
  return CTYPES[type] or (self.target.ctypes or {})[type]
end

---@param thing? table An instruction, a variable or a label. Without one, the name is new.
---@param prefix? string
---@return string
function Writer:name(thing, prefix)
  thing = thing or {}
  if not self.names[thing] then
    self.count = self.count + 1
    self.names[thing] = (prefix or "t") .. self.count
  end
  return self.names[thing]
end

---@param operand formic.Operand
---@return string
function Writer:operand(operand)
  local sort = type(operand)
  if sort == "table" then
    return self.names[operand]
  elseif sort == "number" then
    return not ir.is_whole(operand) and Writer.real_literal(operand)
      or (operand < 0 and "(%.0f)" or "%.0f"):format(operand)
  elseif sort == "string" and self.target.literal then
    return self.target.literal(self, operand --[[@as string]])
  end
  return sort == "string" and ("FMN_LITERAL(%s)"):format(Writer.quote(operand --[[@as string]]))
    or operand and "1"
    or "0"
end

---@param operand formic.Operand
---@return string
function Writer:real(operand)
  if type(operand) == "number" then
    return Writer.real_literal(operand)
  end
  return (ir.is_whole(operand) and "(double)" or "") .. self:operand(operand)
end

---@param instruction formic.Instruction
---@param first integer
---@param form string As a template has it.
---@return string arguments
function Writer:point(instruction, first, form)
  local parts, real = form:find("p") and { "0", "0", "0" } or {}, form:find("r")
  for i = 1, #self.space.axes do
    parts[i] = (real and self.real or self.operand)(self, instruction[first + i - 1])
  end
  return table.concat(parts, ", ")
end

---@param template string
---@param instruction formic.Instruction
---@return string
function Writer:fill(template, instruction)
  return (
    template:gsub("%$([%a_]*)(%d?)", function(word, digit)
      if digit ~= "" and word:find("[ap]") then
        return self:point(instruction, tonumber(digit) --[[@as integer]], word)
      elseif digit ~= "" then
        local operand = instruction[tonumber(digit)]
        return word == "r" and self:real(operand) or self:operand(operand)
      end
      local attribute = self.target.attributes[word]
      return attribute and attribute(self, instruction) or tostring(instruction[word] or false)
    end)
  )
end

---@param format string
---@param ... any
function Writer:line(format, ...)
  self.lines[#self.lines + 1] = format:format(...)
end

---Gives a result its value, unless the instruction lacks that result.
---@param result? formic.Instruction
---@param code string
---@return string name
function Writer:define(result, code)
  if result then
    self:line("const %s %s = %s;", self:ctype(result.type), self:name(result), code)
  end
  return self.names[result]
end

---@param type formic.MachineType
---@param code string
---@return string name
function Writer:temporary(type, code)
  return self:define({ op = "result", type = type }, code)
end

---@param condition string
---@param status string What the turn ends with: less than 0 for an error.
function Writer:leave_if(condition, status)
  local exit = (self.exit or "return %s;"):format(status)
  self:line(condition == "1" and "%.0s%s" or "if (FMN_UNLIKELY(%s)) %s", condition, exit)
end

---@param variable formic.IRVariable
---@return string
function Writer:variable(variable)
  if not self.names[variable] then
    table.insert(self.variables, variable)
  end
  return self:name(variable, "v")
end

---@param data formic.Data
---@return string name
function Writer:data(data)
  if not self.names[data] then
    local items = {}
    for i, item in ipairs(data) do
      items[i] = type(item) == "string" and ("{%s, %d}"):format(Writer.quote(item), #item) or self:operand(item)
    end
    local text = ("%s %%s[] = {%s};"):format(self:ctype(data.type), table.concat(items, ","))
    if not self.definitions[text] then
      self.definitions[text] = self:name(nil, self.callback.name .. "_data")
      table.insert(self.definitions, "FMN_CONSTANT " .. text:format(self.definitions[text]))
    end
    self.names[data] = self.definitions[text]
  end
  return self.names[data]
end

---@param header string Of a loop or a branch.
---@param block formic.Block
---@param opening? fun() Writes its first lines.
function Writer:braces(header, block, opening)
  self:line("%s {", header)
  self.depth = self.depth + 1
  if opening then
    opening()
  end
  self:block(block)
  self.depth = self.depth - 1
  self:line("}")
end

---@type table<string, formic.Spelling>
local CONTROL = {}

CONTROL["if"] = function(w, branch)
  local condition, yes, no = w:operand(branch[1]), unpack(branch.blocks)
  if w.depth < DEEPEST then
    w:braces(("if (%s)"):format(condition), yes)
    return no[1] and w:braces("else", no)
  end
  local otherwise, done = w:name(nil, "to"), w:name(nil, "to")
  w:line("if (!%s) goto %s;", condition, otherwise)
  w:block(yes)
  w:line("goto %s; %s:;", done, otherwise)
  w:block(no)
  w:line("%s:;", done)
end

function CONTROL.loop(w, loop)
  w:braces("for (;;)", loop.blocks[1])
end

CONTROL["for"] = function(w, loop)
  local counter = loop.results[1]
  local test = counter.type == "f64" and "$r3 < 0 ? @ >= $r2 : @ <= $r2" or loop.down and "@ >= $2" or "@ <= $2"
  local header = ("for (%s @ = $1; %s; @ += $3)"):format(w:ctype(counter.type), test):gsub("@", w:name(counter, "i"))
  if loop.unrolled then
    w:line('_Pragma("GCC unroll %d")', loop[2] - loop[1] + 1)
  end
  w:braces(w:fill(header, loop), loop.blocks[1])
end

function CONTROL.jump(w, jump)
  return "goto " .. w:name(jump.label, "to")
end

function CONTROL.label(w, label)
  return w:name(label.label, "to") .. ":"
end

function CONTROL.decline(w)
  w:leave_if("1", "0")
end

CONTROL["return"] = function(w, instruction)
  for i = 1, #instruction do
    w:line("*result%d = %s;", i, w:operand(instruction[i]))
  end
  return "return 1"
end

function CONTROL.call(w, call)
  local arguments = { w:fill(w.target.passed, call) }
  for _, name in ipairs(w:input_names()) do
    arguments[#arguments + 1] = name
  end
  for i = 1, #call do
    arguments[#arguments + 1] = w:operand(call[i])
  end
  for _, result in ipairs(call.results) do
    w:line("%s %s;", w:ctype(result.type), w:name(result))
    arguments[#arguments + 1] = "&" .. w:name(result)
  end
  w:leave_if(("%s(%s) < 0"):format(call.callee.name, table.concat(arguments, ", ")), w:fill("$called", call))
end

---@param block formic.Block
function Writer:block(block)
  for _, instruction in ipairs(block) do
    local op = instruction.op
    local spelling = self.target.spellings[op] or CONTROL[op] or scalars[op]
    if not spelling or instruction.type and not self:ctype(instruction.type) then
      local reason = ("%s has no compiled form %s"):format(
        operations[op].what or "a string that varies",
        self.target.lacks
      )
      Writer.refuse(instruction, reason, "put this line in a layer of its own")
    end
    local code = type(spelling) == "string" and self:fill(spelling, instruction) or spelling(self, instruction)
    if code and instruction.type then
      self:define(instruction, code)
    elseif code then
      self:line("%s;", code)
    end
  end
end

---@return string[] names Of the callback's inputs, which every function is given.
function Writer:input_names()
  return require("formic.base.wording").names(self.callback.inputs)
end

---@param block formic.Block
---@return string statements With the declarations of their variables.
function Writer:body(block)
  self.lines, self.variables = {}, {}
  self:block(block)
  local declarations = {}
  for i, variable in ipairs(self.variables) do
    local format = variable.size and "%s %s[%d] = {0};" or variable.type == "text" and "%s %s = {0};" or "%s %s = 0;"
    declarations[i] = self.target.declare and self.target.declare(self, variable)
      or format:format(self:ctype(variable.type), self.names[variable], variable.size)
  end
  for _, variable in ipairs(self.variables) do
    self.names[variable] = nil
  end
  return table.concat(declarations, "\n") .. "\n" .. table.concat(self.lines, "\n")
end

---@return string source Of the callback's functions. Each returns less than 0 for an error.
function Writer:functions()
  local sources, prototypes = {}, {}
  for i, func in ipairs(self.callback.functions) do
    local parameters = {
      self:fill(self.target.context, self.callback --[[@as any]]),
    }
    for _, name in ipairs(self:input_names()) do
      parameters[#parameters + 1] = ("const %s %s"):format(self:ctype(self.callback.inputs[name].type), name)
    end
    for _, parameter in ipairs(func.parameters) do
      local ctype = self:ctype(parameter.type)
        or Writer.refuse(func.body[1], "a string that varies has no compiled form " .. self.target.lacks, "use an enum")
      parameters[#parameters + 1] = ("const %s %s"):format(ctype, self:name(parameter))
    end
    for place, result in ipairs(func.results) do
      parameters[#parameters + 1] = ("%s *result%d"):format(self:ctype(result.type), place)
    end
    self.func = func
    local body = self:body(func.body)
    local heading = ("static int32_t %s(%s)"):format(func.name, table.concat(parameters, ", "))
    sources[i], prototypes[i] = ("%s {\n%s\nreturn 1;\n}\n"):format(heading, body), heading .. ";\n"
  end
  self.func = nil
  return table.concat(prototypes) .. table.concat(sources)
end

return Writer
