-- Keeps the entities of each run on disk, until the tables are written. Each worker appends to a file of its own for
-- each kind, in blocks:
--
--     CHECKSUM <space> LENGTH <line end> BYTES
--
-- A run's first block has the headings, and the others have rows of CSV that begin with the tick. Each heading and row
-- ends with a zero byte, which no name can hold. The run's record has their address, @FILE:FROM:TO.
local C = require("formic.base.ffi")
local Failure = require("formic.base.failure")
local column_rows = require("formic.formats.column_rows")
local contents = require("formic.files.contents")
local csv = require("formic.formats.csv.writer")
local ffi = require("ffi")
local folders = require("formic.files.folders")
local paths = require("formic.files.paths")
local reader = require("formic.engine.snapshot_reader")

local entity_store = {}

-- The files of this process, by the kind's place. Only workers have any, so none is inherited.
---@type { number: integer, path: string, file?: file*, from?: integer }[]
local own = {}

---@param folder formic.SweepFolder
---@param number integer|string
---@return string
local function path_of(folder, number)
  return folder.journals .. "/entities-" .. number
end

---A full disk is no fault of a run's, so its error gets a code that ends the sweep instead.
---@param step function
---@param ... any
---@return any
local function vital(step, ...)
  local ok, result = pcall(step, ...)
  if not ok then
    Failure.raise("journal", "%s", Failure.of(result).text)
  end
  return result
end

---@param store { path: string, file?: file* }
---@param bytes string
local function append(store, bytes)
  vital(contents.write, assert(store.file), store.path, ("%s %d\n"):format(contents.digest(bytes), #bytes) .. bytes)
end

---@param folder formic.SweepFolder
---@return { add: fun(engine: formic.Engine), finish: fun(cells: string[]) } stores `finish` adds the addresses.
function entity_store.begin_run(folder)
  local names, begun = folder.study.entities, false
  for place in ipairs(names) do
    local store = own[place] or { number = vital(folders.create_numbered, path_of(folder, ""), 0) }
    if store.file then -- the run before this one failed
      store.file:close()
    end
    own[place], store.path = store, path_of(folder, store.number)
    store.file, store.from = vital(contents.append, store.path), paths.size(store.path)
  end
  local function add(engine)
    local snapshot, tick = engine:snapshot(), csv.value(engine:tick()) .. ","
    local kinds = reader.by_name(snapshot.kinds, snapshot.kind_count)
    for place, name in ipairs(names) do
      local kind = kinds[name] or error(('this setting declares no kind "%s"'):format(name), 0)
      local columns = reader.entities(snapshot, kind)
      if not begun then
        append(own[place], table.concat(column_rows.headings(columns), "\0") .. "\0")
      end
      column_rows.each_block(columns, kind.count, function(lines)
        append(own[place], tick .. table.concat(lines, "\0" .. tick) .. "\0")
      end)
    end
    begun = true
    C.fmi_snapshot_free(ffi.gc(snapshot, nil))
  end
  local function finish(cells)
    for _, store in ipairs(own) do
      cells[#cells + 1] = ("@%d:%.0f:%.0f"):format(store.number, store.from, store.file:seek("end"))
      local _, _, errno = store.file:close() -- over NFS, other machines are sure to see it only now
      store.file = nil
      vital(paths.check, errno or 0, store.path)
    end
  end
  return { add = add, finish = finish }
end

---@param folder formic.SweepFolder
---@param address string
---@param take fun(block: string): boolean? Returns true if it needs no more.
---@return boolean intact Whether the blocks that it came to were as they had been written.
function entity_store.read(folder, address, take)
  local number, from, to = address:match("^@(%d+):(%d+):(%d+)$")
  local file, at, stop = io.open(path_of(folder, number), "rb"), tonumber(from), tonumber(to)
  if not file then
    return false
  end
  local intact = file:seek("set", at) ~= nil
  while intact and at < stop do
    local line = file:read("*l") or ""
    local digest, length = line:match("^(%x+) (%d+)$")
    local block = digest and tonumber(length) <= stop - at and file:read(tonumber(length))
    intact = block and contents.digest(block) == digest or false
    at = intact and not take(block) and at + #line + 1 + #block or stop
  end
  file:close()
  return intact
end

return entity_store
