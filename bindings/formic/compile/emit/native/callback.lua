-- Writes one callback as C: its state, its turn, and the runner that the core calls.
local Writer = require("formic.compile.emit.writer")
local effects = require("formic.compile.ir.effects")
local events = require("formic.compile.emit.native.events")
local fields = require("formic.compile.fields")
local fill = require("formic.compile.emit.fill")
local heap = require("formic.compile.emit.native.heap")
local rollback = require("formic.compile.emit.native.rollback")
local runners = require("formic.compile.emit.native.runners")
local session = require("formic.language.session")
local state = require("formic.compile.emit.native.state")

---@class formic.NativeOptions
---@field parameters string The C array of those that may change.
---@field most_scratch integer In bytes, for one callback on one thread.
---@field published? boolean It is for a page, where nobody listens, and which must not show its author's folders.

---What a callback needs of each thread's workspace.
---@class formic.CallbackScratch
---@field bytes integer For its long arrays.
---@field ways? integer The paths whose steps it holds at once, if it searches at all.
---@field scans? integer The copies of the store that it holds at once.

---@class formic.NativeCallback
---@field source string
---@field headers string[]
---@field packed formic.Packed[] What it declares, for another file to define.
---@field scratch formic.CallbackScratch
---@field reservations string Statements that reserve the scratch.
---@field installation? string Statements that make `layer` run it.

local BYTES = { bool = 1, u8 = 1, i16 = 2, i32 = 4, i64 = 8, f64 = 8, text = 128 }

---@type formic.Target
local TARGET = {
  spellings = {},
  attributes = {},
  ctypes = { span = "fmi_span", text = "fmi_text", record = "fmn_record", sorter = "fmn_sorter" },
  context = "$state_type *state, fmn_turn *turn, const uint32_t top",
  passed = "state, turn, $top",
  maths = "fm_",
  lacks = "here",
}
for _, part in ipairs({
  events.spellings,
  require("formic.compile.emit.native.data").spellings,
  heap.spellings,
  require("formic.compile.emit.native.actions"),
  require("formic.compile.emit.native.array_fields").spellings,
  require("formic.compile.emit.native.links"),
  require("formic.compile.emit.native.maths"),
  require("formic.compile.emit.native.queries"),
  require("formic.compile.emit.native.texts"),
  require("formic.compile.emit.native.world"),
}) do
  for op, spelling in pairs(part) do
    TARGET.spellings[op] = spelling
  end
end

local attributes = TARGET.attributes

for _, attribute in ipairs({ "kind", "asker", "victim", "young" }) do
  attributes[attribute] = function(w, instruction)
    return state.kind(w, instruction[attribute])
  end
end

function attributes.link(w, instruction)
  state.include(w, "src/backend/native/networks.h")
  return state.kind(w, instruction.link)
end

function attributes.column(_, instruction)
  return state.column(instruction.field)
end

function attributes.channel(_, instruction)
  return tostring(instruction.channel.number)
end

function attributes.predicate(w, instruction)
  return w:operand(instruction.predicate or true)
end

-- The core has a twin of each of these for a space with a depth.
for _, name in ipairs({ "move", "move_to", "place", "spawn_at", "in_cell", "cell_count" }) do
  attributes["fmi_" .. name] = function(w)
    return (w.space.sizes.z and "fmi_cube_" or "fmi_") .. name
  end
end

function attributes.top(w)
  return w.top
end

function attributes.state_type(w)
  return w.callback.name .. "_state"
end

---What a turn ends with when a function that it called has failed.
function attributes.called(w, call)
  return state.failure(w, call.tail and call.from or not call.tail and call or nil)
end

---Whether the stream of the turn is an entity's.
function attributes.of_entity(w)
  return w.callback.mode == "apply" and "turn->ids != 0" or w.callback.layer.kinds and "1" or "0"
end

---The number of the line that an action comes from.
function attributes.site(w, instruction)
  if not w.sites then
    w.sites = {}
    for site = #session.sites, 1, -1 do
      w.sites[session.sites[site]] = site
    end
  end
  return tostring(w.sites[instruction.where] or 0)
end

function attributes.core_from_here(w, instruction)
  return ("fmn_core_from(turn, %s)"):format(attributes.site(w, instruction))
end

function attributes.path(w, instruction)
  state.include(w, "src/world/workspace.h")
  if not w.paths[instruction.path] then
    w.paths[instruction.path], w.scratch.ways = w.scratch.ways or 0, (w.scratch.ways or 0) + 1
  end
  return tostring(w.paths[instruction.path])
end

---Long arrays lie in room that the callback has to itself, and that is never cleared. What a turn finds there is 0, or
---was put in that very array by an earlier turn, so a read whose result is discarded is as safe as a local's.
function TARGET.declare(w, variable)
  if not variable.long then
    return nil
  end
  local ctype, name, callback = w:ctype(variable.type), w:name(variable), w.callback.name
  table.insert(w.long_arrays, ("%s %s[%d];"):format(ctype, name, variable.size))
  w.scratch.bytes = w.scratch.bytes + BYTES[variable.type] * variable.size
  w.longest = w.longest and w.longest.size >= variable.size and w.longest or variable
  if w.scratch.bytes > w.options.most_scratch then
    local reason = ("its lists may need over %d MiB"):format(w.options.most_scratch / 2 ^ 20)
    w.refuse(w.longest, reason, "lower a capacity, or the limit of a loop")
  end
  state.include(w, "src/world/workspace.h")
  local room =
    state.pointer(w, "lists", callback .. "_lists *", ('fmi_workspace_lists(context, "%s")'):format(callback))
  local failure = state.failure(w, variable, "there is no memory for this list")
  return ("if (FMN_UNLIKELY(!%s)) return %s; %s *const %s = %s->%s;"):format(room, failure, ctype, name, room, name)
end

local SOURCE = [[
$definitions
typedef struct {
  fmn_turn turn;
  $members
} $name_state;
FMI_INLINE $name_state $name_begin(fm_context *context) {
  fm_world *world = context->world;
  return ($name_state){fmn_begin(context), $sources};
}
$functions
$turns]]

local INSTALLATION = [[
  layer->run = $name;
  layer->pack = $packer;
  layer->unwritten = ~($written);
  layer->uncopied = ~($copied);
  layer->swapped = $swapped;
]]

---A parallel layer needs a second copy only of what it both writes and looks at. Where a cell rule writes every cell
---of such a field, the two copies can simply change places.
---@param w formic.Writer
---@return string statements
local function installation(w)
  local callback, masks = w.callback, { written = "0", copied = "0", swapped = "0" }
  -- These may write anything, but they wait for the end of such a layer.
  local turns = effects.of_those(callback, function(instruction)
    return instruction.op ~= "perform" and instruction.op ~= "swap"
  end)
  for i, ref in
    ipairs(fields.all(callback.model, { sort = callback.kind and "entity" or "cell", kind = callback.kind }))
  do
    local written, swapped = turns:may("writes", "field", ref), callback.swapped and callback.swapped[ref]
    local copied = written and not swapped and turns:may("looks", "field", ref)
    for name, is_set in pairs({ written = written, copied = copied, swapped = swapped }) do
      masks[name] = masks[name] .. (is_set and (" | 1ull << %d"):format(i - 1) or "")
    end
  end
  masks.name, masks.packer = callback.name, w.packer or "0"
  return fill(INSTALLATION, masks) .. (w.footprint and w.footprint.statement or "")
end

---@param w formic.Writer
---@return string statements
local function reservations(w)
  local scratch, name = w.scratch, w.callback.name
  local threads = (w.callback.mode == "full" or w.callback.mode == "sequential") and "1" or "world->threads"
  local lists = ('  fmi_reserve_lists(world, "%s", sizeof(%s_lists), %s);\n'):format(name, name, threads)
  return (scratch.ways and ("  fmi_reserve_searches(world, %d);\n"):format(scratch.ways) or "")
    .. (scratch.scans and ("  fmi_reserve_scans(world, %d);\n"):format(scratch.scans) or "")
    .. (w.long_arrays[1] and lists or "")
    .. heap.reservation(w)
end

---@param callback formic.Callback
---@param options formic.NativeOptions
---@return formic.NativeCallback
local function emit(callback, options)
  if callback.handlers then
    return events.layer(callback, options, emit)
  end
  local spellings = setmetatable({}, { __index = TARGET.spellings })
  local w = Writer.new(setmetatable({ spellings = spellings }, { __index = TARGET }), callback)
  w.options, w.effects, w.scratch = options, effects.of(callback.body), { bytes = 0 }
  w.pointers, w.headers, w.paths, w.long_arrays, w.settlements, w.top = {}, {}, {}, {}, {}, "top"
  w.stale, w.packed = {}, {}
  local is_undone = callback.may_bail_out and not options.published -- a page has no Lua to go back to
  if is_undone then
    rollback.prepare(w, spellings)
  end
  local parts, members, sources = { name = callback.name, functions = w:functions() }, {}, {}
  w.top = "0"
  parts.turns = runners(w)
  for i, pointer in ipairs(w.pointers) do
    members[i], sources[i] = ("%s %s;"):format(pointer.ctype, pointer.name), pointer.source
  end
  if w.long_arrays[1] then
    table.insert(
      w.definitions,
      ("typedef struct { %s } %s_lists;"):format(table.concat(w.long_arrays, " "), callback.name)
    )
  end
  parts.members, parts.sources = table.concat(members, " "), table.concat(sources, ", ")
  parts.definitions = table.concat(w.definitions, "\n")
  local installed = callback.layer and not callback.whole and installation(w)
  return {
    source = fill(SOURCE, parts),
    headers = { unpack(w.headers) },
    packed = { unpack(w.packed) },
    scratch = w.scratch,
    reservations = reservations(w),
    installation = installed and is_undone and rollback.installation(callback, installed) or installed,
  }
end

return emit
