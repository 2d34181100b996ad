-- Turns text as editors and spreadsheets save it into UTF-8 with plain line ends.
local C = require("formic.base.ffi")
local ffi = require("ffi")
local foreign = require("formic.formats.foreign")
local parsing = require("formic.formats.parsing")
local status = require("formic.base.status")

require("formic.base.headers")("src/formats/formats.h")

local UTF8_MARK = "\239\187\191"

---@param bytes string
---@param charset string
---@param other? string To try if the bytes are not valid in the first.
---@return string text
local function decode(bytes, charset, other)
  local out = ffi.new("fmi_bytes") --[[@as any]]
  local code = C.fmi_text_decode(charset, bytes, #bytes, out, status.error)
  local problem, text = status.problem(code), ffi.string(out.data, out.size)
  C.fmi_bytes_free(out.data)
  if code == C.FM_INVALID and other then
    return decode(bytes, other)
  elseif problem then
    local line = code == C.FM_INVALID and parsing.line_at(text, #text + 1) or nil
    parsing.fail(line, "%s; save the file as UTF-8", problem)
  end
  return text
end

---@param text string
---@return integer? control Where the first byte that no text has is.
---@return boolean ascii
local function survey(text)
  local ascii = true
  for at = 1, #text do
    local byte = text:byte(at)
    if byte < 9 then
      return at, ascii
    end
    ascii = ascii and byte < 128
  end
  return nil, ascii
end

---@param bytes string
---@param is_known? boolean Whether its format has a reader, though it may look foreign to those of tables and grids.
---@return string text
return function(bytes, is_known)
  foreign.refuse_bytes(bytes)
  local wide = (bytes:find("^\254\255") or bytes:find("^%z[^%z]%z[^%z]")) and "UTF-16BE"
    or (bytes:find("^\255\254") or bytes:find("^[^%z]%z[^%z]%z")) and "UTF-16LE"
  local text = wide and decode(bytes, wide) or bytes
  local control, ascii = survey(text)
  if control then
    local line = parsing.line_at(text, control)
    parsing.fail(line, "this is neither text nor a PNG: it holds the byte %d", text:byte(control))
  elseif not ascii then
    text = decode(text, "UTF-8", text:sub(1, #UTF8_MARK) ~= UTF8_MARK and "Windows-1252" or nil)
    -- Spreadsheets and web pages bring no-break spaces, minus signs and zero-width spaces.
    text = text:gsub(UTF8_MARK, ""):gsub("\194\160", " "):gsub("\226\136\146", "-"):gsub("\226\128\139", "")
  end
  if text:find("\r", 1, true) then
    text = text:gsub("\r\r?\n", "\n"):gsub("\r", "\n")
  end
  if not is_known then
    foreign.refuse_text(text)
  end
  return text:byte(-1) == 26 and text:sub(1, -2) or text
end
