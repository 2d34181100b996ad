---@meta
-- luacheck: ignore 211 212 241 431 631
-- What a model's callbacks are given. Written by scripts/write-reference from the rows in language/verbs/.

---A field's name, or a function of what a loop yields.
---@alias formic.Key string|fun(member: any, dx: number, dy: number, dz: number): any

---A view of an entity, good until the callback returns.
---@class formic.Entity
---@field x number Its position. Members are read only.
---@field y number
---@field z number Only with a depth.
---@field id integer Ids start at 1 and are never reused.
---@field refused boolean Whether one of its actions was refused in the last tick.
---@field [string] any Its own fields.
local Entity = {}

---`x, y` of a cell within `r` that is free of solids and rock, or nil.
---@param r number
---@return integer? x
---@return integer y
---@return integer z Only with a depth.
function Entity:random_empty(r) end

---As `random_empty`, by Manhattan distance.
---@param r number
---@return integer? x
---@return integer y
---@return integer z Only with a depth.
function Entity:random_empty4(r) end

---The set of the others within `r`, as `other, dx, dy`.
---@param Kind formic.Kind
---@param r number
---@param test? formic.Key
---@param value? any
---@return formic.Set|fun(): formic.Entity, number, number, number
function Entity:neighbours(Kind, r, test, value) end

---As `neighbours`, by Manhattan distance.
---@param Kind formic.Kind
---@param r number
---@param test? formic.Key
---@param value? any
---@return formic.Set|fun(): formic.Entity, number, number, number
function Entity:neighbours4(Kind, r, test, value) end

---The set of the others in its cell, as `other, dx, dy`.
---@param Kind formic.Kind
---@return formic.Set|fun(): formic.Entity, number, number, number
function Entity:here(Kind) end

---How many others are within `r`.
---@param Kind formic.Kind
---@param r number
---@param test? formic.Key
---@param value? any
---@return integer count
function Entity:count(Kind, r, test, value) end

---As `count`, by Manhattan distance.
---@param Kind formic.Kind
---@param r number
---@param test? formic.Key
---@param value? any
---@return integer count
function Entity:count4(Kind, r, test, value) end

---`other, dx, dy` of the nearest other, or nil. Ties are broken at random. `r` may be `math.huge`.
---@param Kind formic.Kind
---@param r number
---@param test? formic.Key
---@param value? any
---@return formic.Entity? other
---@return number dx
---@return number dy
---@return number dz Only with a depth.
function Entity:nearest(Kind, r, test, value) end

---As `nearest`, by Manhattan distance.
---@param Kind formic.Kind
---@param r number
---@param test? formic.Key
---@param value? any
---@return formic.Entity? other
---@return number dx
---@return number dy
---@return number dz Only with a depth.
function Entity:nearest4(Kind, r, test, value) end

---`other, dx, dy` of another chosen at random, or nil.
---@param Kind formic.Kind
---@param r number
---@param test? formic.Key
---@param value? any
---@return formic.Entity? other
---@return number dx
---@return number dy
---@return number dz Only with a depth.
function Entity:pick(Kind, r, test, value) end

---As `pick`, by Manhattan distance.
---@param Kind formic.Kind
---@param r number
---@param test? formic.Key
---@param value? any
---@return formic.Entity? other
---@return number dx
---@return number dy
---@return number dz Only with a depth.
function Entity:pick4(Kind, r, test, value) end

---To an entity or a cell (its centre, from a continuous one), the short way, by the caller's metric.
---@param other formic.Entity|formic.Cell
---@return number distance
function Entity:distance(other) end

---`dx, dy`, the short way to an entity or a cell.
---@param other formic.Entity|formic.Cell
---@return number dx
---@return number dy
---@return number dz Only with a depth.
function Entity:offset(other) end

---A UUID derived from the seed and the id. At 36 bytes it does not fit a part of the store; key by `id`.
---@return string uuid
function Entity:uuid() end

---The cell it is in.
---@return formic.Cell cell
function Entity:cell() end

---The set of the cells within `r`, its own included, as `cell, dx, dy`, row by row.
---@param r number
---@return formic.Set|fun(): formic.Cell, integer, integer, integer
function Entity:cells(r) end

---As `cells`, by Manhattan distance.
---@param r number
---@return formic.Set|fun(): formic.Cell, integer, integer, integer
function Entity:cells4(r) end

---Wraps, or stops at the edge, which is no refusal. Only the destination is tested for rock.
---@param dx number
---@param dy number
---@return boolean? done Nil in a `together` layer.
---@overload fun(self: formic.Entity, dx: number, dy: number, dz: number): boolean?
function Entity:move(dx, dy) end

---As `move`, to a point `x, y`, an entity or a cell: to its centre, if continuous. Nil is refused, so
---`self:move_to(set:pick())` is safe.
---@param goal formic.Entity|formic.Cell|number?
---@param y? number?
---@return boolean? done Nil in a `together` layer.
---@overload fun(self: formic.Entity, goal: formic.Entity|formic.Cell|number?, y?: number?, z?: number?): boolean?
function Entity:move_to(goal, y) end

---Exchanges their places, solid or not; one on the grid gets whole numbers. Refused for nil, and if a solid would come
---to a third one's cell.
---@param other formic.Entity?
---@return boolean? done Nil in a `together` layer.
function Entity:swap(other) end

---The reason goes into the `died` message.
---@param reason? string
---@return boolean? done Nil in a `together` layer.
function Entity:die(reason) end

---As `die`, for another. Nil is refused.
---@param other formic.Entity?
---@param reason? string
---@return boolean? done Nil in a `together` layer.
function Entity:kill(other, reason) end

---A newborn in the same place.
---@param Kind formic.Kind
---@param fields? table
---@return boolean? done Nil in a `together` layer.
function Entity:spawn(Kind, fields) end

---As `spawn` of its own kind, with all the fields that it has at the call, but for those given.
---@param fields? table
---@return boolean? done Nil in a `together` layer.
function Entity:clone(fields) end

---Refused at nil, and outside a space that does not wrap.
---@param Kind formic.Kind
---@param x number?
---@param y number?
---@param fields? table
---@return boolean? done Nil in a `together` layer.
---@overload fun(self: formic.Entity, Kind: formic.Kind, x: number?, y: number?, z: number?, fields?: table): boolean?
function Entity:spawn_at(Kind, x, y, fields) end

---Adds to its heading, so to the right. It is a write to that field, not an action.
---@param degrees number
function Entity:turn(degrees) end

---A `move` along the heading that it has at the call.
---@param distance number
---@return boolean? done Nil in a `together` layer.
function Entity:forward(distance) end

---The heading to an entity, a cell's centre or a point `x, y`, the short way; its own if it is there.
---@param goal formic.Entity|formic.Cell|number
---@param y? number
---@return number heading
---@return number pitch Only with a depth.
---@overload fun(self: formic.Entity, goal: formic.Entity|formic.Cell|number, y?: number, z?: number): number, number
function Entity:towards(goal, y) end

---Takes the heading that `towards` gives.
---@param goal formic.Entity|formic.Cell|number
---@param y? number
---@overload fun(self: formic.Entity, goal: formic.Entity|formic.Cell|number, y?: number, z?: number)
function Entity:face(goal, y) end

---The cell that far along its heading, or `degrees` to the right of that. Nil outside.
---@param distance number
---@param degrees? number
---@return formic.Cell? cell
function Entity:ahead(distance, degrees) end

---The set of `other, link`, in order of the other's id. If directed, those that it points to.
---@param Link formic.LinkKind
---@return formic.Set|fun(): formic.Entity, formic.Link
function Entity:linked(Link) end

---The same for those that point to it. If undirected, it is `linked`.
---@param Link formic.LinkKind
---@return formic.Set|fun(): formic.Entity, formic.Link
function Entity:linked_from(Link) end

---The size of `linked`.
---@param Link formic.LinkKind
---@return integer degree
function Entity:degree(Link) end

---Its link to another, or nil.
---@param Link formic.LinkKind
---@param other formic.Entity?
---@return formic.Link? link
function Entity:link_to(Link, other) end

---An action that makes a link. It is refused for nil, for itself, and if they have that link.
---@param Link formic.LinkKind
---@param other formic.Entity?
---@param fields? table
---@return formic.Link? link Nil in a `together` layer.
function Entity:link(Link, other, fields) end

---An action that removes its link to another. It is refused if there is none.
---@param Link formic.LinkKind
---@param other formic.Entity?
---@return boolean? done Nil in a `together` layer.
function Entity:unlink(Link, other) end

---The share of the pairs of its neighbours that are linked, in either direction. With under two it is 0.
---@param Link formic.LinkKind
---@return number share
function Entity:clustering(Link) end

---A move that far through the places of a list, which loses those that it reaches. Nil is refused.
---@param list any[]?
---@param distance number
---@return boolean? done Nil in a `together` layer.
function Entity:travel(list, distance) end

---A view of a cell, good until the callback returns.
---@class formic.Cell
---@field x integer Read only.
---@field y integer
---@field rock boolean
---@field z integer Only with a depth.
---@field [string] any The fields that `model:space` declares.
local Cell = {}

---The set of those in it.
---@param Kind formic.Kind
---@return formic.Set|fun(): formic.Entity
function Cell:entities(Kind) end

---The set of the other cells within `r`, as `cell, dx, dy`, without those past a wall.
---@param r number
---@return formic.Set|fun(): formic.Cell, integer, integer, integer
function Cell:neighbours(r) end

---As `neighbours`, by Manhattan distance.
---@param r number
---@return formic.Set|fun(): formic.Cell, integer, integer, integer
function Cell:neighbours4(r) end

---How many of those pass.
---@param r number
---@param test formic.Key
---@param value? any
---@return integer count
function Cell:count(r, test, value) end

---As `count`, by Manhattan distance.
---@param r number
---@param test formic.Key
---@param value? any
---@return integer count
function Cell:count4(r, test, value) end

---A view of a link, good until the callback returns.
---@class formic.Link
---@field from formic.Entity Its ends, which never change. If it is undirected within one kind, `from` has the lower id.
---@field to formic.Entity
---@field id integer From a counter that all link kinds share, apart from that of entities. It starts at 1.
---@field [string] any Its own fields.
local Link = {}

---An action that removes it.
---@return boolean? done Nil in a `together` layer.
function Link:die() end

---The world, as a callback is given it.
---@class formic.World
---@field tick integer 0 in setup, and n while tick n is made.
---@field time number The tick, but in a handler the time of its event.
---@field seed integer The same for the whole run.
---@field width integer
---@field height integer
---@field depth integer Only if the space has one.
---@field store formic.Store The store.
---@field cell_size number The side of a cell in metres, in a space with a map.
local World = {}

---In [0, 1); or a whole number from a to b, or from 1 if b is left out. `math.random` is the same stream.
---@param a? integer
---@param b? integer
---@return number value
function World:random(a, b) end

---True with probability `p`, as `world:random() < p` is. A `p` outside 0 to 1 is an error.
---@param p number
---@return boolean happens
function World:chance(p) end

---In [a, b).
---@param a number
---@param b number
---@return number value
function World:uniform(a, b) end

---From a normal distribution.
---@param mean number
---@param sd number
---@return number value
function World:normal(mean, sd) end

---`math.exp(world:normal(mu, sigma))`.
---@param mu number
---@param sigma number
---@return number value
function World:lognormal(mu, sigma) end

---A waiting time. The mean is 1 over the rate.
---@param mean number
---@return number value
function World:exponential(mean) end

---Its mean is `shape * scale`. Either may be 0.
---@param shape number
---@param scale number
---@return number value
function World:gamma(shape, scale) end

---From 0 to 1, with the mean `a / (a + b)`.
---@param a number
---@param b number
---@return number value
function World:beta(a, b) end

---A count of events. It is as quick for any mean.
---@param mean number
---@return integer count
function World:poisson(mean) end

---How many of `n` trials succeed, each with probability `p`. It is as quick for any `n` up to 2^53.
---@param n number
---@param p number
---@return integer count
function World:binomial(n, p) end

---`x, y` of a cell free of solids and rock, or nil.
---@return integer x
---@return integer y
---@return integer z Only with a depth.
function World:random_empty() end

---An item of a list, in proportion to its weight if a list of those is given. An empty list is an error.
---@param list any[]
---@param weights? number[]
---@return any item
function World:choice(list, weights) end

---Puts a list that the callback has made in a random order, and returns it.
---@param list any[]
---@return any[] list
function World:shuffle(list) end

---The entity, or nil if it is dead or `id` is nil.
---@param id number?
---@return formic.Entity? entity
function World:get(id) end

---The set of the living, in order of id. Those born after the call are left out.
---@param Kind formic.Kind|formic.LinkKind
---@return formic.Set|fun(): formic.Entity
function World:each(Kind) end

---Rounds down, then wraps. Nil outside.
---@param x number
---@param y number
---@return formic.Cell cell
---@overload fun(self: formic.World, x: number, y: number, z: number): formic.Cell
function World:cell(x, y) end

---The set of all the cells, row by row.
---@return formic.Set|fun(): formic.Cell
function World:cells() end

---Whether the point is inside the space, without wrapping.
---@param x number
---@param y number
---@return boolean inside
---@overload fun(self: formic.World, x: number, y: number, z: number): boolean
function World:contains(x, y) end

---How many are alive.
---@param Kind formic.Kind|formic.LinkKind
---@param test? formic.Key
---@param value? any
---@return integer count
function World:count(Kind, test, value) end

---Of a key. True counts as 1.
---@param Kind formic.Kind|formic.LinkKind
---@param key formic.Key
---@param test? formic.Key
---@param value? any
---@return number sum
function World:sum(Kind, key, test, value) end

---`sum` over `count`. The mean of nobody is NaN.
---@param Kind formic.Kind|formic.LinkKind
---@param key formic.Key
---@param test? formic.Key
---@param value? any
---@return number mean
function World:mean(Kind, key, test, value) end

---How many cells pass.
---@param test formic.Key
---@param value? any
---@return integer count
function World:count_cells(test, value) end

---As `sum`, over the cells.
---@param key formic.Key
---@param test? formic.Key
---@param value? any
---@return number sum
function World:sum_cells(key, test, value) end

---Needs full access. Returns the entity, or nil if rock or a solid is in the way.
---@param Kind formic.Kind
---@param x number
---@param y number
---@param fields? table
---@return formic.Entity? entity
---@overload fun(world: formic.World, Kind: formic.Kind, fields?: table): formic.Entity
---@overload fun(self: formic.World, Kind: formic.Kind, x: number, y: number, z: number, fields?: table): formic.Entity?
function World:spawn(Kind, x, y, fields) end

---An action that writes a cell's field.
---@param x number
---@param y number
---@param field string
---@param value any
---@return boolean? done Nil in a `together` layer.
---@overload fun(self: formic.World, x: number, y: number, z: number, field: string, value: any): boolean?
function World:set(x, y, field, value) end

---An action that adds to a cell's field.
---@param x number
---@param y number
---@param field string
---@param amount number
---@return boolean? done Nil in a `together` layer.
---@overload fun(self: formic.World, x: number, y: number, z: number, field: string, amount: number): boolean?
function World:add(x, y, field, amount) end

---An action that adds to a global, also from a cell rule. It is never refused.
---@param name string
---@param amount number
function World:increase(name, amount) end

---Ends the run after this tick.
function World:stop() end

---Links the living by a generator, and says how many links it made.
---@param Link formic.LinkKind
---@param name string
---@param options? table
---@return integer made
function World:generate(Link, name, options) end

---How many parts the network falls into, and the size of the largest. It can number them in a field.
---@param Link formic.LinkKind
---@param field? string
---@return integer count
---@return integer largest
function World:components(Link, field) end

---The mean of `self:clustering` over all who could have the link.
---@param Link formic.LinkKind
---@return number mean
function World:clustering(Link) end

---The mean number of steps, over the pairs that have a way.
---@param Link formic.LinkKind
---@return number mean
function World:mean_path(Link) end

---The length of a shortest way, in steps or by a field of the links, and the entities after `a`; or nil.
---@param Link formic.LinkKind
---@param a formic.Entity?
---@param b formic.Entity?
---@param weight? string
---@return number? length
---@return formic.Entity[]? steps
function World:route(Link, a, b, weight) end

---Copies a grid into a cell field or a channel, with its north-west corner at x, y. With a depth, into plane z.
---@param source formic.Grid|string
---@param field string|formic.Channel
---@param x? number
---@param y? number
---@param z? number
function World:paste(source, field, x, y, z) end

---Spawns an entity for each row of a table, each feature or each node, and returns how many.
---@param Kind formic.Kind
---@param source string|table
---@param columns? table
---@return integer count
function World:spawn_from(Kind, source, columns) end

---Makes links from a network, an edge list, polygons that touch, or roads.
---@param Link formic.LinkKind
---@param source string|table
---@param options? table
---@return integer made
---@return integer loops
---@return integer repeats
function World:link_from(Link, source, options) end

---A copy of a cell field, a channel or `"rock"`, for `formats.write`. With a depth, of plane z.
---@param field string|formic.Channel
---@param z? number
---@return formic.Grid grid
function World:grid(field, z) end

---Where a longitude and a latitude of WGS 84 are in the space, or beyond its edges.
---@param lon number
---@param lat number
---@return number x
---@return number y
function World:locate(lon, lat) end

---The longitude and latitude of a point.
---@param x number
---@param y number
---@return number lon
---@return number lat
function World:lonlat(x, y) end

---A point drawn uniformly from the area of a feature of a vector file.
---@param feature table
---@return number x
---@return number y
function World:random_point(feature) end

---Gives each cell whose centre a feature covers that feature's attribute, or its number from 1.
---@param source table|string
---@param field string|formic.Channel
---@param attribute? string
function World:paint(source, field, attribute) end

---The length and the steps of a shortest way around rock, or nil. With `{ cost = field }`, of a cheapest.
---@param x0 number
---@param y0 number
---@param x1 number
---@param y1 number
---@param options? { cost: string? }
---@return number? length
---@return { x: integer, y: integer, z: integer? }[]? steps
---@overload fun(self: formic.World, x0: number, y0: number, z0: number, x1: number, y1: number, z1: number, options?: { cost: string? }): number?, { x: integer, y: integer, z: integer? }[]?
function World:path(x0, y0, x1, y1, options) end

---Fills a cell field with the length of the way to the nearest goal, or `math.huge`.
---@param field string
---@param goals table|string|formic.Kind
---@param value? any
---@param options? { cost: string? }
function World:distances(field, goals, value, options) end

---`dx, dy` of the next step in a field that `distances` filled; `0, 0` at a goal, or with none in reach.
---@param field string
---@param x number
---@param y number
---@param options? { cost: string? }
---@return integer dx
---@return integer dy
---@return integer dz Only with a depth.
---@overload fun(self: formic.World, field: string, x: number, y: number, z: number, options?: { cost: string? }): integer, integer, integer
function World:downhill(field, x, y, options) end

---Sends a message out, to the controller or a host program.
---@param name string
---@param fields? table
function World:emit(name, fields) end

---Some entities or cells, good until the callback returns. It works in `for`.
---@class formic.Set
local Set = {}

---Those that pass a test, or whose field has a value.
---@param test formic.Key
---@param value? any
---@return formic.Set|fun(): any, number, number, number
function Set:where(test, value) end

---Those within a straight-line distance.
---@param r number
---@return formic.Set|fun(): any, number, number, number
function Set:within(r) end

---Those in the asker's own row or column of cells.
---@return formic.Set|fun(): any, number, number, number
function Set:in_line() end

---Those within `angle / 2` degrees of the asker's heading, or at its very point.
---@param angle number
---@return formic.Set|fun(): any, number, number, number
function Set:in_cone(angle) end

---How many there are, or how many pass.
---@param test? formic.Key
---@param value? any
---@return integer count
function Set:count(test, value) end

---Whether any does. It stops at the first.
---@param test? formic.Key
---@param value? any
---@return boolean any
function Set:any(test, value) end

---Whether none fails. It stops at the first.
---@param test formic.Key
---@param value? any
---@return boolean all
function Set:all(test, value) end

---0 for none.
---@param key formic.Key
---@return number sum
function Set:sum(key) end

---NaN for none.
---@param key formic.Key
---@return number mean
function Set:mean(key) end

---The sample's standard deviation. NaN for fewer than two.
---@param key formic.Key
---@return number sd
function Set:sd(key) end

---Nil for none, and NaN if any is.
---@param key formic.Key
---@return number? least
function Set:min(key) end

---The same.
---@param key formic.Key
---@return number? greatest
function Set:max(key) end

---The mean of angles in degrees, in [0, 360). Nil for none, or if they cancel.
---@param key formic.Key
---@return number? heading
function Set:mean_heading(key) end

---What a loop would yield for the least, or nil. Ties are broken at random.
---@param key formic.Key
---@return any member
---@return number dx
---@return number dy
---@return number dz Only with a depth.
function Set:min_by(key) end

---The same for the greatest.
---@param key formic.Key
---@return any member
---@return number dx
---@return number dy
---@return number dz Only with a depth.
function Set:max_by(key) end

---The same for one chosen at random, in proportion to a key if one is given. Nil if all weights are 0.
---@param weight? formic.Key
---@return any member
---@return number dx
---@return number dy
---@return number dz Only with a depth.
function Set:pick(weight) end

---A list of up to `n` distinct ones, in random order.
---@param n integer
---@return any[] members
function Set:sample(n) end

---A list of all, in random order.
---@return any[] members
function Set:shuffled() end

---A list of all, ascending. Ties keep the set's order.
---@param key formic.Key
---@return any[] members
function Set:sorted(key) end

---A list of the key's values, less any that are nil.
---@param key formic.Key
---@return any[] values
function Set:values(key) end

---A table of how many have each of those values.
---@param key formic.Key
---@return table<any, integer> counts
function Set:tally(key) end

---A view of an array field. It has a set's methods too, with the key optional.
---@class formic.Array
---@field [any] any Its elements.
local Array = {}

---Adds it at the end. A full ring drops its oldest, and a full list is an error.
---@param value any
function Array:push(value) end

---Removes the last and returns it, or nil if there is none.
---@return any value
function Array:pop() end

---The same for the first, in constant time.
---@return any value
function Array:shift() end

---Puts it at `i`, from 1 to `#array + 1`, and moves the rest up. A full list or ring is an error.
---@param i integer
---@param value any
function Array:insert(i, value) end

---Removes `array[i]` and returns it, and moves the rest down.
---@param i integer
---@return any value
function Array:remove(i) end

---Empties it.
function Array:clear() end

---The index of the first element with that value, or nil. With two dimensions, its row and column.
---@param value any
---@return integer? i
---@return integer? j
function Array:find(value) end

---A channel, or a rally field.
---@class formic.Channel
---@field name string As it was declared.
local Channel = {}

---An action on a cell, refused on rock and outside. A rally field takes `vx, vy`. With a `radius`, it is shared among
---the floor cells in reach.
---@param x number
---@param y number
---@param amount number
---@param vy? number
---@return boolean? done Nil in a `together` layer.
---@overload fun(self: formic.Channel, x: number, y: number, z: number, amount: number, vy?: number, vz?: number): boolean?
function Channel:deposit(x, y, amount, vy) end

---0 outside. A rally field gives a number for each axis.
---@param x number
---@param y number
---@return number value
---@return number vy
---@return number vz Only with a depth.
---@overload fun(self: formic.Channel, x: number, y: number, z: number): number, number, number
function Channel:sample(x, y) end

---`(E - W) / 2, (S - N) / 2`, where rock or the outside counts as the cell itself.
---@param x number
---@param y number
---@return number dx
---@return number dy
---@return number dz Only with a depth.
---@overload fun(self: formic.Channel, x: number, y: number, z: number): number, number, number
function Channel:gradient(x, y) end

---A rally field gives a number for each axis.
---@return number total
---@return number vy
---@return number vz Only with a depth.
function Channel:total() end

---A type of event.
---@class formic.Event
---@field name string As it was declared.
---@field capacity integer
local Event = {}

---Schedules it for `world.time + delay`. A delay below 0, or NaN, is an error.
---@param delay number
---@param target? formic.Entity|formic.Cell
---@param args? table
function Event:after(delay, target, args) end

---Schedules it for that time. One before `world.time`, or NaN, is an error.
---@param time number
---@param target? formic.Entity|formic.Cell
---@param args? table
function Event:at(time, target, args) end

---Drops all that are pending for the target.
---@param target? formic.Entity|formic.Cell
function Event:cancel(target) end

---The time of the earliest that is pending for the target, or nil.
---@param target? formic.Entity|formic.Cell
---@return number? time
function Event:due(target) end

---The records in `world.store`.
---@class formic.Store
local Store = {}

---Adds or replaces a record. Each list has up to 8 numbers, booleans or strings of up to 32 bytes.
---@param key formic.Tuple
---@param values formic.Tuple
function Store:set(key, values) end

---A new list of a record's values, or nil.
---@param key formic.Tuple
---@return formic.Tuple? values
function Store:get(key) end

---Deletes a record, and says whether there was one.
---@param key formic.Tuple
---@return boolean found
function Store:delete(key) end

---The records whose keys start with `prefix`, in order of key, as they were when the loop began.
---@param prefix? formic.Tuple
---@return formic.Set|fun(): formic.Tuple, formic.Tuple
function Store:each(prefix) end

---A kind of entity.
---@class formic.Kind
---@field name string As it was declared.
---@field capacity integer
---@field [string] any Its methods.
local Kind = {}
