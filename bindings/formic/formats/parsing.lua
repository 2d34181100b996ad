-- What the readers share: lines, numbers, memory for results, and errors that name the line.
local C = require("formic.base.ffi")
local ffi = require("ffi")
local garbage = require("formic.base.garbage")

require("formic.base.headers")("src/formats/shared.h")

local parsing = {
  ---@type table<any, string> The C type of the items behind each pointer to a block.
  c_types = setmetatable({}, { __mode = "k" }),
}

local BLANK = (" "):byte()

---@param block any See src/formats/shared.h.
---@param c_type string
---@return any pointer The block lives as long as this does.
function parsing.hold(block, c_type)
  garbage.charge(tonumber(C.fmi_shared_size(block)) --[[@as number]])
  local pointer = ffi.gc(ffi.cast(c_type .. " *", block), C.fmi_shared_release)
  parsing.c_types[pointer] = c_type
  return pointer
end

---@param c_type string
---@param count integer
---@return any values Zeroed, in a block that other Lua states can come to share.
function parsing.allocate(c_type, count)
  local block = C.fmi_shared_new(count * ffi.sizeof(c_type))
  return parsing.hold(block ~= nil and block or parsing.fail(nil, "there is no memory to read it"), c_type)
end

---@alias formic.Fault { line?: integer, message: string }

---@param line? integer
---@param format string
---@param ... any
---@return formic.Fault
function parsing.fault(line, format, ...)
  return { line = line, message = format:format(...) }
end

---Stops a reader or writer. `parsing.naming` adds the file's name.
---@param line? integer
---@param format string
---@param ... any
---@return any ... Never.
function parsing.fail(line, format, ...)
  error(parsing.fault(line, format, ...), 0)
end

---Fails with the earliest, if there is one.
---@param faults? table<integer, formic.Fault> By column.
function parsing.raise(faults)
  local first, column
  for place, fault in pairs(faults or {}) do
    if not first or fault.line < first.line or fault.line == first.line and place < column then
      first, column = fault, place
    end
  end
  if first then
    error(first, 0)
  end
end

---@param path string
---@param work function
---@param ... any
---@return any
function parsing.naming(path, work, ...)
  local ok, result = pcall(work, ...)
  if ok then
    return result
  elseif type(result) == "table" then
    result = ("%s%s: %s"):format(path, result.line and ":" .. result.line or "", result.message)
  end
  error(result, 0)
end

---@param text string
---@param at integer
---@return integer line
function parsing.line_at(text, at)
  return select(2, text:sub(1, at - 1):gsub("\n", "")) + 1
end

---@param text string
---@return fun(): integer?, string, integer next_line Gives a line's number, trimmed text and start.
function parsing.lines(text)
  local at, number = 1, 0
  return function()
    if at > #text then
      return nil, "", at
    end
    local start, stop = at, text:find("\n", at, true) or #text + 1
    at, number = stop + 1, number + 1
    return number, parsing.trim(text:sub(start, stop - 1)), start
  end
end

---@param word string
---@return string
function parsing.trim(word)
  if word == "" or word:byte(1) > BLANK and word:byte(-1) > BLANK then
    return word -- LuaJIT compiles no patterns, and most words need none.
  end
  local first = word:find("%S")
  return first and word:match(".*%S", first) or ""
end

---Unlike `tonumber`, this takes neither hexadecimal nor "nan".
---@param word string
---@return number?
function parsing.number(word)
  local value = tonumber(word)
  if not value or value * 0 ~= 0 then
    return nil
  end
  local lower = word:lower()
  return not (lower:find("x", 1, true) or lower:find("b", 1, true)) and value or nil
end

return parsing
