-- The table that `formic run` and `formic replay` print.
local C = require("formic.ffi")
local csv = require("formic.cli.csv")

---A reload that changes the measures starts a new table, with a header of its own.
---@param engine formic.Engine
---@param path? string
---@param with_hash? boolean
---@return fun(): number write_row Returns the seconds it has taken so far.
return function(engine, path, with_hash)
  local write, seconds = csv.open(path), 0
  local generation, headings
  local function write_header()
    local header = { "tick" }
    for i, name in ipairs(engine.outline.measures) do
      header[i + 1] = csv.heading(name)
    end
    header[#header + 1] = with_hash and "hash" or nil
    if table.concat(header, ",") ~= headings then
      write(header)
    end
    generation, headings = engine.generation, table.concat(header, ",")
  end
  write_header()
  return function()
    local start, count = C.fmi_now(), #engine.outline.measures
    local values, row = engine:measure(1, count), { csv.value(engine:tick()) }
    for i = 1, count do
      row[i + 1] = csv.value(values[i])
    end
    row[#row + 1] = with_hash and engine:hash() or nil
    if generation ~= engine.generation then
      write_header()
    end
    write(row)
    seconds = seconds + C.fmi_now() - start
    return seconds
  end
end
