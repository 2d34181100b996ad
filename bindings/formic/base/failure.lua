-- An error as a record. It is raised as it is, crosses between states and threads encoded, and becomes words here.

---A line of a model.
---@class formic.Place
---@field file string
---@field line? integer
---@field source? string Its text.

---@class formic.Failure
---@field code string One of `fm_status` in lower case, as "io"; a host's "misuse"; "usage"; or a sweep's "journal".
---@field text string
---@field file? string
---@field line? integer
---@field tick? integer
---@field event? string The event that was being handled, with its time, its target and its arguments.
---@field entity? string The entity or cell whose turn it was, as `print` shows it.
---@field subject? { kind: integer, slot: integer } The same, until its turn has returned.
---@field traceback? formic.Place[] The line at fault, then those that called it.
---@field note? string What came of it.
---@field message? string All of it in words, in the copy that a frame gives a host.
---@field needs_reset? boolean Mending the model is not enough.
local Failure = {}
Failure.__index = Failure

Failure.MOST_PLACES = 12

---@param fields table Perhaps those of a record that was encoded.
---@return formic.Failure
function Failure.new(fields)
  fields.code = fields.code or "failed"
  return setmetatable(fields, Failure)
end

---@param value any
---@return boolean
function Failure.is(value)
  return rawequal(getmetatable(value), Failure)
end

---@param problem any What `pcall` caught. Plain text is a record with nothing else.
---@return formic.Failure
function Failure.of(problem)
  return Failure.is(problem) and problem or Failure.new({ text = tostring(problem) })
end

---@param code string
---@param format string
---@param ... any
---@return any never
function Failure.raise(code, format, ...)
  error(Failure.new({ code = code, text = format:format(...) }), 0)
end

---@param where string As declarations, sites and instructions hold a place: "FILE:LINE", or only "FILE".
---@return formic.Place
function Failure.place(where)
  local file, line = where:match("^(.*):(%d+)$")
  return { file = file or where, line = tonumber(line) }
end

---@param place formic.Place|formic.Failure
---@return string where
function Failure.where(place)
  return place.line and place.file .. ":" .. place.line or place.file --[[@as string]]
end

---@param place formic.Place
---@param sources table<string, string> By path.
---@return string? text Of that line, trimmed, and cut between two characters if it is long.
local function quote(place, sources)
  local number = 0
  for line in ((sources[place.file] or ""):gsub("^\239\187\191", "") .. "\n"):gmatch("([^\r\n]*)\r?[\r\n]") do
    number = number + 1
    if number == place.line and line:find("%S") then
      line = line:match("%S.*"):match("^.*%S"):gsub("%c", " ")
      return #line > 100 and line:sub(1, 98):gsub("[^\128-\191][\128-\191]*$", "") .. "..." or line
    end
  end
end

---Gives it its line and its traceback.
---@param wheres string[] The line at fault first.
---@param sources table<string, string>
---@return formic.Failure self
function Failure:trace(wheres, sources)
  self.traceback = {}
  for i = 1, math.min(#wheres, Failure.MOST_PLACES + 1) do
    self.traceback[i] = Failure.place(wheres[i])
    self.traceback[i].source = quote(self.traceback[i], sources)
  end
  self.file, self.line = self.traceback[1].file, self.traceback[1].line
  return self
end

---@return string
function Failure:cause()
  return self.tick and ("%s (at tick %.0f)"):format(self.text, self.tick) or self.text
end

---@return string line For where there is room for only one: a notice, a sweep's table, a model's `pcall`.
function Failure:headline()
  return (self.file and Failure.where(self) .. ": " or "") .. self:cause()
end

---src/web/page/simulator.js, which has no Lua, must say the same, but for the lines' text.
---@return string text All of it, for a terminal, a page or a host.
function Failure:__tostring()
  local lines = { self:headline(), self.event and "  in the event " .. self.event }
  lines[#lines + 1] = self.entity and "  in the turn of " .. self.entity
  for i, place in ipairs(self.traceback or {}) do
    local line = (i == 1 and "  at " or "  from ")
      .. Failure.where(place)
      .. (place.source and ": " .. place.source or "")
    lines[#lines + 1] = i > Failure.MOST_PLACES and "  ..." or line
  end
  lines[#lines + 1] = self.note
  return table.concat(lines, "\n")
end

---@param ok boolean
---@param ... any
---@return any ...
local function worded(ok, ...)
  if ok then
    return ...
  end
  local failure = Failure.of((...))
  error((failure.code == "misuse" and "formic: " or "") .. tostring(failure), failure.code == "misuse" and 2 or 0)
end

---A host's `pcall` gets a string. For a misuse, it names the host's own line.
---@generic F: function
---@param func F
---@return F
function Failure.for_host(func)
  return function(...)
    return worded(pcall(func, ...))
  end
end

return Failure
