-- The C library, with the rasteriser's declarations.
local declare = require("formic.base.headers")
local C = require("formic.base.ffi")

declare("src/engine/threads.h")
declare("src/store/state.h")
declare("src/view/layout.h")
declare("src/view/pick.h")
declare("src/view/record.h")

return C
