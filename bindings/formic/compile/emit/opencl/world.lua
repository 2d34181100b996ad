-- How a kernel spells errors, fields, constant arrays, draws and channels: see kernels/turn.cl.
local ffi = require("ffi")

-- A card promises 64 KiB of constant memory, which the maths shares, and serves it to one address at a time.
local MOST_INLINE_ARRAY, MOST_INLINE_BYTES = 2 ^ 10, 2 ^ 14

local RUNAWAY = "its loops went round 2^28 times in one turn, which is the limit on a device, "
  .. "where nothing can interrupt them; if that is meant, give the layer another `backend`"

---@type table<string, formic.Spelling>
local spellings = {
  tick = "turn->frame.of.tick",
  seed = "turn->frame.of.seed",
  rock = "turn->rock[$1]",
  id = "$ids[$1]",
  alive = "!($flags[$1] & FMI_DEAD)",
  refused = "($flags[$1] & FMI_REFUSED) != 0",
  population = "$census.used",
  find = "fmn_find($ids, $census.used, $r1)",
  draw = "fmn_draw(turn)",
  draws_made = "turn->draws",
  redraw = "turn->draws = $1",
  stop = "atomic_or(turn->report + FMK_STOPPED, 1)",
  same_text = "$1 == $2",
}

function spellings.fail(w, fail)
  local status = ("fmn_fail(turn, %d, %s, %s, %s)"):format(
    w.program:site(fail, fail.parts),
    w:real(fail[2] or 0),
    w:real(fail[3] or 0),
    w:real(fail[4] or 0)
  )
  w:leave_if(w:operand(fail[1]), status)
end

function spellings.poll(w, poll)
  w:leave_if("fmn_runs_away(turn)", ("fmn_fail(turn, %d, 0, 0, 0)"):format(w.program:site(poll, { RUNAWAY })))
end

---@param w formic.Writer
---@param data formic.Data
---@return string code An array.
local function place_data(w, data)
  local program, items = w.program, { type = data.type == "span" and "i32" or data.type }
  local ctype = w:ctype(items.type)
  local packed = ffi.new(ctype .. "[?]", #data)
  for i, item in ipairs(data) do
    items[i] = type(item) == "string" and program:text(item) or item
    packed[i - 1] = items[i]
  end
  local bytes = ffi.string(packed, ffi.sizeof(packed))
  local key = ctype .. bytes
  if not w.placed[key] and #bytes <= MOST_INLINE_ARRAY and program.inline_bytes + #bytes <= MOST_INLINE_BYTES then
    w.placed[key], program.inline_bytes = w:data(items), program.inline_bytes + #bytes
  elseif not w.placed[key] then
    local buffer = program:bind("CONSTANTS", 0, "uchar")
    w.placed[key] = ("((global const %s *)(%s + %d))"):format(ctype, buffer, #program.constants)
    program.constants = program.constants .. bytes .. ("\0"):rep(-#bytes % 8)
  end
  return w.placed[key]
end

function spellings.constant_item(w, item)
  w.placed[item.data] = w.placed[item.data] or place_data(w, item.data)
  return w.placed[item.data] .. w:fill("[$1]", item)
end

function spellings.position(w, position)
  return w.program:built_in(position.kind, position.axis) .. w:fill("[$1]", position)
end

function spellings.argument(_, argument)
  return ("FMN_VALUE(%d)"):format(argument.field.number)
end

function spellings.read(w, read)
  local ref = read.field
  if ref.owner == "globals" then
    return w.program:scalar("GLOBAL", ref.number)
  elseif w.program.swapped[ref] and w.callback.layer then
    return "turn->own" .. ref.number
  end
  return w.program:column(ref) .. w:fill("[$1]", read)
end

function spellings.write(w, write)
  return ("%s = %s"):format(spellings.read(w, write), w.program.stored(write.field, w:operand(write[2])))
end

function spellings.look(w, look)
  local program, ref, walk, row = w.program, look.field, w.walk, w:operand(look[1])
  local column = program:column(ref)
  if walk and walk.kind == ref.kind and ref.kind == program.kind then
    -- Neighbours lie side by side in this copy. The test is usually one that the compiler can settle.
    local binned = program:column(ref, "BINNED")
    return ("%s == (int)%s.slot ? %s[%s.at] : %s[%s]"):format(row, walk.name, binned, walk.name, column, row)
  elseif ref.owner == "cell" and program.kind then
    program:add("nearby", column, { array = column, size = 1 })
  end
  return ("%s[%s]"):format(column, row)
end

---@param w formic.Writer
---@param instruction formic.Instruction
---@param code string Of a number that is NaN on failure.
local function checked_number(w, instruction, code)
  local name = w:define(instruction, code)
  w:leave_if(("%s != %s"):format(name, name), w:fill("$failed", instruction))
  w:define(instruction.results and instruction.results[1], "turn->second")
  w:define(instruction.results and instruction.results[2], "turn->third")
end

for name in ("between uniform normal exponential poisson binomial gamma beta lognormal"):gmatch("%S+") do
  spellings[name] = function(w, draw)
    w.uses_maths = w.uses_maths or name ~= "between" and name ~= "uniform"
    checked_number(w, draw, w:fill(draw[2] and "fmn_random_$op(turn, $r1, $r2)" or "fmn_random_$op(turn, $r1)", draw))
  end
end

function spellings.random_empty(w)
  w.program.guesses = w.program.arrays.blocked ~= nil
  return "fmn_random_empty(turn)"
end

function spellings.sample(w, read)
  local program, rally = w.program, read.channel.rally == true
  local values = program:bind("CHANNEL", read.channel.number, "float")
  if program.kind then
    program:add("nearby", values, { array = values, size = rally and #w.space.axes or 1 })
  end
  checked_number(w, read, w:fill(("fmn_$op(turn, %s, %s, fmn_xyz($rp1))"):format(values, rally), read))
end
spellings.gradient = spellings.sample

function spellings.channel_total(w, total)
  w:define(total, w.program:scalar("TOTAL_X", total.channel.number))
  for i, result in ipairs(total.results) do
    w:define(result, w.program:scalar(i == 1 and "TOTAL_Y" or "TOTAL_Z", total.channel.number))
  end
end

function spellings.downhill(w, downhill)
  local function array(ref)
    return ("%s, FM_%s"):format(w.program:column(ref), ref.field.type:upper())
  end
  local costs = downhill.cost and ("%s, %d"):format(array(downhill.cost), downhill.cost.number) or "0, 0, -1"
  local template = ("fmn_downhill(turn, %s, %s, fmn_xyz($rp1))"):format(array(downhill.field), costs)
  local step = w:temporary("i32", w:fill(template, downhill))
  w:leave_if(step .. " < 0", w:fill("$failed", downhill))
  return step
end

return spellings
