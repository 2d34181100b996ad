-- The C library, with the rasteriser's declarations.
local declare = require("formic.headers")
local C = require("formic.ffi")

declare("src/host/threads.h")
declare("src/store/state.h")
declare("src/view/scene.h")
declare("src/view/record.h")

return C
