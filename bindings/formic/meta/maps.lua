---@meta
-- luacheck: ignore 212 241
-- The verbs of `world` for maps, tables and paths.

---@class formic.World
local World = {}

---Copies a grid into a cell field or a channel. Cells with no data keep their value. Setup and middleware only.
---@param grid formic.Grid|string A grid, or its path from the model's file.
---@param field string|any The name of a cell field, or a channel.
---@param x? number Where the grid's north-west corner goes; 0, 0 by default.
---@param y? number
function World:paste(grid, field, x, y) end

---Spawns an entity for each row of a CSV table with the columns x, y and any fields. Setup and middleware only.
---@param kind any From `model:kind`.
---@param path string From the model's file.
---@return integer count
function World:spawn_from(kind, path) end

---A copy of a cell field, a channel or "rock", for `formats.write`. Setup, middleware and measures only.
---@param field string|any
---@return formic.Grid
function World:grid(field) end

---A shortest way around rock, in eight directions and without cutting corners.
---@param x0 number
---@param y0 number
---@param x1 number
---@param y1 number
---@return number? length Nil if there is no way.
---@return { x: integer, y: integer }[]? steps The cells after the start, up to the goal.
function World:path(x0, y0, x1, y1) end

---Fills an f32 or f64 cell field with the length of the way to the nearest goal, or `math.huge`.
---Setup and middleware only.
---@param field string
---@param goals table|string|any A list of `{ x, y }`, cells or entities; a kind; or the name of a cell field.
---@param value? any What that field holds at a goal; `true` by default in a `bool`.
function World:distances(field, goals, value) end

---The step from a point towards the nearest goal of a field that `distances` filled.
---@param field string
---@param x number
---@param y number
---@return integer dx -1, 0 or 1. Both are 0 at a goal and where none can be reached.
---@return integer dy
function World:downhill(field, x, y) end
