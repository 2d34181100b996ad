---@meta
-- luacheck: ignore 212 241
-- The store, messages and the controller. See docs/saves.md and docs/live.md.

---@class formic.Store
local Store = {}

---Only setup, middleware and message handlers may write.
---@param key formic.Tuple 1 to 8 numbers, booleans or strings of up to 32 bytes.
---@param values formic.Tuple Up to 8 of the same.
function Store:set(key, values) end

---@param key formic.Tuple
---@return formic.Tuple? values
function Store:get(key) end

---@param key formic.Tuple
---@return boolean found
function Store:delete(key) end

---The records whose keys start with `prefix`, in order of key, as they were when the loop began.
---@param prefix? formic.Tuple
---@return fun(): formic.Tuple, formic.Tuple
function Store:each(prefix) end

---@class formic.World
---@field store formic.Store
local World = {}

---Sends a message out, to the controller or a host program.
---@param name string
---@param fields? table
function World:emit(name, fields) end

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

---Handles a message between ticks, with full access.
---@param name string
---@param handler fun(world: formic.World, message: table)
function Model:on(name, handler) end

---Declares code that watches and steers a live run from a thread of its own.
---@param options formic.ControllerOptions
function Model:controller(options) end
