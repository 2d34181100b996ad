-- The methods of native/target.lua that take the branch out of a short `if`.
--
-- A model's conditions are often coin flips to the processor, and a wrong guess costs as much as a whole turn. So both
-- arms run, and `turn->on` says which counts: an assignment keeps the old value while it is false, and so do the verbs
-- in src/native/acts.h that heed it. An arm with anything else in it keeps its branch.
local flow = require("formic.compile.flow")

-- In simple instructions, for both arms together: about two wrong guesses' worth.
local BUDGET = 90

-- Functions that are cheap, and safe on any value.
local COSTS = { fmi_confine_whole = 4, fmn_locate_int = 3, fmn_min = 4, fmn_max = 4, fmn_round_f32 = 6, fmn_sqrt = 12 }
for name in ("abs below bits canonical either finite floor negative overflows_f32 trunc unit"):gmatch("%S+") do
  COSTS["fmn_" .. name] = 2
end

local SCALARS = { tag = true, real = true, int = true, ref = true, x = true, y = true }

---@class formic.Target
local Target = {}

---@param cost number
---@param code string An expression or a statement that changes nothing while `turn->on` is false.
---@return string code
function Target:heeding(cost, code)
  self.costs[code] = cost
  return code
end

---@param code string
---@return number? cost Nil unless it only computes. Another entity's row is left alone: its slot may be any number.
local function cost_of(code)
  local rest = code:gsub("state%->data_[cg]", ""):gsub("state%->[vtr]", "")
  if rest:find("state") or rest:find("turn") or rest:find("[^=!<>]=[^=]") then
    return nil
  end
  local cost = code:find("^[%w_]+$") and 0 or 1
  for name in code:gmatch("([%a_][%w_]*)%(") do
    if not COSTS[name] then
      return nil
    end
    cost = cost + COSTS[name]
  end
  return cost
end

---@param target formic.Target
---@param arm formic.Arm
---@param line string
---@return string? guarded, number? cost
local function guard(target, arm, line)
  if target.costs[line] then
    return line, target.costs[line]
  end
  local code = line:match("^const [%w_]+ t%d+ = (.*);$")
  if code then
    return line, target.costs[code] or cost_of(code)
  end
  local condition, failure = line:match("^if %(FMN_UNLIKELY%((.-)%)%) (return .*;)$")
  if condition then
    -- What follows these checks is safe even if they fail.
    local harmless = failure:find("^return %(fmi_misfit") or condition:find("^t%d+ < 0$") and failure:find("fail_core")
    local guarded = ("if (FMN_RARELY(turn, %s)) %s"):format(condition, failure)
    return guarded, harmless and cost_of(condition) and 2 or nil
  end
  local parts = {}
  local cost = 0 ---@type number?
  local rest = line:gsub(" ?([%w_]+) = ([^;]*);", function(name, value)
    local is_local = name:find("^v%d+_%a+$") and SCALARS[name:match("%a+$")] or name:find("^me_")
    local free = arm.own[name:match("^v%d+") or false]
    cost = cost and is_local and cost_of(value) and cost + (free and 0 or 2)
    parts[#parts + 1] = (free and "%s = %s;" or "%s = fmn_either(turn->on, %s, %s);"):format(name, value, name)
    return ""
  end)
  return table.concat(parts, " "), rest == "" and cost or nil
end

---The test of what a branch has just decided, as in `if prey and self:kill(prey)`, costs no second wrong guess.
---@param unit formic.Unit
---@param condition string
---@return boolean
local function follows_branch(unit, condition)
  local before, last = unit.lines[#unit.lines - 1], unit.lines[#unit.lines]
  local result = type(last) == "string" and last:match("^const [%w_]+ (t%d+) = v%d+_tag;$")
  return result and type(before) == "table" and before[#before] == "}" and condition:find(result .. "%f[%D]") ~= nil
end

---@param condition string
---@param yes formic.Arm
---@param no formic.Arm
---@return string[]? lines Nil if the branch should stay.
function Target:without_branch(condition, yes, no)
  local mode = self.unit.mode
  if mode ~= "sequential" and mode ~= "full" or follows_branch(self.unit, condition) then
    return nil
  end
  local outer, taken, total = self.unit:name("on"), self.unit:name("on"), 0
  local lines = { self:heeding(2, ("const bool %s = turn->on, %s = %s;"):format(outer, taken, condition)) }
  for _, arm in ipairs({ yes, no }) do
    lines[#lines + 1] = self:heeding(0, ("turn->on = %s & %s%s;"):format(outer, arm == no and "!" or "", taken))
    for _, line in ipairs(flow.flatten(arm.lines)) do
      local guarded, cost = guard(self, arm, line)
      if not cost or total + cost > BUDGET then
        return nil
      end
      lines[#lines + 1], total = self:heeding(cost, assert(guarded)), total + cost
    end
  end
  lines[#lines + 1] = self:heeding(0, ("turn->on = %s;"):format(outer))
  return cost_of(condition) and lines or nil
end

return Target
