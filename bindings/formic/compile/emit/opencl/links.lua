-- How a kernel spells what reads links, which it has as compressed rows: see src/backend/opencl/links.c. None is made
-- while its turns run, so it needs no horizon.
local ir = require("formic.compile.ir.instructions")

---@type table<string, formic.Spelling>
local spellings = {}

---@param w formic.Writer
---@param instruction formic.Instruction
---@param role "FIRSTS"|"OTHERS"|"ROWS"
---@return string code An array.
local function array(w, instruction, role)
  if w.callback.action then
    local advice = "read them in the turn, and pass what is needed as an argument"
    w.refuse(instruction, "an action reads links, which an earlier one may have changed", advice)
  end
  return w.program:bind(role, 2 * instruction.link.number + instruction.side, "uint")
end

---@param w formic.Writer
---@param instruction formic.Instruction
---@return string first, string stop Of the entity's places in the arrays.
local function span(w, instruction)
  local firsts, slot = array(w, instruction, "FIRSTS"), w:operand(instruction[1])
  return ("%s[%s]"):format(firsts, slot), ("%s[%s + 1]"):format(firsts, slot)
end

---The rows are sent only if some code uses them.
---@param w formic.Writer
---@param instruction formic.Instruction
---@param at string
local function define_met(w, instruction, at)
  local row, is_used = instruction.results[2], false
  ir.walk_all(w.callback, function(user)
    for i = 1, #user do
      is_used = is_used or user[i] == row
    end
  end)
  w:define(instruction.results[1], ("%s[%s]"):format(array(w, instruction, "OTHERS"), at))
  w:define(is_used and row or nil, is_used and ("%s[%s]"):format(array(w, instruction, "ROWS"), at) or "")
end

function spellings.degree(w, degree)
  local first, stop = span(w, degree)
  return stop .. " - " .. first
end
spellings.count_links = spellings.degree

function spellings.link_end(w, read)
  return w.program:built_in(read.link, read.side == 0 and "x" or "y") .. w:fill("[$1]", read)
end

function spellings.find_link(w, find)
  local others, rows, first, stop = array(w, find, "OTHERS"), array(w, find, "ROWS"), span(w, find)
  return ("fmn_find_link(%s, %s, %s, %s, %s)"):format(others, rows, first, stop, w:operand(find[2]))
end

function spellings.nth_link(w, nth)
  define_met(w, nth, ("%s + %s"):format((span(w, nth)), w:operand(nth[3])))
end

function spellings.each_link(w, loop)
  local at, last, first, stop = w:name(nil, "i"), w:name(), span(w, loop)
  w:braces(
    ("for (uint %s = %s, %s = %s; %s < %s; %s++)"):format(at, first, last, stop, at, last, at),
    loop.blocks[1],
    function()
      define_met(w, loop, at)
    end
  )
end

return spellings
