---@meta
-- luacheck: ignore 212 241
-- The declarations of a model. See docs/models.md.

---@alias formic.FieldType "bool"|"u8"|"u16"|"u32"|"i8"|"i16"|"i32"|"f32"|"f64"|"id"|string[]
---@alias formic.FieldTypes table<string, formic.FieldType|formic.ArrayType>

---What `formic.array`, `formic.list` and `formic.ring` give.
---@class formic.ArrayType

---@class formic.SpaceOptions
---@field width? integer
---@field height? integer
---@field map? string|table A raster or a vector file, whose extent the space takes.
---@field cell_size? number With a map, in metres.
---@field crs? string|integer With a map, the projected system to use, such as "EPSG:27700".
---@field depth? integer Adds a third axis, z.
---@field shape? "square"|"hex"
---@field wrap? boolean
---@field cell? formic.FieldTypes The fields of each cell.
---@field rock? string|table|fun(x: integer, y: integer, z: integer): boolean A source, or a test. Nothing enters rock.

---@class formic.KindOptions
---@field capacity integer The most that may be alive at once.
---@field state? formic.FieldTypes Fields that others can read.
---@field memory? formic.FieldTypes Fields that other entities cannot read.
---@field solid? boolean A cell holds one solid at most.
---@field continuous? boolean It has f64 positions, and measures Euclidean distance.
---@field heading? boolean A continuous kind gets the field `heading`, in degrees clockwise from up, and can `turn`.

---@class formic.LayerOptions
---@field backend? "auto"|"lua"|"native"|"opencl"
---@field actions? integer The layer's budget of buffered actions.

---@class formic.OrderOptions: formic.LayerOptions
---@field order? "together"|"shuffled"|"ordered" By default "together", or "shuffled" for a list of kinds.

---@class formic.DriveOptions: formic.OrderOptions
---@field newborns? boolean In a one-at-a-time layer, those born in this tick take a turn too, after the others.

---@class formic.ActionOptions
---@field target formic.Kind|"cell"|"self"
---@field args? formic.FieldTypes
---@field apply fun(source: formic.Entity, target: any, args: any, world: formic.World): boolean?

---@alias formic.Action fun(source: formic.Entity, target?: formic.Entity|formic.Cell|table, args?: table): boolean?

---@class formic.LinkOptions
---@field from formic.Kind
---@field to? formic.Kind By default the same.
---@field capacity integer The most links that there may be at once.
---@field directed? boolean
---@field state? formic.FieldTypes

---A kind of link.
---@class formic.LinkKind
---@field name string As it was declared.
---@field capacity integer

---@class formic.EventOptions
---@field target formic.Kind|"cell"|"world"
---@field args? formic.FieldTypes
---@field capacity? integer The most that may be pending; by default the number of possible targets plus 1024.

---@class formic.ChannelOptions
---@field evaporate? number The share lost in a step, 0 to 1.
---@field diffuse? number The share passed to the neighbours in a step, 0 to 1.
---@field neighbours? 4|8 With 8 it diffuses to the corners too.
---@field radius? number How far a deposit reaches.

---@class formic.Model
local Model = {}

---A default may be `{ value, min =, max =, step =, help = }` or `{ value, choices = { ... }, help = }`.
---@param defaults table<string, number|string|boolean|table>
---@return table<string, any> values After `--set`.
function Model:params(defaults) end

---@param options formic.SpaceOptions
function Model:space(options) end

---@param name string
---@param options formic.KindOptions
---@return formic.Kind
function Model:kind(name, options) end

---A kind of link between entities. See docs/networks.md.
---@param name string
---@param options formic.LinkOptions
---@return formic.LinkKind
function Model:link(name, options) end

---World-wide variables, which callbacks with full access write.
---@param types formic.FieldTypes
---@return table<string, any>
function Model:globals(types) end

---@param name string
---@param options formic.ActionOptions
---@return formic.Action
function Model:action(name, options) end

---A type of event, which `model:on` gives its handler. See docs/events.md.
---@param name string
---@param options formic.EventOptions
---@return formic.Event
function Model:event(name, options) end

---@param name string
---@param options? formic.ChannelOptions
---@return formic.Channel
function Model:channel(name, options) end

---@param definitions table<string, formic.ChannelOptions>
---@return table<string, formic.Channel>
function Model:channels(definitions) end

---A field with a vector in each cell.
---@param name string
---@param options? formic.ChannelOptions
---@return formic.Channel
function Model:rally(name, options) end

---Builds tick 0.
---@param setup fun(world: formic.World)
function Model:setup(setup) end

---A layer that calls a driver for each entity of a kind, or of several in one order.
---@param kinds formic.Kinds
---@param driver formic.Driver
---@overload fun(model: formic.Model, kinds: formic.Kinds, options: formic.DriveOptions, driver: formic.Driver)
---@overload fun(model: formic.Model, kinds: formic.Kinds, drivers: formic.Drivers)
---@overload fun(model: formic.Model, kinds: formic.Kinds, options: formic.DriveOptions, drivers: formic.Drivers)
function Model:drive(kinds, driver) end

---@alias formic.Driver fun(self: formic.Entity, world: formic.World)
---@alias formic.Drivers table<string, formic.Driver> By the names of the kinds.
---@alias formic.Kinds formic.Kind|formic.Kind[]|formic.LinkKind|formic.LinkKind[]
---@alias formic.Middleware fun(world: formic.World, private: table)

---A layer that calls a rule for each cell.
---@param rule fun(cell: formic.Cell, world: formic.World)
---@overload fun(model: formic.Model, options: formic.OrderOptions, rule: fun(cell: formic.Cell, world: formic.World))
function Model:cells(rule) end

---A layer that spreads and fades all channels and rally fields.
---@param options? formic.LayerOptions
function Model:diffuse(options) end

---A layer that runs alone, first in each tick.
---@param middleware formic.Middleware
---@overload fun(model: formic.Model, options: formic.LayerOptions, middleware: formic.Middleware)
function Model:before(middleware) end

---A layer that runs alone, where it is written.
---@param middleware formic.Middleware
---@overload fun(model: formic.Model, options: formic.LayerOptions, middleware: formic.Middleware)
function Model:step(middleware) end

---A layer that runs alone, last in each tick.
---@param middleware formic.Middleware
---@overload fun(model: formic.Model, options: formic.LayerOptions, middleware: formic.Middleware)
function Model:after(middleware) end

---A column of the output.
---@param name string
---@param measure fun(world: formic.World): number|string|boolean|nil
function Model:measure(name, measure) end

---@param look formic.Look
function Model:look(look) end

---What the model is, and what to try. By default, the file's opening comment.
---@param text string
function Model:about(text) end

---@param label string
---@param pressed fun(world: formic.World)
function Model:button(label, pressed) end

---@param label string
---@param paint fun(world: formic.World, x: integer, y: integer)
function Model:brush(label, paint) end
