-- Decides what a batch of a large kind's turns asks the processor for beforehand. `callback.fetched` lists the
-- instructions that touch the turn's own `row`, those that touch what lies `nearby`, and the `place` that a turn moves
-- to, if that is known early. A prefetch changes nothing, so a wrong guess only costs time.
local ffi = require("ffi")
local ir = require("formic.compile.ir.instructions")
local spaces = require("formic.language.spaces")

-- A kind this large, and the cells under it, no longer fit the nearest caches.
local FEWEST = 32768

-- Nor do the cells under far fewer, if they are scattered over a space this large.
local MANY_CELLS, FEWEST_SCATTERED = 65536, 4096

---@param move formic.Instruction
---@param first integer
---@return boolean early Whether its operands from there on are, and are fit to add up as integers.
local function are_early(move, first)
  for i = first, #move do
    local operand = move[i]
    if type(operand) == "table" and not operand.early or not ir.within(operand, -2 ^ 31, 2 ^ 31) then
      return false
    end
  end
  return true
end

-- Nor does a column of this many bytes, when links lead all over it.
local LARGE_COLUMN = 2 ^ 19

---Lists as `fetched` of a loop over links the loads from large columns that each of its rounds makes.
---@param loop formic.Instruction
local function fetch_along(loop)
  local seen = {}
  for _, load in ipairs(loop.op == "each_link" and loop.blocks[1] or {}) do
    local ref = (load[1] == loop.results[1] or load[1] == loop.results[2]) and load.field
    local bytes = ref and ref.kind and ref.kind.capacity * (ref.field.stride or ffi.sizeof(ref.ctype)) or 0
    if bytes >= LARGE_COLUMN and not seen[ref] then
      loop.fetched, seen[ref] = loop.fetched or {}, true
      table.insert(loop.fetched, load)
    end
  end
end

---@param callback formic.Callback
return function(callback)
  ir.walk_all(callback, fetch_along)
  local selves, packed, capacity = ir.selves(callback), callback.packed or {}, 0
  for _, self in ipairs(selves) do
    capacity = capacity + self.kind.capacity
  end
  local space = spaces.of(callback.model.space)
  local scattered = selves[1] and callback.layer.order == "shuffled" and space.cells >= MANY_CELLS
  local fewest = scattered and FEWEST_SCATTERED or FEWEST
  if capacity < fewest then
    return
  end
  local fetched = { row = {}, nearby = {}, fewest = fewest, reach = 0 }
  ir.walk_all(callback, function(instruction)
    local of_cell = instruction.field and instruction.field.owner == "cell"
    if (selves[instruction[1] or false] or instruction.op == "draw") and not of_cell and not packed[instruction] then
      table.insert(fetched.row, instruction)
    end
    -- With its place packed, a count in a mirror is short enough for the processor to look ahead unaided.
    local searches = instruction.method and not (callback.packed and instruction.method == "mirror")
    local waits = callback.mode == "parallel" and (instruction.op == "set_cell" or instruction.op == "add_to_cell")
    if
      instruction.op == "move" and instruction.solid and instruction.started or instruction.op == "random_empty_near"
    then
      table.insert(fetched.nearby, instruction)
    end
    if
      searches
      or of_cell and not (instruction.source or waits)
      or instruction.op == "sample"
      or instruction.op == "gradient"
    then
      table.insert(fetched.nearby, instruction)
    elseif instruction.op == "place" and are_early(instruction, 2) then
      fetched.place = instruction
    elseif instruction.op == "move" and instruction.started and not fetched.place and are_early(instruction, 3) then
      fetched.place = instruction
    elseif instruction.op == "for" or instruction.op == "locate" or instruction.op == "place" then
      fetched.reach = 1
    end
  end)
  for _, self in ipairs(selves) do
    fetched.nearby = self.kind.from and {} or fetched.nearby -- a link has no place
  end
  callback.fetched = fetched
end
