-- Tells UTF-8 from other bytes.
local C = require("formic.base.ffi")
local ffi = require("ffi")
local status = require("formic.base.status")

require("formic.base.headers")("src/formats/formats.h")

---@param bytes string
---@return boolean
return function(bytes)
  local out = ffi.new("fmi_bytes") --[[@as any]]
  local code = C.fmi_text_decode("UTF-8", bytes, #bytes, out, status.error)
  C.fmi_bytes_free(out.data)
  return code ~= C.FM_INVALID
end
