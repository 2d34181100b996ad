-- What rewritten source calls: see syntax/rewrite.lua. Each is small enough for LuaJIT to inline, and most fold away.
local C = require("formic.base.ffi")
local arithmetic = require("formic.language.arithmetic")
local array_copies = require("formic.runtime.array_copies")
local array_complaints = require("formic.language.array_complaints")
local buffered = require("formic.runtime.buffered")
local call_guards = require("formic.runtime.call_guards")
local chains = require("formic.runtime.sets.chains")
local classes = require("formic.runtime.classes")
local enums = require("formic.runtime.enums")
local errors = require("formic.language.errors")
local hidden_verbs = require("formic.runtime.hidden_verbs")
local is_array = require("formic.language.sequences").is_array
local lazy = require("formic.runtime.lazy")
local lengths = require("formic.base.lengths")
local poll = require("formic.runtime.poll")
local session = require("formic.language.session")
local tail_calls = require("formic.runtime.tail_calls")
local wording = require("formic.base.wording")

local metatable_of, rawget, type = debug.getmetatable, rawget, type
local registers, frozen_values, shapes = session.registers, session.frozen_values, session.shapes

local ADVICE = "which is frozen once the model has loaded; keep state in `memory`, `model:globals` or `world.store`"
local LONGEST_CHAIN = 100 -- of metatables, after which LuaJIT gives up too

local guards = {
  poll = poll,
  receiver = chains.receiver,
  passing = chains.passing,
  loop = chains.loop,
  surplus = call_guards.surplus,
  picked = call_guards.picked,
  real = arithmetic.real,
  modulo = arithmetic.modulo,
  test = buffered.test,
  outcome = buffered.outcome,
  answer = buffered.answer,
  ask = buffered.ask,
  asked = buffered.asked,
  plain = buffered.plain,
  within = hidden_verbs.within,
  actor = hidden_verbs.actor,
  equal = enums.equal,
  sources = array_copies.sources,
  stored = array_copies.stored,
  later = lazy.initialise,
  same = tail_calls.same,
  call = tail_calls.call,
  method = tail_calls.method,
}

---Begins a function that may be recursive. If the stack overflows, LuaJIT cannot always tell where.
---@param site integer
function guards.enter(site)
  registers.entered = site
  poll()
end

---@generic T
---@param object T
---@param name string
---@return T
function guards.unfrozen(object, name)
  if frozen_values[object] and type(object) == "table" then
    errors.fail("cannot write to the table `%s`, %s", name, ADVICE)
  end
  return object
end

---@param meta table
---@param name string
---@param depth integer
local function check_newindex(meta, name, depth)
  local target = rawget(meta, "__newindex")
  if type(target) == "table" and depth < LONGEST_CHAIN then
    if frozen_values[target] then
      errors.fail("cannot write to the `__newindex` table of `%s`, %s", name, ADVICE)
    end
    local further = metatable_of(target)
    if further then
      check_newindex(further, name, depth + 1)
    end
  end
end

---Before a write to a table that is not frozen itself, but whose metatable may pass the write on.
---@param object table
---@param name string
---@return table
function guards.forward(object, name)
  local meta = metatable_of(object)
  if meta then
    check_newindex(meta, name, 1)
  end
  return object
end

local unfrozen, forward = guards.unfrozen, guards.forward

---@generic T
---@param object T
---@param name string
---@return T
function guards.write(object, name)
  if type(object) == "table" then
    forward(unfrozen(object, name), name)
  elseif type(object) ~= "cdata" and type(object) ~= "userdata" then
    errors.fail("attempt to index `%s` (a %s value)", name, type(object))
  end
  return object
end

---@param target table
---@param meta? table
---@return table
local function set_new_metatable(target, meta)
  if meta ~= nil and type(meta) ~= "table" then
    errors.fail("bad argument #2 to 'setmetatable' (nil or table expected)")
  end
  return setmetatable(target, classes.metatable(meta))
end

---A model's `setmetatable`.
---@param target table
---@param meta? table
---@return table
local function set_metatable(target, meta)
  return set_new_metatable(unfrozen(target, "given to setmetatable"), meta)
end
guards.set_metatable = set_metatable

---@param func any It is about to be given a table that the caller has just made.
---@return any func If it is `setmetatable`, one that does not look the table up, so that LuaJIT need not make it.
function guards.for_new(func)
  return rawequal(func, set_metatable) and set_new_metatable or func
end

---@param func any It is about to give something that only the first thread looks into: see syntax/first_thread.lua.
---@return any func If it is `formats.read` on another thread, one that makes no records.
function guards.unseen(func)
  local formats = package.loaded["formic.formats"]
  if session.worker == 0 or not (formats and rawequal(func, formats.read)) then
    return func
  end
  return function(path, options)
    session.reading_unseen = true
    return func(path, options)
  end
end

---`class.__index = class`: see classes.lua.
---@param class any
---@param name string
function guards.own_index(class, name)
  if not (frozen_values[class] and type(class) == "table") then
    guards.write(class, name).__index = class
  elseif not classes.is_own_index(class) then
    errors.fail("cannot write to the table `%s`, which is frozen; set its `__index` while the model loads", name)
  end
end

---@param writer function It asks no metatable.
---@param name string
---@return function writer One that refuses a frozen table as its first argument.
function guards.raw_writer(writer, name)
  local label = "given to " .. name
  return function(target, ...)
    if is_array(target) then
      errors.fail("%s", array_complaints.only_tables(name, wording.describe(target)))
    elseif type(target) ~= "table" then
      errors.fail("%s needs a table, got %s", name, type(target))
    end
    return writer(unfrozen(target, label), ...)
  end
end

---Two views of one thing are equal but are not the same object, so a table would not find one by the other.
---@generic T
---@param key T
---@return T
function guards.key(key)
  if type(key) == "cdata" and session.frozen and not frozen_values[key] then
    errors.fail("a view cannot be a table's key; use an entity's `id`, or a cell's `y * world.width + x`")
  end
  return key
end

---@param name string
function guards.global(name)
  if session.frozen then
    errors.fail("cannot write to the global `%s` (is `local` missing?), %s", name, ADVICE)
  end
end

---@return boolean
function guards.frozen()
  return session.frozen
end

---@param born_frozen boolean Whether the call that declared the variable began after loading.
---@param name string
function guards.upvalue(born_frozen, name)
  if session.frozen and not born_frozen then
    errors.fail("cannot write to the upvalue `%s`, %s", name, ADVICE)
  end
end

local upvalue = guards.upvalue

---To write the value that is there already changes nothing, as when a library checks its settings again.
---@generic T
---@param born_frozen boolean
---@param name string
---@param old any
---@param new T
---@return T
function guards.renew(born_frozen, name, old, new)
  if not (born_frozen or rawequal(old, new) and (type(old) ~= "number" or 1 / old == 1 / new)) then
    upvalue(born_frozen, name)
  end
  return new
end

---@param value any
---@return boolean
local function has_pow(value)
  return rawget(debug.getmetatable(value) or {}, "__pow") ~= nil
end

---@param base any
---@param exponent any
---@return any
function guards.pow(base, exponent)
  if type(base) ~= "number" or type(exponent) ~= "number" then
    if not (tonumber(base) and tonumber(exponent)) or type(base) == "cdata" or type(exponent) == "cdata" then
      if type(base) == "cdata" or type(exponent) == "cdata" or has_pow(base) or has_pow(exponent) then
        return base ^ exponent
      end
      errors.fail("attempt to perform arithmetic on a %s value", tonumber(base) and type(exponent) or type(base))
    end
    base, exponent = tonumber(base), tonumber(exponent)
  end
  if exponent == 2 then
    return base * base
  end
  return (C.fm_pow(base, exponent))
end

---LuaJIT may negate or multiply a whole number as an integer, and so lose the sign of -0. It never divides as one.
---@param value any
---@return any
function guards.negate(value)
  if type(value) == "number" then
    return value / -1
  elseif type(value) == "nil" or type(value) == "boolean" then
    errors.fail("attempt to perform arithmetic on a %s value", type(value))
  end
  return -value
end

---A loop's start or step of -0 is 0, since LuaJIT's compiler counts in integers where its interpreter keeps the sign.
---A step of NaN loses its sign too, which differs by processor and decides whether the loop begins.
---@param value any
---@return any
function guards.unsign(value)
  value = type(value) == "string" and tonumber(value) or value
  return type(value) == "number" and (value == value and value + 0 or math.abs(value)) or value
end

---@param value any
---@param name string|false
---@return integer
function guards.length(value, name)
  local sort = type(value)
  if sort == "nil" or sort == "boolean" or sort == "number" or sort == "function" then
    local what = ("a %s value"):format(sort)
    errors.fail("attempt to get length of %s", name and ("`%s` (%s)"):format(name, what) or what)
  end
  return (lengths.of(value))
end

---Fails here, with the name, for what the guard that gets it could not index.
---@generic T
---@param object T
---@param name string
---@return T
function guards.indexed(object, name)
  local sort = type(object)
  if sort == "nil" or sort == "boolean" or sort == "number" or sort == "function" then
    errors.fail("attempt to index `%s` (a %s value)", name, sort)
  end
  return object
end

local indexed, held = guards.indexed, nil

---Keeps the owner of a compared field for `release`, where naming it again would work it out again.
---@generic T
---@param object T
---@param name string
---@return T
function guards.hold(object, name)
  held = indexed(object, name)
  return object
end

---@return any
function guards.release()
  local object = held
  held = nil
  return object
end

---Notes where an action is emitted, for an error that shows only when it is resolved.
---@generic T
---@param object T
---@param site integer
---@return T
function guards.site(object, site)
  if type(object) == "cdata" then
    registers.site = site
  elseif object == nil then
    errors.fail("attempt to call a method of a nil value")
  end
  return object
end

---Notes that a call's last argument always has the same keys, which then need checking only once.
---@param fields table
---@param site integer
---@param keys string
---@return table
function guards.shape(fields, site, keys)
  registers.shape = site
  if not shapes[site] then
    shapes[site] = keys
  end
  return fields
end

return guards
