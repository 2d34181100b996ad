---@meta
-- luacheck: ignore 212 241
-- What a model's callbacks are given. See docs/models.md.

---A view of an entity, good until the callback returns.
---@class formic.Entity
---@field x number
---@field y number
---@field id integer
---@field refused boolean Whether one of its actions was refused in the last tick.
---@field [string] any Its own fields.
local Entity = {}

---Loops over the others within a radius, with their offsets.
---@param kind formic.Kind
---@param radius number
---@param field? string Keep only those whose field
---@param value? any has this value.
---@return fun(): formic.Entity, number, number
function Entity:neighbours(kind, radius, field, value) end

---As `neighbours`, by Manhattan distance.
---@param kind formic.Kind
---@param radius number
---@param field? string Keep only those whose field
---@param value? any has this value.
---@return fun(): formic.Entity, number, number
function Entity:neighbours4(kind, radius, field, value) end

---How many others are within a radius.
---@param kind formic.Kind
---@param radius number
---@param field? string Keep only those whose field
---@param value? any has this value.
---@return integer
function Entity:count(kind, radius, field, value) end

---As `count`, by Manhattan distance.
---@param kind formic.Kind
---@param radius number
---@param field? string Keep only those whose field
---@param value? any has this value.
---@return integer
function Entity:count4(kind, radius, field, value) end

---The nearest other; ties are broken at random.
---@param kind formic.Kind
---@param radius number
---@param field? string Keep only those whose field
---@param value? any has this value.
---@return formic.Entity? other
---@return number dx
---@return number dy
function Entity:nearest(kind, radius, field, value) end

---As `nearest`, by Manhattan distance.
---@param kind formic.Kind
---@param radius number
---@param field? string Keep only those whose field
---@param value? any has this value.
---@return formic.Entity? other
---@return number dx
---@return number dy
function Entity:nearest4(kind, radius, field, value) end

---One of the others, at random.
---@param kind formic.Kind
---@param radius number
---@param field? string Keep only those whose field
---@param value? any has this value.
---@return formic.Entity? other
---@return number dx
---@return number dy
function Entity:pick(kind, radius, field, value) end

---As `pick`, by Manhattan distance.
---@param kind formic.Kind
---@param radius number
---@param field? string Keep only those whose field
---@param value? any has this value.
---@return formic.Entity? other
---@return number dx
---@return number dy
function Entity:pick4(kind, radius, field, value) end

---Loops over the cells within a radius, its own included.
---@param radius number
---@return fun(): formic.Cell, integer, integer
function Entity:cells(radius) end

---As `cells`, by Manhattan distance.
---@param radius number
---@return fun(): formic.Cell, integer, integer
function Entity:cells4(radius) end

---A cell within a radius that is free of solids and rock.
---@param radius number
---@return integer? x
---@return integer y
function Entity:random_empty(radius) end

---As `random_empty`, by Manhattan distance.
---@param radius number
---@return integer? x
---@return integer y
function Entity:random_empty4(radius) end

---@return formic.Cell
function Entity:cell() end

---@param other formic.Entity
---@return number
function Entity:distance(other) end

---The short way to an entity or a cell.
---@param other formic.Entity|formic.Cell
---@return number dx
---@return number dy
function Entity:offset(other) end

---@return string
function Entity:uuid() end

---Wraps, or stops at the edge.
---@param dx number
---@param dy number
---@return boolean? done Nil in a `together` layer.
function Entity:move(dx, dy) end

---Nil is refused.
---@param x number?
---@param y number?
---@return boolean? done Nil in a `together` layer.
function Entity:move_to(x, y) end

---@param reason? string
---@return boolean? done Nil in a `together` layer.
function Entity:die(reason) end

---@param other formic.Entity?
---@param reason? string
---@return boolean? done Nil in a `together` layer.
function Entity:kill(other, reason) end

---A newborn in the same place.
---@param kind formic.Kind
---@param fields? table
---@return boolean? done Nil in a `together` layer.
function Entity:spawn(kind, fields) end

---@param kind formic.Kind
---@param x number?
---@param y number?
---@param fields? table
---@return boolean? done Nil in a `together` layer.
function Entity:spawn_at(kind, x, y, fields) end

---A view of a cell, good until the callback returns.
---@class formic.Cell
---@field x integer
---@field y integer
---@field rock boolean
---@field [string] any The fields that `model:space` declares.
local Cell = {}

---@param kind formic.Kind
---@return fun(): formic.Entity
function Cell:entities(kind) end

---Loops over the other cells within a radius.
---@param radius number
---@return fun(): formic.Cell, integer, integer
function Cell:neighbours(radius) end

---As `neighbours`, by Manhattan distance.
---@param radius number
---@return fun(): formic.Cell, integer, integer
function Cell:neighbours4(radius) end

---How many other cells within a radius have a value.
---@param radius number
---@param field string
---@param value any
---@return integer
function Cell:count(radius, field, value) end

---As `count`, by Manhattan distance.
---@param radius number
---@param field string
---@param value any
---@return integer
function Cell:count4(radius, field, value) end

---@class formic.World
---@field tick integer 0 in setup, and n while tick n is made.
---@field seed integer
---@field width integer
---@field height integer
local World = {}

---In [0, 1), or a whole number from `a` to `b`.
---@param a? integer
---@param b? integer
---@return number
function World:random(a, b) end

---In [a, b).
---@param a number
---@param b number
---@return number
function World:uniform(a, b) end

---@param mean number
---@param sd number
---@return number
function World:normal(mean, sd) end

---A cell that is free of solids and rock.
---@return integer x Nil if there is none.
---@return integer y
function World:random_empty() end

---@param x number
---@param y number
---@return formic.Cell cell Nil outside a space that does not wrap.
function World:cell(x, y) end

---@param x number
---@param y number
---@return boolean
function World:contains(x, y) end

---@param id integer?
---@return formic.Entity? entity Nil if it is dead.
function World:get(id) end

---Loops over the living, in order of id.
---@param kind formic.Kind
---@return fun(): formic.Entity
function World:each(kind) end

---@param kind formic.Kind
---@param field? string
---@param value? any
---@return integer
function World:count(kind, field, value) end

---@param kind formic.Kind
---@param field string
---@param by? string Keeps only those whose field of this name has the value.
---@param value? any
---@return number
function World:sum(kind, field, by, value) end

---@param kind formic.Kind
---@param field string
---@param by? string Keeps only those whose field of this name has the value.
---@param value? any
---@return number
function World:mean(kind, field, by, value) end

---@param field string
---@param value any
---@return integer
function World:count_cells(field, value) end

---@param field string
---@param by? string Keeps only those whose field of this name has the value.
---@param value? any
---@return number
function World:sum_cells(field, by, value) end

---For setup and middleware.
---@param kind formic.Kind
---@param x number
---@param y number
---@param fields? table
---@return formic.Entity? entity Nil if rock or a solid is in the way.
function World:spawn(kind, x, y, fields) end

---@param x number
---@param y number
---@param field string
---@param value any
---@return boolean? done Nil in a `together` layer.
function World:set(x, y, field, value) end

---@param x number
---@param y number
---@param field string
---@param amount number
---@return boolean? done Nil in a `together` layer.
function World:add(x, y, field, amount) end

---Ends the run after this tick.
function World:stop() end

---A channel, or a rally field.
---@class formic.Channel
---@field name string
local Channel = {}

---@param x number
---@param y number
---@param amount number
---@param amount_y? number For a rally field.
---@return boolean? done Nil in a `together` layer.
function Channel:deposit(x, y, amount, amount_y) end

---0 outside.
---@param x number
---@param y number
---@return number
---@return number y Of a rally field.
function Channel:sample(x, y) end

---@param x number
---@param y number
---@return number dx
---@return number dy
function Channel:gradient(x, y) end

---@return number
---@return number y Of a rally field.
function Channel:total() end
