-- The types that inference works with. A type is the set of things that a Lua value may be.
local complaints = require("formic.language.array_complaints")
local links = require("formic.language.links")
local wording = require("formic.base.wording")

---One thing that a value may be. Most are a single Lua value, known while compiling; a number, an entity, a cell or a
---text has a payload that is known only at run time.
---@class formic.Atom
---@field id integer Its tag at run time.
---@field sort string "nil", "boolean", "number", "string", "text", "entity", "cell", "frozen", "table", "function", ...
---@field value? any
---@field payload? table<string, formic.Operand> It is the same wherever the atom is met, as that of `self` is.
---@field [string] any

---@class formic.Type
---@field atoms formic.Atom[] In order of id. The list is shared, and never changed.
---@field low? number Bounds on its numbers, if they are known to be finite.
---@field high? number
---@field whole? boolean Its numbers are whole, and within 2^53.
---@field signed_zero? boolean A whole one may be -0, which an integer cannot hold.
---@field constant? number
---@field longest? number The most bytes in its text: a string that is known only at run time.

local types = {}

-- A boolean's tag is its value in C, and src/backend/native/texts.h knows all four.
types.FALSE = { id = 0, sort = "boolean", value = false }
types.TRUE = { id = 1, sort = "boolean", value = true }
types.NIL = { id = 2, sort = "nil" }
types.NUMBER = { id = 3, sort = "number" }
types.FIRST_FREE_ID = 4

local HIDDEN = {}

---@return table key For a member that no model can name.
function types.hidden_key()
  return setmetatable({}, HIDDEN)
end

---@param key any
---@return boolean
function types.is_hidden(key)
  return getmetatable(key) == HIDDEN
end

-- A table with this member stands for a function: see closures.lua.
types.CODE = types.hidden_key()

-- One with this member stands for a set: see set_values.lua.
types.PLAN = types.hidden_key()

-- A table's metatable is kept as one of its members.
types.METATABLE = types.hidden_key()

---@param atom formic.Atom
---@param key table A hidden one.
---@return boolean
local function has_member(atom, key)
  local members = atom.sort == "table" and atom.slots or atom.sort == "heap" and atom.members
  return members and members[key] ~= nil
end

---@param atom formic.Atom
---@return boolean
function types.is_kept_function(atom)
  return has_member(atom, types.CODE)
end

---@param atom formic.Atom
---@return boolean
function types.is_set(atom)
  return has_member(atom, types.PLAN)
end

---@param atom formic.Atom
---@return boolean
function types.is_truthy(atom)
  return atom ~= types.NIL and atom ~= types.FALSE
end

---@param atom formic.Atom
---@return boolean
function types.is_present(atom)
  return atom ~= types.NIL
end

---@param atom formic.Atom
---@return boolean
function types.is_number(atom)
  return atom == types.NUMBER
end

---@param atom formic.Atom
---@return boolean
function types.is_string(atom)
  return atom.sort == "string" or atom.sort == "text"
end

---@param atom formic.Atom
---@return boolean
function types.is_table(atom)
  local is_made = atom.sort == "table" or atom.sort == "heap"
  return is_made and not (types.is_kept_function(atom) or types.is_set(atom)) or atom.sort == "frozen"
end

---@param atom formic.Atom
---@return boolean known Whether it is one Lua value.
function types.is_known(atom)
  return atom == types.NIL or atom.value ~= nil
end

---@param type formic.Type
---@param sort string Or "pooled".
---@return boolean
function types.may_be(type, sort)
  local atoms = type.atoms --[[@as table]]
  if #atoms == 1 then
    return atoms[1].sort == sort or sort == "pooled" and atoms[1].pooled == true
  elseif not atoms.sorts then
    atoms.sorts = {}
    for _, atom in ipairs(atoms) do
      atoms.sorts[atom.sort], atoms.sorts.pooled = true, atoms.sorts.pooled or atom.pooled
    end
  end
  return atoms.sorts[sort] == true
end

---@param type formic.Type
---@param sort string
---@return formic.Atom? atom If it can be only that one thing.
function types.only(type, sort)
  return #type.atoms == 1 and type.atoms[1].sort == sort and type.atoms[1] or nil
end

---@param type formic.Type
---@return boolean known, any value The Lua value, if it is known while compiling.
function types.known(type)
  local atom = #type.atoms == 1 and type.atoms[1]
  if atom == types.NUMBER then
    return type.constant ~= nil, type.constant
  elseif atom and types.is_known(atom) then
    return true, atom.value
  end
  return false, nil
end

---@param type { low?: number, high?: number } Of a number.
---@param low number
---@param high number
---@return boolean
function types.within(type, low, high)
  return type.low ~= nil and type.low >= low and type.high <= high
end

---@param a? number
---@param b? number
---@return boolean
local function identical(a, b)
  return a == b and (a ~= 0 or 1 / a == 1 / b) or a ~= a and b ~= b
end

---@param a formic.Atom[]
---@param b formic.Atom[]
---@return formic.Atom[]
local function union(a, b)
  if a == b then
    return a
  end
  local all, i, j = {}, 1, 1
  while a[i] or b[j] do
    local left, right = a[i], b[j]
    local least = not right and left or left and left.id <= right.id and left or right
    all[#all + 1], i, j = least, left == least and i + 1 or i, right == least and j + 1 or j
  end
  return #all == #a and a or #all == #b and b or all
end

---@param atoms formic.Atom[] All different.
---@return formic.Atom[] atoms The same list, as a type has it.
function types.sorted(atoms)
  table.sort(atoms, function(a, b)
    return a.id < b.id
  end)
  return atoms
end

---@param a? formic.Type
---@param b formic.Type
---@return formic.Type joined A new table, with none of a value's operands.
function types.join(a, b)
  a = a or b
  local joined = { atoms = union(a.atoms, b.atoms) }
  joined.longest = a.longest and b.longest and math.max(a.longest, b.longest) or a.longest or b.longest
  if types.may_be(joined, "number") then
    a = types.may_be(a, "number") and a or b
    b = types.may_be(b, "number") and b or a
    if a.low and b.low then
      joined.low, joined.high = math.min(a.low, b.low), math.max(a.high, b.high)
    end
    joined.whole = a.whole and b.whole or nil
    joined.signed_zero = joined.whole and (a.signed_zero or b.signed_zero) or nil
    joined.constant = identical(a.constant, b.constant) and a.constant or nil
  end
  return joined
end

---@param type formic.Type
---@param joined formic.Type The join of `type` and another.
---@return boolean
function types.covers(type, joined)
  return #type.atoms == #joined.atoms
    and type.low == joined.low
    and type.high == joined.high
    and type.longest == joined.longest
    and not type.whole == not joined.whole
    and not type.signed_zero == not joined.signed_zero
    and identical(type.constant, joined.constant)
end

local LUA_TYPES =
  { frozen = "table", heap = "table", private = "table", step = "table", closure = "function", text = "string" }
for name in ("nil boolean number string table function"):gmatch("%S+") do
  LUA_TYPES[name] = name
end

---@param atom formic.Atom
---@return string type As Lua's `type` gives it.
function types.lua_type(atom)
  return types.is_kept_function(atom) and "function" or not types.is_set(atom) and LUA_TYPES[atom.sort] or "cdata"
end

---@param atom formic.Atom
---@return boolean
function types.is_function(atom)
  return types.lua_type(atom) == "function"
end

---@param atom formic.Atom
---@return string
function types.describe(atom)
  if types.is_known(atom) then
    return wording.describe(atom.value)
  end
  return atom.sort == "entity" and wording.a(atom.kind.name)
    or atom.sort == "link" and links.label(atom.kind.name)
    or atom.sort == "array" and complaints.label(atom.field.field, atom.is_row)
    or types.is_set(atom) and "a set"
    or atom.sort == "args" and "the arguments of " .. tostring(atom.action.handle)
    or (atom.sort == "world" or atom.sort == "store") and "the " .. atom.sort
    or "a " .. (LUA_TYPES[atom.sort] and types.lua_type(atom) or atom.sort)
end

return types
