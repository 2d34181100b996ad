-- Spells what is done ahead for a batch of turns, as passes/prefetching.lua and draw_hoisting.lua have decided.
local fill = require("formic.compile.emit.fill")
local methods = require("formic.compile.emit.native.methods")
local state = require("formic.compile.emit.native.state")

local prefetches = {}

local BUILT_IN = {
  draw = ".id",
  random_empty_near = ".id",
  fold = ".id",
  id = ".id",
  die = ".flags",
  alive = ".flags",
  refused = ".flags",
}

---@param w formic.Writer
---@param instruction formic.Instruction
---@param own formic.KindDeclaration
---@return string[] arrays That it touches in the turn's own row.
local function arrays_of(w, instruction, own)
  local op, kind = instruction.op, state.kind(w, own)
  if instruction.field and instruction.field.kind == own then
    return { state.array(w, instruction.field) }
  elseif op == "link_end" then
    return { state.coordinates(w, own, instruction.side == 0 and "x" or "y") }
  elseif instruction.side then
    return { w:fill("$link.kind->links->heads[$side]", instruction) }
  elseif
    op == "position"
    or op == "move" and not instruction.started
    or instruction.asker and not instruction.method
  then
    return {
      state.coordinates(w, own, "x"),
      state.coordinates(w, own, "y"),
      w.space.sizes.z and state.coordinates(w, own, "z"),
    }
  end
  return { BUILT_IN[op] and instruction.fold ~= "count" and kind .. BUILT_IN[op] or nil }
end

---@param w formic.Writer
---@param instruction formic.Instruction
---@return string[] statements Each needs what the one before has fetched, around `x` in the row `y`. Rows are
---numbered through all the planes.
local function fetches_of(w, instruction)
  local rows = "fmn_fetch_rows(%s, sizeof *%s, SPACE.width, x, y, %d);"
  if instruction.method then
    return methods[instruction.method].fetches(w, instruction)
  elseif instruction.op == "move" or instruction.op == "random_empty_near" then
    return { rows:format("turn->world->blocked", "turn->world->blocked", w.callback.fetched.place and 0 or 1) }
  elseif instruction.channel then
    local values = ("turn->world->fields[%d].values"):format(instruction.channel.number)
    return { rows:format(values, values, 1) }
  end
  local array = state.array(w, instruction.field, instruction.op == "look")
  return { rows:format(array, array, w.callback.fetched.reach) }
end

---@param w formic.Writer
---@param number integer Of an axis.
---@param place? formic.Instruction A `place` or a `move`, whose operands are early.
---@return string code
local function coordinate(w, number, place)
  local axis = w.space.axes[number]
  local function early(x_at)
    local operand = assert(place)[x_at + number - 1]
    return (type(operand) == "table" and "rows[at - first]." or "") .. w:operand(operand)
  end
  if place and place.op == "place" then
    return early(2)
  elseif place then
    local aim = "(int64_t)" .. early(3) .. (place.relative and " + " .. early(3 + #w.space.axes) or "")
    return ("fmi_confine_whole(%s, %d, SPACE.wrap)"):format(aim, w.space.sizes[axis])
  end
  for _, read in ipairs(w.callback.packed or {}) do
    if read.axis == axis then
      return state.unpacked(w, read) --[[@as string]]
    end
  end
  return state.coordinates(w, w.callback.kind, axis) .. "[self]"
end

---@param list table A list, and a set.
---@param code string
local function add(list, code)
  list[#list + 1], list[code] = not list[code] and code or nil, true
end

---@param w formic.Writer
---@param self { input: formic.Instruction, kind: formic.KindDeclaration }
---@return string[] arrays Those in which its row is to be fetched.
function prefetches.row(w, self)
  local arrays = {}
  for _, instruction in ipairs(w.callback.fetched.row) do
    local touches = instruction[1] == self.input or instruction.op == "draw"
    for _, array in ipairs(touches and arrays_of(w, instruction, self.kind) or {}) do
      add(arrays, array)
    end
  end
  return arrays
end

---@param w formic.Writer
---@param each string Opens a loop over the batch.
---@param at? string The place of a turn along `$axis`, unless it is that of `self`.
---@return string nearby Loops that fetch what lies around each.
function prefetches.nearby(w, each, at)
  local fetched, nearby = w.callback.fetched, {}
  for _, instruction in ipairs(fetched.nearby) do
    for _, statement in ipairs(fetches_of(w, instruction)) do
      local place = {}
      for i, axis in ipairs(w.space.axes) do
        place[i] = at and fill(at, { axis = axis }) or coordinate(w, i, fetched.place)
      end
      local row = place[3] and ("(int32_t)(%s) * SPACE.height + (%s)"):format(place[3], place[2]) or place[2]
      add(nearby, ("%s const int32_t x = %s, y = %s; %s }"):format(each, place[1], row, statement))
    end
  end
  return table.concat(nearby, "\n")
end

---@param w formic.Writer
---@return integer ahead The draws that are made for each turn.
---@return integer made The same, with room for the normal ones.
---@return string normals A statement that makes those.
function prefetches.draws(w)
  local ahead, normals = w.callback.ahead or 0, w.callback.normals
  if not normals then
    return ahead, ahead, ""
  end
  state.include(w, "src/backend/native/normals.h")
  return ahead, 2 * ahead, ("fmn_normals_ahead(turn, %d, drawn);"):format(normals)
end

return prefetches
