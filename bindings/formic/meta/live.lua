---@meta
-- luacheck: ignore 212 241
-- Messages and the controller. See docs/live.md.

---@class formic.Control
local Control = {}

---@param name string A message that the model handles, or "pause", "resume", "step", "reset" or "spawn".
---@param fields? table
---@return boolean sent, string? problem
function Control:send(name, fields) end

---@param name string A parameter.
---@param value number|string|boolean
function Control:set(name, value) end

---@class formic.ControllerOptions
---@field rate? number Updates a second; 60 by default.
---@field initialize? fun(control: formic.Control, state: formic.State)
---@field update? fun(control: formic.Control, state: formic.State)
---@field on? table<string, fun(control: formic.Control, message: table)>

---@class formic.Model
local Model = {}

---@param options { capacity: integer } In records; 256 without this.
function Model:store(options) end

---@param name string
---@param fields? table<string, string|string[]> Field types, or "string".
function Model:message(name, fields) end

---Handles a message between ticks, or an event, with full access.
---@param name string
---@param handler fun(world: formic.World, message: table)
---@overload fun(model: formic.Model, event: formic.Event, handler: fun(world: formic.World, target: any, args: any))
function Model:on(name, handler) end

---Declares code that watches and steers a live run from a thread of its own.
---@param options formic.ControllerOptions
function Model:controller(options) end
