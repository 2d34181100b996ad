-- Says what must be saved so that a callback which may bail out can be undone: see src/backend/native/rollback.h.
local C = require("formic.base.ffi")
local effects = require("formic.compile.ir.effects")
local fields = require("formic.compile.fields")
local ir = require("formic.compile.ir.instructions")
local operations = require("formic.compile.ir.operations")
local spaces = require("formic.language.spaces")
local state = require("formic.compile.emit.native.state")

local rollback = {}

---@param callback formic.Callback
---@return boolean
local function is_parallel(callback)
  return callback.mode == "parallel" or callback.mode == "cell"
end

---A layer that writes a few cells of a large space must not pay for a copy of them all.
---@param callback formic.Callback
---@return fun(ref: formic.FieldRef): boolean is_by_block
local function saved_by_block(callback)
  local others = effects.of_those(callback, function(instruction)
    return not operations[instruction.op].row
  end)
  return function(ref)
    return ref.owner == "cell" and not is_parallel(callback) and not others:may("writes", "field", ref)
  end
end

---An `apply` is undone as a refused one is, and an index remembers that someone has left it and come back.
---@param w formic.Writer
local function check_apply(w)
  local has_acted = false
  ir.walk(w.callback.body, function(instruction)
    local own = effects.of(instruction.op == "if" and {} or { instruction })
    has_acted = has_acted or own:may("writes", "position") or own:may("writes", "deaths")
    if has_acted and (own.writes.heap or own.writes.depth) then
      w.refuse(
        instruction,
        "an action's `apply` recurses or fills a table of unknown size after a move or a death",
        "put the move or the death last"
      )
    end
  end)
end

---@param w formic.Writer
---@param spellings table<string, formic.Spelling> It gains those that save a cell's block before they write it.
function rollback.prepare(w, spellings)
  local is_by_block = saved_by_block(w.callback.whole or w.callback)
  state.include(w, "src/backend/native/rollback.h")
  if w.callback.action then
    return check_apply(w)
  end
  for op, operation in pairs(operations) do
    local plain, place = spellings[op], operation.row
    if place then
      spellings[op] = function(_, write)
        if is_by_block(write.field) then
          local number = write.field.number
          local source = ("fmi_rollback_blocks(world, %d)"):format(number)
          local saved = state.pointer(w, "saved" .. number, "fmi_saved *", source)
          local is_kept = state.pointer(w, "is_kept" .. number, "const uint8_t *", source .. "->is_kept")
          local cell = w:operand(write[place])
          w:line("if (%s) fmi_rollback_keep(%s, %s, %s);", w:operand(write.predicate or true), saved, is_kept, cell)
        end
        return type(plain) == "string" and w:fill(plain, write) or plain(w, write)
      end
    end
  end
end

---@param callback formic.Callback
---@param installation string Statements that make `layer` run the callback.
---@return string statements
function rollback.installation(callback, installation)
  local model, lines = callback.model, {}
  local function save(what, ...)
    lines[#lines + 1] = ("  fmi_rollback_%s(%s);\n"):format(what, table.concat({ "world, layer", ... }, ", "))
  end
  -- The actions of a parallel layer wait until its turns are over, but for a move that concerns nobody else.
  local done = effects.of_those(callback, function(instruction)
    return not is_parallel(callback)
      or instruction.op == "move"
      or not effects.of({ instruction }).acts
      or instruction.blocks
  end)
  local is_by_block = saved_by_block(callback)
  for _, ref in ipairs(fields.all(model, { sort = "cell" })) do
    if done:may("writes", "field", ref) then
      save("cells", ref.number, tostring(is_by_block(ref)))
    end
  end
  local driven = {}
  for _, kind in ipairs(callback.layer.kinds or {}) do
    driven[kind] = true
  end
  for _, kind in ipairs(fields.kinds(model)) do
    for _, ref in ipairs(fields.all(model, fields.owner(kind))) do
      if done:may("writes", "field", ref) then
        save("entities", kind.number, ref.number)
      end
    end
    local moves = not kind.from and done:may("writes", "position", kind)
    for _, axis in ipairs(moves and spaces.of(model.space).axes or {}) do
      save("entities", kind.number, fields.axes(model, kind)[axis].number)
    end
    if driven[kind] or done:may("writes", "deaths", kind) or done:may("writes", "refusal", kind) then
      save("entities", kind.number, #kind.fields + C.FMI_FLAGS_COLUMN)
    end
  end
  for _, channel in ipairs(model.channels) do
    if done.writes.channel and done.writes.channel[channel] then
      save("channel", channel.number)
    end
  end
  if done.writes.store then
    save("store")
  end
  local format = "  if (fmi_rollback_begin(world, layer)) {\n%s%s  fmi_rollback_end(layer);\n  }\n"
  return format:format(installation, table.concat(lines))
end

return rollback
