-- Serves a request to send the files that the model writes from now on to another run's folder.
local disk = require("formic.runtime.disk")

---@param request { folder: string }
return function(request)
  disk.move_aside(request.folder)
end
