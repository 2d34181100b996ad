-- Keeps what an engine has made of data files once it is closed, for the next engine of this process or of a worker.
local C = require("formic.base.ffi")
local ffi = require("ffi")

require("formic.base.headers")("src/formats/shared.h")

local hold_data = {}

local held

function hold_data.let_go()
  if held then
    C.fmi_shared_release(ffi.gc(held, nil))
  end
  held = nil
end

---What was held before goes, unless this engine uses it too.
---@param engine formic.Engine
function hold_data.close(engine)
  hold_data.let_go()
  local all = C.fmi_shared_hold_published()
  held = all ~= nil and ffi.gc(all, C.fmi_shared_release) or nil
  engine:close()
end

return hold_data
