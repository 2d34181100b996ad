-- Each call of `formats.read` or `formats.grid` makes new tables, but a page holds one set for the call's line. Where
-- that may run twice in a turn, the code must not ask whether two of them are the same table.
local rereads = {}

---@type table<table, table> For each table of such a call, the call's result.
local results = {}

---@param value any
---@param result table
local function mark(value, result)
  if type(value) == "table" and not results[value] then
    results[value] = result
    for _, member in next, value do
      mark(member, result)
    end
  end
end

---@param b formic.Lowering
---@param result table Of the call that is being lowered.
function rereads.note(b, result)
  b.first_reads = b.first_reads or {}
  b.first_reads[result] = b.first_reads[result] or b.context
  if b.loops[1] or b.recursing or b.first_reads[result] ~= b.context then
    mark(result, result)
  end
end

---@param b formic.Lowering
local function refuse(b)
  b:refuse(
    "it may need to tell apart tables from a file that one line reads more than once",
    "read the file at the top of the model, or go by a column"
  )
end

---@param b formic.Lowering
---@param left formic.Value
---@param right formic.Value It is compared with the other. A key is compared with itself.
function rereads.check_compared(b, left, right)
  local in_left = {}
  for _, atom in ipairs(next(results) and left.atoms or {}) do
    in_left[atom] = atom.sort == "frozen" and results[atom.value]
  end
  for _, atom in ipairs(next(in_left) and right.atoms or {}) do
    if in_left[atom] then
      refuse(b)
    end
  end
end

---@param b formic.Lowering
---@param given any[] What the model's code will be run with, while compiling.
---@param count integer
function rereads.check_given(b, given, count)
  local met = {}
  for i = 1, count do
    local result = results[given[i]]
    if met[result] then
      refuse(b)
    elseif result then
      met[result] = true
    end
  end
end

return rereads
