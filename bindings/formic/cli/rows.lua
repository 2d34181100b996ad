-- The table that `formic run` and `formic replay` print.
local C = require("formic.base.ffi")
local csv = require("formic.formats.csv.writer")
local csv_output = require("formic.cli.csv_output")
local paths = require("formic.files.paths")

---@param engine formic.Engine
---@param with_hash? boolean
---@return string
local function header_of(engine, with_hash)
  local header = { "tick" }
  for i, name in ipairs(engine.outline.measures) do
    header[i + 1] = csv.heading(name)
  end
  header[#header + 1] = with_hash and "hash" or nil
  return table.concat(header, ",")
end

---@param engine formic.Engine
---@param with_hash? boolean
---@return string
local function row_of(engine, with_hash)
  local count = #engine.outline.measures
  local values, row = engine:measure(1, count), { csv.value(engine:tick()) }
  for i = 1, count do
    row[i + 1] = csv.value(values[i])
  end
  row[#row + 1] = with_hash and engine:hash() or nil
  return table.concat(row, ",")
end

---A reload that changes the measures starts a new table, with a header of its own.
---@param engine formic.Engine
---@param path? string
---@param with_hash? boolean
---@param resumed_every? integer The ticks between rows, if the run was resumed and so continues its file.
---@return fun(): number write_row Returns the seconds it has taken so far.
---@return fun() finish
return function(engine, path, with_hash, resumed_every)
  local generation, header, seconds = engine.generation, header_of(engine, with_hash), 0
  local continued
  if path and resumed_every and paths.is_file(path) then
    local row = row_of(engine, with_hash)
    continued = require("formic.cli.resumed_rows")(path, header .. "\n", row .. "\n", engine:tick(), resumed_every)
  end
  local write, first_is_written = csv_output(path, continued), continued ~= nil
  if not continued then
    write(header)
  end
  local function write_row()
    if first_is_written then
      first_is_written = false
      return seconds
    end
    local start = C.fmi_now()
    local row = row_of(engine, with_hash)
    if generation ~= engine.generation and header ~= header_of(engine, with_hash) then
      header = header_of(engine, with_hash)
      write(header)
    end
    generation = engine.generation
    write(row)
    seconds = seconds + C.fmi_now() - start
    return seconds
  end
  local function finish()
    if continued and continued:close() then
      io.stderr:write(("formic: %s still has the earlier run's rows after tick %d\n"):format(path, engine:tick()))
    end
  end
  return write_row, finish
end
