-- The C library, declared from its own headers.
local core = require("formic.core")
local ffi = require("ffi")

local declared = {}

---Declares a header and those it includes. Preprocessor lines, and what is there only for C++, are dropped.
---@param path string
local function declare(path)
  if declared[path] then
    return
  end
  declared[path] = true
  local text = ("\n" .. core.read(path)):gsub("\n#ifdef __cplusplus.-\n#endif", "")
  for name in text:gmatch('\n#include "(.-)"') do
    declare(core.read("src/" .. name) and "src/" .. name or path:match(".*/") .. name)
  end
  ffi.cdef((text:gsub("\n#[^\n]*", "")))
end

declare("src/host/host.h")

---@type table<string, any>
local C = core.library == "" and ffi.C or ffi.load(core.library:find("/") and core.library or "./" .. core.library)

return C
