-- Saves and copies of an engine's state.
local C = require("formic.base.ffi")
local ffi = require("ffi")
local status = require("formic.base.status")
local wording = require("formic.base.wording")

require("formic.base.headers")("src/live/snapshot.h")

local saves = {}
local out = ffi.new("fmi_snapshot *[1]")

---Frees a snapshot as soon as it has been used: the garbage collector cannot see the file that it keeps mapped.
---@param snapshot any
---@param use function
---@param ... any
---@return any result
local function using(snapshot, use, ...)
  local ok, result = pcall(use, snapshot, ...)
  C.fmi_snapshot_free(ffi.gc(snapshot, nil))
  if not ok then
    error(result, 0)
  end
  return result
end

---@param engine formic.Engine
---@return any snapshot With its space's place on the map.
local function placed(engine)
  return require("formic.engine.saved_frames").set(engine:snapshot(), engine.outline.space.frame)
end

---@param path string
---@return any snapshot
function saves.read(path)
  status.check(C.fmi_save_open(path, out, status.error))
  return ffi.gc(out[0], C.fmi_snapshot_free)
end

---@param snapshot any
---@return table<string, number|string|boolean>
function saves.params(snapshot)
  local params = {}
  for i = 0, snapshot.param_count - 1 do
    local param = snapshot.params[i]
    params[ffi.string(param.name)] = param.type == C.FM_PART_TEXT and ffi.string(param.text, param.length)
      or param.type == C.FM_PART_NUMBER and param.number
      or param.number ~= 0
  end
  return params
end

---Fails unless a save could be written there.
---@param engine formic.Engine
---@param path string
function saves.probe(engine, path)
  engine.claims:add(path, "SAVE", "the save")
  if path:find("%.lua$") then
    error(("%s is named like a model, which a save must not replace; choose another name"):format(path), 0)
  end
  status.check(C.fmi_save_probe(path, status.error))
end

---@param engine formic.Engine
---@param path string
---@param unsynced? boolean Do not wait for the disk.
function saves.write(engine, path, unsynced)
  engine.claims:add(path, "SAVE", "the save")
  local snapshot, names = placed(engine), wording.names(engine.outline.params)
  local params = C.fmi_snapshot_own(snapshot, #names, ffi.sizeof("fmi_snapshot_param"))
  params = ffi.cast("fmi_snapshot_param *", params ~= nil and params or error("no memory for a save", 0))
  for i, name in ipairs(names) do
    local param, value = params[i - 1], engine.outline.params[name].value
    param.name = name
    if type(value) == "string" then
      param.type, param.text, param.length = C.FM_PART_TEXT, value, #value
    elseif type(value) == "boolean" then
      param.type, param.number = C.FM_PART_BOOL, value and 1 or 0
    else
      param.type, param.number = C.FM_PART_NUMBER, value
    end
  end
  snapshot.model, snapshot.params, snapshot.param_count = engine.outline.name, params, #names
  using(snapshot, function()
    status.check(C.fmi_save_write(snapshot, path, not unsynced, status.error))
  end)
end

---@param snapshot any
---@param engine formic.Engine
---@return string? dropped
local function restore(snapshot, engine)
  require("formic.engine.saved_frames").check(snapshot, engine.outline.space.frame)
  local report = ffi.new("fm_load_report") --[[@as any]]
  status.check(C.fmi_world_restore(engine.world, snapshot, report, status.error))
  engine.seed = tonumber(snapshot.seed) --[[@as integer]]
  return report.dropped[0] ~= 0 and ffi.string(report.dropped) or nil
end

---Gives one engine the state of another, or fails and changes nothing.
---@param from formic.Engine
---@param to formic.Engine
---@param kept formic.Dropped What earlier reloads dropped. The parts of it that `to` has a place for come back.
---@return formic.Dropped kept With what this one drops.
---@return string? dropped
function saves.migrate(from, to, kept)
  local after, lost
  local dropped = using(placed(from), function(snapshot)
    after, lost = require("formic.engine.dropped").exchange(kept, snapshot, to.world)
    return restore(snapshot, to)
  end)
  lost[#lost + 1] = dropped
  return after, lost[1] and table.concat(lost, ", ")
end

---@param engine formic.Engine
---@param place integer Of a link kind, from 1.
---@return table[] records
function saves.links(engine, place)
  local reader = require("formic.engine.snapshot_reader")
  return using(engine:snapshot(), function(snapshot)
    local kind, records = snapshot.links[place - 1], {}
    local columns = reader.links(snapshot, kind)
    for row = 0, kind.count - 1 do
      records[row + 1] = reader.record(columns, row)
    end
    return records
  end)
end

---@param engine formic.Engine
---@return number bytes
function saves.size(engine)
  return tonumber(using(placed(engine), C.fmi_save_size)) --[[@as number]]
end

---@param engine formic.Engine
---@return any copy An `fmi_blob` that holds an unsealed save.
function saves.copy(engine)
  local copy = ffi.gc(ffi.new("fmi_blob"), C.fmi_blob_free)
  using(placed(engine), function(snapshot)
    status.check(C.fmi_blob_pack(copy, snapshot, status.error))
  end)
  return copy
end

---@param engine formic.Engine
---@param copy any
---@param trusted boolean Whether it came from `saves.copy`.
function saves.paste(engine, copy, trusted)
  status.check(C.fmi_save_unpack(copy.data, copy.size, trusted, out, status.error))
  using(out[0], restore, engine)
end

---@param engine formic.Engine
---@return string save Without the model's name and parameters.
function saves.to_string(engine)
  local copy = saves.copy(engine)
  C.fmi_save_seal(copy.data, copy.size)
  local bytes = ffi.string(copy.data, copy.size)
  C.fmi_blob_free(copy)
  return bytes
end

---@param engine formic.Engine
---@param bytes string
function saves.from_string(engine, bytes)
  local copy = ffi.gc(ffi.new("fmi_blob"), C.fmi_blob_free)
  status.check(C.fmi_blob_set(copy, bytes, #bytes, status.error))
  saves.paste(engine, copy, false)
  C.fmi_blob_free(copy)
end

---A model may be renamed; but one with another name and no state in common is another model.
---@param snapshot any
---@param outline formic.Outline
local function refuse_foreign(snapshot, outline)
  local name = ffi.string(snapshot.model)
  if name == "" or name == outline.name then
    return
  end
  local reader = require("formic.engine.snapshot_reader")
  local kinds = reader.by_name(snapshot.kinds, snapshot.kind_count)
  local channels = reader.by_name(snapshot.fields, snapshot.field_count)
  local cell = reader.by_name(snapshot.cell.columns, snapshot.cell.count)
  for _, list in ipairs({ outline.kinds, outline.channels, outline.space.fields }) do
    for _, item in ipairs(list) do
      if kinds[item.name] or channels[item.name] or cell[item.name] then
        return
      end
    end
  end
  error(('it is a save of the model "%s", which has no state in common with "%s"'):format(name, outline.name), 0)
end

---@param snapshot any
---@param engine formic.Engine
---@return string? dropped
local function take(snapshot, engine)
  refuse_foreign(snapshot, engine.outline)
  local dropped, params = { restore(snapshot, engine) }, engine.outline.params
  for _, name in ipairs(wording.names(saves.params(snapshot))) do
    dropped[#dropped + 1] = not params[name] and "parameter " .. name or nil
  end
  -- A save lists every parameter. Those that are at their defaults should go on following the model's file.
  for name, param in pairs(params) do
    if param.value == param.default then
      engine.overrides[name] = nil
    end
  end
  return dropped[1] and table.concat(dropped, ", ")
end

---Begins a run from a save, in a world that may have made others. Its draws come from another seed from there on.
---@param engine formic.Engine
---@param snapshot any
---@param seed integer
---@return string? dropped
function saves.branch(engine, snapshot, seed)
  local dropped = take(snapshot, engine)
  engine.seed, engine.world.seed, engine.world.resets = seed, seed, engine.world.resets + 1
  return dropped
end

---@param path string
---@param use fun(snapshot: any): any
---@return any result
local function loading(path, use)
  local ok, result = pcall(using, saves.read(path), use)
  if not ok then
    error(("cannot load %s: %s"):format(path, result), 0)
  end
  return result
end

---Gives an engine the state, the seed and the parameters of a save, or fails and changes nothing.
---@param engine formic.Engine
---@param path string
---@return string? dropped
function saves.load(engine, path)
  return loading(path, function(snapshot)
    local version, same = engine:version(), true
    for name, value in pairs(saves.params(snapshot)) do
      local param = engine.outline.params[name]
      same, version.params[name] = same and (not param or param.value == value), value
    end
    if same then
      return take(snapshot, engine)
    end
    return engine:replace(version, function(other)
      return take(snapshot, other)
    end)
  end)
end

---Opens a model with the state of a save. The seed and the parameters in `options` go before those of the save.
---@param options formic.EngineOptions
---@param path string
---@param open_empty fun(options: formic.EngineOptions): formic.Engine
---@return formic.Engine engine, string? dropped
function saves.resume(options, path, open_empty)
  local dropped
  local engine = loading(path, function(snapshot)
    options.inherited = saves.params(snapshot)
    options.outputs = options.outputs or {}
    options.outputs.resumed = true
    return open_empty(options):attempt(function(opened)
      opened.claims:add(path, "RESUMED", "the save")
      dropped = saves.branch(opened, snapshot, options.seed or tonumber(snapshot.seed) --[[@as integer]])
      if not opened.outputs.overlay then
        opened.states:ask({ name = "observe_resumed" })
      end
    end)
  end)
  return engine, dropped
end

return saves
