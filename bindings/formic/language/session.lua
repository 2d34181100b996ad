-- What the parts of one Lua state share. A state serves one thread of one world, for as long as it lives.
--
-- Modules that take `context` or `halt` as a constant must be required after it is set.
local ffi = require("ffi")

local Registers = ffi.typeof(
  "struct { int32_t epoch, site, shape, entered, changed, looking; uint16_t beat; bool asked; "
    .. "uint8_t depth; int32_t called[256]; }" -- see tail_calls.lua
)
local kept = Registers()

---@class formic.Session
---@field halt ffi.cdata* Set before the model is loaded.
---@field world any The `fm_world *`, set once it is open.
---@field context any This thread's `fm_context *`.
---@field model formic.Declarations
---@field space formic.Space Set once the model has loaded.
---@field folder string That of the model's file, with its last slash, or empty.
---@field where? string The file and line to blame when no line of the model is running.
---@field worker integer
---@field host any The `fmi_host *`.
---@field outputs? formic.Outputs
---@field cells any The cells' fields and views, set once the world is bound.
---@field globals any The formic.Columns of the globals, set then too.
---@field random? fun(a?: number, b?: number): number Set then too.
---@field tail_caller? function Its frame stands for the model's line that made a tail call: see runtime/tail_calls.lua.
---@field resets? integer That of the world when `private` was last emptied.
local session = {
  frozen = false,
  reading_unseen = false, -- see syntax/first_thread.lua
  ---@type table<any, boolean> Tables and coroutines made while the model was loading.
  frozen_values = {},
  ---@type table<string, any> Values for the model's parameters.
  overrides = {},
  ---@type table<string, boolean> The overrides that come from a save or an earlier version, which may have had more.
  inherited = {},
  ---@type table<formic.LayerDeclaration, formic.Private> What each middleware keeps for itself.
  private = {},
  ---@type table<function, fun(world: any)> Middleware that changes no state, and what it does with a resumed one.
  observers = {},
  ---@type string[] The file and line of each numbered place in the source.
  sites = {},
  ---@type table<integer, string> The keys of a table that is written out in a call, by site, with a space after each.
  shapes = {},
  ---@type table<string, string> The text of each of the model's files.
  sources = {},
  ---A pointer, which is a constant in traces. `epoch` counts callbacks with full access; `looking`
  ---is how many sets are calling their keys and tests; see also guards.lua.
  ---@type any
  registers = ffi.cast(ffi.typeof("$ *", Registers), kept),
  kept_registers = kept, -- the pointer does not keep them
}

---@param path string
---@return string path Relative to the model's folder, unless it is absolute.
function session.beside_model(path)
  return path:find("^/") and path or session.folder .. path
end

return session
