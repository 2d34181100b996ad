-- Finds the private start of a turn: the work that depends on nothing but the held row, its draws and constants.
--
-- A batch of turns does that part first. No turn can tell, and what is left of each is short and starts from known
-- places: memory can be asked for in good time, and a wrongly guessed branch is found out sooner. The start ends at
-- the first branch or check, so it holds nothing that one of those protects.

---@class formic.Stages
---@field early string[]
---@field late string[]
---@field draws integer Made early.
---@field changed table<string, boolean> The locals that are given a value early.
---@field carried { ctype: string, name: string, constant?: boolean }[] Those of them that are read late.

local SCALAR = { double = true, float = true }
for bits in ("8 16 32 64"):gmatch("%d+") do
  SCALAR["int" .. bits .. "_t"], SCALAR["uint" .. bits .. "_t"] = true, true
end

-- What no driver can change.
local FIXED = { "state%->variable", "state%->tick", "state%->seed", "state%->rock", "state%->data_globals" }
FIXED[#FIXED + 1] = "state%->kind%d+%.id%)%[self%]"
FIXED[#FIXED + 1] = "^fmn_draw%(turn, 1%)$"

---@param code string
---@param ctypes table<string, string> Of the locals that can be carried.
---@return boolean
local function is_private(code, ctypes)
  for _, pattern in ipairs(FIXED) do
    code = code:gsub(pattern, "")
  end
  for name in code:gmatch("%f[%w_]v%d+_[%w_]+") do
    if not ctypes[name] then
      return false
    end
  end
  return not (code:find("state") or code:find("turn") or code:find("[^=!<>]=[^=]") or code:find("&[%a(]"))
end

---@param line string
---@param ctypes table<string, string> It gains the constant that the line defines.
---@return string[]? names Of what it gives a value, if that is all it does, and privately.
local function private_writes(line, ctypes)
  local ctype, name, code = line:match("^const ([%w_]+) (t%d+) = (.*);$")
  if ctype then
    ctypes[name] = ctype
    return SCALAR[ctype] and is_private(code, ctypes) and { name } or nil
  end
  local names = {}
  local rest = line:gsub(" ?([%w_]+) = ([^;]*);", function(assigned, value)
    names[#names + 1] = assigned
    return ctypes[assigned] and is_private(value, ctypes) and ""
  end)
  return rest == "" and names or nil
end

---@param unit formic.Unit
---@return table<string, string> ctypes
local function variables(unit)
  local ctypes = {}
  for _, member in ipairs(unit.target.held.members) do
    ctypes[member.name] = member.ctype
  end
  for _, declaration in ipairs(unit:declarations()) do
    local ctype, name = declaration:match("^([%w_]+) ([%w_]+) = 0;$")
    if SCALAR[ctype] then
      ctypes[name] = ctype
    end
  end
  return ctypes
end

---@param unit formic.Unit
---@param ctypes table<string, string>
---@return integer length In statements, up to the last that is worth doing early. 0 if none draws or moves.
local function private_length(unit, ctypes)
  local length, worthwhile = 0, false
  for i, line in ipairs(unit.statements) do
    if not unit.target.deferrable[line] and not private_writes(line, ctypes) then
      break
    end
    local telling = line:find("fmn_draw") or line:find("^me_[xy] ")
    length, worthwhile = (telling or line:find("^me_")) and i or length, worthwhile or telling ~= nil
  end
  return worthwhile and length or 0
end

---@param unit formic.Unit
---@return formic.Stages
return function(unit)
  local ctypes = unit.target.held and variables(unit) or {}
  local length = unit.target.held and private_length(unit, ctypes) or 0
  local stages, written, waiting = { early = {}, late = {}, draws = 0, changed = {}, carried = {} }, {}, {}
  for i, line in ipairs(unit.statements) do
    if i > length or unit.target.deferrable[line] then
      stages.late[#stages.late + 1] = (i > length or not waiting[line]) and line or nil
      waiting[line] = true
    else
      stages.early[#stages.early + 1], stages.draws = line, stages.draws + (line:find("fmn_draw") and 1 or 0)
      for _, name in ipairs(assert(private_writes(line, ctypes))) do
        written[#written + 1], stages.changed[name] = not stages.changed[name] and name or nil, true
      end
    end
  end
  local late = table.concat(stages.late, "\n")
  for _, name in ipairs(written) do
    if name:find("^me_") or late:find("%f[%w_]" .. name .. "%f[^%w_]") then
      table.insert(stages.carried, { ctype = ctypes[name], name = name, constant = name:find("^t") ~= nil })
    end
  end
  return stages
end
