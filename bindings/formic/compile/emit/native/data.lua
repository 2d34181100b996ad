-- How C spells what comes from data files, and how it holds their contents: see compile/packed.lua.
local Writer = require("formic.compile.emit.writer")
local ffi = require("ffi")
local fill = require("formic.compile.emit.fill")
local packed = require("formic.compile.packed")
local state = require("formic.compile.emit.native.state")

local data = {}

---@type table<string, formic.Spelling>
local spellings = {}
data.spellings = spellings

---@param w formic.Writer
---@param block formic.Packed
---@return string code A pointer to its items, or to its bytes.
local function pointer(w, block)
  if not w.packed[block.name] then
    w.packed[#w.packed + 1], w.packed[block.name] = block, true
    table.insert(
      w.definitions,
      (w.options.published and "extern const char %s[];" or "static void *%s;"):format(block.name)
    )
  end
  return ("((const %s *)%s)"):format(block.type and block.type.ctype or "char", block.name)
end

function spellings.packed_item(w, item)
  return pointer(w, item.packed) .. w:fill("[$1]", item)
end

function spellings.random_point(w, draw)
  state.include(w, "src/world/areas.h")
  w:define(
    draw,
    w:fill(("fmn_drew(turn, fmi_random_point(fmn_core(turn), %s + $1))"):format(pointer(w, draw.packed)), draw)
  )
  w:define(draw.results[1], "turn->context->second")
end

function spellings.contains(w, test)
  state.include(w, "src/space/shapes.h")
  local members = { test.count }
  for i, name in ipairs({ "first_part", "first_point", "roles", "packed" }) do
    members[i + 1] = pointer(w, test[name])
  end
  return w:fill(("fmi_shapes_contains(&(fmi_shapes){%s}, $1, $r2, $r3)"):format(table.concat(members, ", ")), test)
end

function spellings.paste(w, paste)
  local raster = paste.packed --[[@as formic.PackedRaster]]
  state.include(w, "src/world/paste.h")
  local call = ("fmi_paste(fmn_core(turn), &(fmi_raster){%s, %d, %d, %d, %s}, %s, %s, $r1, $r2, $r3, $4) < 0"):format(
    pointer(w, raster),
    raster.type.constant,
    raster.width,
    raster.height,
    Writer.real_literal(raster.gap),
    paste.field and "&$column" or "0",
    paste.channel and "$channel" or "FM_NONE"
  )
  state.fail_core_if(w, w:fill(call, paste), paste)
end

function spellings.import(w, import)
  state.include(w, "src/network/imports.h")
  local format = "fmn_drew(turn, fmi_%s(%s, %s.kind, %s, %s))"
  local context, into = w:fill("fmn_core_at(turn, $top)", import), state.kind(w, import.made or import.young)
  w:define(import, format:format(import.call, context, into, pointer(w, import.packed), Writer.quote(import.file)))
  state.fail_core_if(w, "turn->context->error.status", import)
  w:define(import.results and import.results[1], "turn->context->second")
  w:define(import.results and import.results[2], "turn->context->third")
end

---@param callbacks formic.Callback[]
---@return formic.Packed[] blocks Each that they use, once.
function data.blocks(callbacks)
  local blocks, seen = {}, {}
  for _, callback in ipairs(callbacks) do
    for _, block in ipairs(callback.code.packed) do
      blocks[#blocks + 1], seen[block.name] = not seen[block.name] and block or nil, true
    end
  end
  return blocks
end

---@param block formic.Packed
---@return string source For a page.
function data.definition(block)
  local literal = packed.literal(ffi.string(block.start, block.size))
  return ("__attribute__((aligned(8))) const char %s[] = "):format(block.name) .. literal .. ";\n"
end

local BORROWING = [[
void *fmi_shared_find(const char *), fmi_shared_release(void *);
__attribute__((constructor)) static void $name_hold(void) { $name = fmi_shared_find("$name"); }
__attribute__((destructor)) static void $name_release(void) { fmi_shared_release($name); }
]]

---@param block formic.Packed It must be held until the library has been loaded.
---@return string source For a library.
function data.borrowing(block)
  return fill(BORROWING, { name = block.name })
end

return data
