-- Writes the second form of a cell rule (passes/vectorisation.lua) in the terms of src/backend/native/vectors.h. Each
-- stage is a loop over the vectors of a block, and hands its results to wider stages in arrays.
local Graph = require("formic.compile.vector.graph")
local copy = require("formic.base.copy")
local ir = require("formic.compile.ir.instructions")
local scalars = require("formic.compile.emit.scalars")
local state = require("formic.compile.emit.native.state")

-- Below this, a whole number and a double turn into each other by an addition.
local SMALL = 2 ^ 51 - 1

-- These cost no more than a load from another stage, so each stage makes its own, where it first needs them.
local FETCHED = { near = true, inside = true, column = true }

---@class formic.Stage
---@field w formic.Writer
---@field width integer
---@field number integer
---@field fetched table<formic.GraphNode, string>
---@field shared table<string, string> The names of what it has worked out once for many nodes, by the code.
local Stage = {}
Stage.__index = Stage

---@param operand any
---@return boolean
local function varies(operand)
  return type(operand) == "table" and operand.varies == true
end

---@param node formic.GraphNode
---@return string ctype Of its lanes, in the array that hands it on.
local function lane_type(node)
  if node.kept == 8 then
    return node.type == "f64" and "double" or "int64_t"
  end
  return ("%sint%d_t"):format((node.type == "bool" or Graph.range(node) < 0) and "" or "u", node.kept * 8)
end

---@param ctype string
---@param code string
---@return string name
function Stage:share(ctype, code)
  if not self.shared[code] then
    self.shared[code] = self.w:name()
    self.w:line("const %s %s = %s;", ctype, self.shared[code], code)
  end
  return self.shared[code]
end

---@param node formic.GraphNode That varies.
---@return string code In this stage's lanes. A condition is all ones or all zeros.
function Stage:fetch(node)
  local name = self.w:name(node)
  if FETCHED[node.op] then
    self.fetched[node] = self.fetched[node] or self:define(node, self.w:name())
    return self.fetched[node]
  elseif node.stage == self.number then
    return name
  end
  local ctype = node.type == "f64" and "fmn_real" or "fmn_u" .. self.width
  return self:share(ctype, ("fmn_load_%s_%d(%s_lanes + part)"):format(lane_type(node), self.width, name))
end

---@param operand any
---@return string code
function Stage:mask(operand)
  return varies(operand) and self:fetch(operand)
    or ("fmn_all%d(-(int64_t)%s)"):format(self.width, self.w:operand(operand))
end

---@param operand any
---@return string code
function Stage:whole(operand)
  if not varies(operand) then
    return ("fmn_all%d(%s)"):format(self.width, self.w:operand(operand))
  end
  return (operand.type == "bool" and "(-%s)" or "%s"):format(self:fetch(operand))
end

---@param operand any
---@return string code
function Stage:real(operand)
  if not varies(operand) then
    return ("fmn_all_real(%s)"):format(self.w:real(operand))
  elseif operand.type == "f64" then
    return self:fetch(operand)
  end
  return ("fmn_real_of%s(%s)"):format(ir.within(operand, -SMALL, SMALL) and "_small" or "", self:whole(operand))
end

---@param template string $m1, $w1 and $r1 are an operand as a mask, a whole number and a double. @ is the width.
---@param node any[] Or a node.
---@return string
function Stage:fill(template, node)
  local forms = { m = self.mask, w = self.whole, r = self.real }
  return (
    template:gsub("@", self.width):gsub("%$(%a)(%d)", function(form, place)
      return forms[form](self, node[tonumber(place)])
    end)
  )
end

---@type table<string, string|fun(s: formic.Stage, node: any): string>
local spellings = {
  ["not"] = "~$m1",
  ["and"] = "$m1 & $m2",
  ["or"] = "$m1 | $m2",
  band = "$w1 & $w2",
  bor = "$w1 | $w2",
  bxor = "$w1 ^ $w2",
  narrow = "$w1",
  negate = "-$r1",
  divide = "$r1 / $r2",
  min = "fmn_vector_min($r1, $r2)",
  max = "fmn_vector_max($r1, $r2)",
  column = "fmn_count@(x + part)",
  draw_below = "(fmn_u8)((fmn_s8)($w1 >> 11) < (fmn_s8)$w2)",
  unit = "fmn_vector_unit($w1)",
  below = "fmn_vector_below($w1, $w2)",
}
for name in ("floor trunc abs sqrt round_f32 flush_f32 unusual"):gmatch("%S+") do
  spellings[name] = ("fmn_vector_%s($r1)"):format(name)
end

for name in ("exp log sin cos pow sin_heading cos_heading wrap_degrees"):gmatch("%S+") do
  spellings[name] = function(s, node)
    state.include(s.w, "src/backend/native/vector_maths.h")
    return s:fill(("fmn_vector_%s(%s)"):format(name, node[2] and "$r1, $r2" or "$r1"), node)
  end
end

for op, operator in pairs({ add = "+", subtract = "-", multiply = "*" }) do
  spellings[op] = function(s, node)
    local short = op == "multiply" and s.width == 8 and node.type ~= "f64"
    if short and ir.within(node[1], -2 ^ 31, 2 ^ 31 - 1) and ir.within(node[2], -2 ^ 31, 2 ^ 31 - 1) then
      return s:fill("fmn_short_product($w1, $w2)", node)
    end
    return s:fill(node.type == "f64" and "$r1 " .. operator .. " $r2" or "$w1 " .. operator .. " $w2", node)
  end
end

for op, operator in pairs({ less = "<", at_most = "<=", equal = "==" }) do
  spellings[op] = function(s, node)
    local half, template = 256 ^ s.width / 2, "(fmn_u@)($w1 %s $w2)"
    if not (ir.is_whole(node[1]) and ir.is_whole(node[2])) then
      template = "(fmn_u@)($r1 %s $r2)"
    elseif ir.within(node[1], -half, half - 1) and ir.within(node[2], -half, half - 1) then
      template = "(fmn_u@)((fmn_s@)$w1 %s (fmn_s@)$w2)"
    end
    return s:fill(template:format(operator), node)
  end
end

function spellings.nth_draw(s, node)
  local steps = varies(node[1]) and "fmn_vector_steps($w1)" or "$w1 * FMI_STEP_DRAW"
  if s.w.callback.kind then -- the streams go by id
    local streams = s:share("fmn_u8", "(fmn_load_int64_t_8(turn->ids + cell + part) - fmn_count8(0)) * FMI_STEP_OWNER")
    return s:fill(("fmn_vector_draw(turn->key, 0, %s + %s)"):format(streams, steps), node)
  end
  return s:fill(("fmn_vector_draw(turn->key, cell + part, %s)"):format(steps), node)
end

function spellings.select(s, node)
  return s:fill(node.type == "f64" and "fmn_blend_real($m1, $r2, $r3)" or "FMN_BLEND($m1, $w2, $w3)", node)
end

function spellings.to_whole(s, node)
  return s:fill(ir.within(node, -SMALL, SMALL) and "fmn_small_whole_of($r1)" or "fmn_whole_of($r1)", node)
end

function spellings.quotient(s, node)
  if s.width == 8 and ir.within(node[1], -SMALL, SMALL) then
    return s:fill("fmn_small_whole_of($r1 / $r2)", node)
  end
  return s:fill(Graph.range(node[1]) < 0 and "(fmn_u@)((fmn_s@)$w1 / (fmn_s@)$w2)" or "$w1 / $w2", node)
end

---@param s formic.Stage
---@param offset integer Along x.
---@return string mask Of the lanes whose neighbour lies before the edge.
local function before_edge(s, offset)
  local format = offset < 0 and "~fmn_first%d(%d - x - part)" or "fmn_first%d(SPACE.width - %d - x - part)"
  return s:share("fmn_u" .. s.width, format:format(s.width, math.abs(offset)))
end

---@param offset integer Along x.
---@return string condition Whether the block is sure to be that far from the end of its row.
local function is_clear(offset)
  return offset < 0 and "!(edges & FMN_LEFT)" or "!(edges & FMN_RIGHT)"
end

function spellings.inside(s, node)
  return ("%s ? fmn_all%d(-1) : %s"):format(is_clear(node.offset), s.width, before_edge(s, node.offset))
end

---@param w formic.Writer
---@param node formic.GraphNode A load.
---@return string array, string ctype
local function source_of(w, node)
  if node.channel then
    local number = node.channel.number
    return state.pointer(w, "values" .. number, "const float *", ("world->fields[%d].values"):format(number)), "float"
  elseif w.lane_sources and w.lane_sources[node.field] then
    return w.lane_sources[node.field], node.field.row.ctype
  elseif not node.field then
    return state.pointer(w, "rock", "uint8_t *", "world->rock"), "uint8_t"
  end
  local swapped = w.callback.swapped and w.callback.swapped[node.field]
  return state.array(w, node.field, not node.own or swapped), node.field.row.ctype
end

function spellings.near(s, node)
  local array, ctype = source_of(s.w, node)
  local format = " + fmn_away(%s, %d, %s, SPACE.%s, edges) * SPACE.width"
  local rows = format:format("y", node.dy, node.wrap_y or false, "height")
  local planes = node.dz and format:format("z", node.dz, node.wrap_z or false, "depth") .. " * SPACE.height" or ""
  local row = s:share(ctype .. " *", array .. " + cell + part" .. rows .. planes)
  local here = ("fmn_load_%s_%d(%s + %d"):format(ctype, s.width, row, node.dx)
  if not node.wrap_x then
    return here .. ")"
  end
  local across = s:share("int64_t", ("fmn_across(x + part + %d, %d, SPACE)"):format(node.dx, 32 / s.width))
  local blend, near = node.type == "f64" and "fmn_blend_real" or "FMN_BLEND", s.w:name()
  s.w:line("const __auto_type %s = %s);", near, here)
  -- The far end of a new row is out of the order that the processor expects.
  if node.dx == -1 and node.dy > 0 and (node.dz or 0) >= 0 then
    s.w:line(
      "if (edges & FMN_OUTER_ROWS) __builtin_prefetch((void *)((uintptr_t)(%s + %s) + SPACE.width * sizeof(%s) - 1));",
      row,
      across,
      ctype
    )
  end
  local blended = ("%s(%s, %s, %s + %s))"):format(blend, before_edge(s, node.dx), near, here, across)
  return ("%s ? %s : %s"):format(is_clear(node.dx), near, blended)
end

---@param s formic.Stage
---@param node formic.GraphNode
---@param array string
---@param count integer
---@return string
local function gather(s, node, array, count)
  local type = node.type == "f64" and "fmn_real" or "fmn_u@"
  local index = count < 256 ^ s.width and ("$w1 & (fmn_u@)($w1 < fmn_all@(%d))"):format(count) or "$w1"
  return s:fill(("FMN_GATHER(%s, %s, %s)"):format(type, array, index), node)
end

function spellings.gather(s, node)
  return gather(s, node, (source_of(s.w, node)), s.w.space.cells)
end

function spellings.constant_item(s, node)
  return gather(s, node, s.w:data(node.data), #node.data)
end

---@param s formic.Stage
---@param node formic.GraphNode
---@return string code The scalar operation, for one lane after another.
local function by_lane(s, node)
  local w, lane = s.w, copy(node)
  local wanted = s:mask(table.remove(lane))
  for i, operand in ipairs(lane) do
    if varies(operand) then
      lane[i] = ir.result(operand.type == "f64" and "f64" or "i64")
      w.names[lane[i]] = s:fill(operand.type == "f64" and "($r1)[lane]" or "((fmn_s8)$w1)[lane]", { operand })
    end
  end
  local spelling = w.target.spellings[node.op] or scalars[node.op]
  local code = type(spelling) == "string" and w:fill(spelling, lane) or spelling(w, lane)
  local ctype = node.type == "f64" and "fmn_real" or "fmn_u8"
  return ("FMN_SOME_LANES(%s, %s, %s(%s))"):format(ctype, wanted, node.type == "bool" and "-(int64_t)" or "", code)
end

---@param node formic.GraphNode
---@param name string
---@return string name
function Stage:define(node, name)
  local spelling = not node.by_lane and spellings[node.op] or by_lane
  local code = type(spelling) == "string" and self:fill(spelling, node) or spelling(self, node)
  self.w:line("const %s %s = %s;", node.type == "f64" and "fmn_real" or "fmn_u" .. self.width, name, code)
  return name
end

---@param w formic.Writer
---@param node formic.GraphNode It is the same for the whole row.
local function define_uniform(w, node)
  if node.op == "row" or node.op == "plane" or node.op == "narrow" then
    w:define(node, node[1] and w:operand(node[1]) or node.shift.axis)
  elseif node.op == "inside" then
    local size = w.space.sizes[node.axis]
    w:define(node, ("!(edges & FMN_OUTER_ROWS) || (uint32_t)(%s + %d) < %du"):format(node.axis, node.offset, size))
  elseif node.op == "stale" then
    w:define(node, ("FMI_LOAD(turn->world->fields[%d].stale)"):format(node.channel.number))
  else
    w:block({ node })
  end
end

---@param w formic.Writer
---@param rule formic.VectorRule
---@param stage { number: integer, width: integer }
---@param handed table<formic.GraphNode, boolean>
---@return boolean gathered Whether it adds to `doubts`.
local function write_stage(w, rule, stage, handed)
  local number, width = stage.number, stage.width
  local s = setmetatable({ w = w, number = number, width = width, shared = {}, fetched = {} }, Stage)
  w:line("FMN_PARTS(%d, %d) {", w.callback.vector.lanes, 32 / width)
  for _, node in ipairs(rule.nodes) do
    if node.stage == number and not FETCHED[node.op] then
      s:define(node, w:name(node))
      if handed[node] then
        w:line("fmn_store_cut(%s_lanes + part, %d, (fmn_u1)%s, %d);", w:name(node), node.kept, w:name(node), width)
      end
    end
  end
  local sizes, rare, gathered = {}, {}, false -- one test of the sum clears all that go into fields of f32
  for _, doubt in ipairs(rule.doubts) do
    local test = doubt.op == "and" and doubt[2] or doubt --[[@as formic.GraphNode]]
    if doubt.stage == number and test.op == "unusual" and test.stage == number and test[1].stage == number then
      sizes[#sizes + 1], rare[#rare + 1] = s:fill("fmn_vector_abs($r1)", test), s:fetch(doubt)
    elseif doubt.stage == number then
      w:line("doubts |= (fmn_u8)%s;", s:fetch(doubt))
      gathered = true
    end
  end
  if rare[1] then
    w:line("if (FMN_UNLIKELY(fmn_may_be_unusual(%s))) {", table.concat(sizes, " + "))
    w:line("if (fmn_any(%s)) return false;\n}", table.concat(rare, " | "))
  end
  for i, write in ipairs(rule.writes) do
    local row = write.field.row
    if write.stage == number and row.real then
      w:line("fmn_store_%s(written%d + part, %s);", row.ctype, i, s:real(write.value))
    elseif write.stage == number then
      w:line("fmn_store_cut(written%d + part, sizeof *written%d, (fmn_u1)%s, %d);", i, i, s:whole(write.value), width)
    end
  end
  w:line("}")
  return gathered
end

---@param w formic.Writer
---@param rule formic.VectorRule
---@return string statements
local function write_rule(w, rule)
  local handed, lanes = {}, w.callback.vector.lanes
  state.include(w, "src/backend/native/vectors.h")
  w.lines = {}
  for _, node in ipairs(rule.nodes) do
    for _, operand in ipairs(node) do
      if varies(operand) and operand.stage < node.stage then
        handed[operand] = true
      end
    end
  end
  for i, write in ipairs(rule.writes) do
    if varies(write.value) and write.value.stage < write.stage then
      handed[write.value] = true
    end
    w:line("%s written%d[%d];", write.field.row.ctype, i, lanes)
  end
  for _, node in ipairs(rule.nodes) do
    if not node.varies then
      define_uniform(w, node)
    elseif handed[node] and not FETCHED[node.op] then
      w:line("%s %s_lanes[%d];", lane_type(node), w:name(node), lanes)
    end
  end
  for _, doubt in ipairs(rule.doubts) do
    if not doubt.varies then
      w:line("if (FMN_UNLIKELY(%s)) return false;", w:name(doubt))
    end
  end
  w:line("fmn_u8 doubts = {0};")
  local gathered = false
  for _, stage in ipairs(rule.stages) do
    gathered = write_stage(w, rule, stage, handed) or gathered
  end
  if gathered then
    w:line("if (FMN_UNLIKELY(fmn_any(doubts))) return false;")
  end
  local skip = "0" -- a turn that changes nothing in place may as well be taken twice
  for _, write in ipairs(rule.writes) do
    skip = w.callback.swapped and w.callback.swapped[write.field] and skip or "done"
  end
  for i, write in ipairs(rule.writes) do
    local target = w.lane_targets and w.lane_targets[write.field] or state.array(w, write.field) .. " + cell"
    if w.callback.vector.narrow then
      w:line("__builtin_memcpy(%s, written%d, SPACE.width * sizeof *written%d);", target, i, i)
    else
      w:line("FMN_COMMIT(%s, written%d, %s);", target, i, skip)
    end
  end
  return table.concat(w.lines, "\n") .. "\nreturn true;"
end

---@param w formic.Writer
---@param rule? formic.VectorRule By default, the one for any block.
---@return string statements They end by giving whether the block's turns have been taken.
return function(w, rule)
  rule = rule or w.callback.vector --[[@as formic.VectorRule]]
  local odd = rule.odd and ("if (y & 1) {\n%s\n}\n"):format(write_rule(w, rule.odd))
  return (odd or "") .. write_rule(w, rule)
end
