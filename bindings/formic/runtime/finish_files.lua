-- Serves a request to complete the files that the model has written, since its run has ended.
local disk = require("formic.runtime.disk")

---@param request { ending: formic.Ending }
---@return boolean wrote_while_loading
return function(request)
  return disk.finish(request.ending)
end
