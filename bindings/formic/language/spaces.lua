-- The interface of a space, and the list of its shapes. Only a shape knows how cells are laid out and how edges join.
local depth = require("formic.language.depth")
local errors = require("formic.language.errors")
local no_space = require("formic.language.no_space")
local wording = require("formic.base.wording")

local HUGE, type = math.huge, type

local spaces = { NO_POSITION = "a position must be two finite numbers, got %s and %s" }

---The geometry of one model's space. With a depth, each point and offset has a third part.
---@class formic.Space
---@field axes string[] The names of the coordinates.
---@field sizes table<string, integer> Along each axis.
---@field width integer
---@field height integer
---@field depth integer|false
---@field shape? "hex"
---@field hexagons? formic.Hexagons|false
---@field frame formic.MapFrame|false Where it lies on its map.
---@field cell_size number|false In metres.
---@field absent boolean The model declared none: see no_space.lua.
---@field cells integer How many there are. Their indexes run from 0.
---@field contains fun(x: number, y: number, z?: number): boolean Without wrapping.
---@field locate fun(x: number, y: number, z?: number): integer?, integer?, integer? The cell under a finite point.
---@field index fun(x: integer, y: integer, z?: integer): integer Of a cell inside the space.
---@field coordinates fun(index: integer): integer, integer, integer?
---@field row_end fun(index: integer): integer The index after those that differ from this one only in x.
---@field short_way fun(dx: number, dy: number, dz?: number): number, number, number? The shortest to the same point.
---@field short_way_from_afar fun(dx: number, dy: number, dz?: number): number, number, number? It may leave the space.
---@field metric fun(continuous: boolean, manhattan: boolean): string That of a query.
---@field is_block? fun(x: integer, y: integer, r: integer): boolean Whether those within r cross no joined edge.
---@field fits fun(x: integer, y: integer, width: integer, height: integer): boolean Whether a grid can lie there.
---@field area fun(loop: formic.AreaLoop): formic.Area

---The cells around one, as the source of a set: see runtime/sets.lua.
---@class formic.Area
---@field lay fun(set: any, x: integer, y: integer, radius: number, z?: integer): integer Fills a set in, and counts it.
---@field member fun(set: any, at: integer): any, integer, integer, integer?
---@field has? fun(set: any, at: integer): boolean
---@field next? fun(cursor: any): any, integer?, integer?
---@field member_in_line fun(set: any, at: integer): any, integer, integer, integer? Of those in line with the centre,
---@field count_in_line fun(set: any): integer which have this many places of their own.

---What makes one.
---@class formic.AreaLoop
---@field metric string
---@field by_offset boolean For a cell's neighbours: it skips the cell itself, and may go round a wrapped space twice.
---@field make fun(x: integer, y: integer, z?: integer): any Makes a cell's view.

---The same geometry for compiled code, where a number is a formic.Value or a formic.Operand.
---@class formic.SpaceLowering
---@field hexagons? formic.HexagonsLowering
---@field axes string[]
---@field sizes table<string, integer>
---@field cells integer
---@field contains fun(b: formic.Toolkit, ...: formic.Value): formic.Operand
---@field locate fun(b: formic.Toolkit, ...: formic.Value): formic.Spot
---@field index fun(b: formic.Toolkit, x: formic.Operand, y: formic.Operand, z?: formic.Operand): formic.Operand
---@field coordinates fun(b: formic.Toolkit, cell: formic.Operand): formic.Value, formic.Value, formic.Value?
---@field short_way fun(b: formic.Toolkit, offset: formic.Value, axis: string): formic.Value
---@field short_way_from_afar fun(b: formic.Toolkit, offset: formic.Value, axis: string): formic.Value
---@field length fun(b: formic.Toolkit, offset: formic.Value[], continuous: boolean): formic.Value
---@field most_within fun(reach: integer): integer How many cells lie that near one.
---@field offsets fun(b: formic.Toolkit, radius: formic.Value, whole: boolean): formic.Value[] For a query to yield.
---@field check_reach fun(b: formic.Toolkit, radius: formic.Value) Fails if a cell may not look that far.
---@field area fun(b: formic.Toolkit, area: formic.AreaLowering, round: formic.Round)
---@field most_in fun(area: formic.AreaLowering): integer How many cells it may have.

---@class formic.AreaLowering
---@field spot table<string, formic.Operand> By axis.
---@field radius formic.Value
---@field manhattan boolean
---@field continuous? boolean
---@field by_offset? boolean As formic.AreaLoop has it.
---@field in_line? boolean Only those along an axis from its spot.

---@class formic.Shape A module in spaces/.
---@field declare fun(options: table, map?: formic.Raster): table Checks those of `model:space`, and gives plain data.
---@field new fun(declared: table): formic.Space
---@field lowering fun(declared: table): formic.SpaceLowering
---@field refusal? fun(row: formic.Verb): string?

---@type table<string, formic.Shape>
local SHAPES = { square = require("formic.language.spaces.square"), hex = require("formic.language.spaces.hex") }

local CUBE = require("formic.language.spaces.cube")

---@param declared table The options of `model:space`, or what a shape made of them.
---@return formic.Shape
function spaces.shape(declared)
  return declared.depth and CUBE or SHAPES[declared.shape] or SHAPES.square
end

---@param space table A model's, or its declaration.
---@param row formic.Verb
---@return string? complaint If the verb cannot be used there.
function spaces.refusal(space, row)
  local refusal = spaces.shape(space).refusal
  if row.needs_map and not space.frame then
    return ("`%s` needs a space that lies on a map; give model:space a `map`"):format(row.name)
  end
  return no_space.refusal(space, row) or refusal and refusal(row)
end

---@type table<table, formic.Space>
local made = setmetatable({}, { __mode = "k" })

---@param declared table A space's declaration, or its outline.
---@return formic.Space
function spaces.of(declared)
  if not made[declared] then
    local space = spaces.shape(declared).new(declared)
    -- LuaJIT gives up a trace that reads a nil from constants: see base/constants.lua.
    space.absent, space.depth, space.hexagons =
      declared.absent or false, declared.depth or false, space.hexagons or false
    space.frame, space.cell_size = declared.frame or false, declared.frame and declared.frame.cell_size or false
    made[declared] = space
  end
  return made[declared]
end

---@param space formic.Space
---@param x any
---@param y any
---@param z? any
---@return integer? x, integer? y, integer? z As the space's `locate`, for values that have not been checked.
function spaces.locate(space, x, y, z)
  local is_flat_point = type(x) == "number"
    and type(y) == "number"
    and x > -HUGE
    and x < HUGE
    and y > -HUGE
    and y < HUGE
  if space.depth and not (is_flat_point and type(z) == "number" and z > -HUGE and z < HUGE) then
    errors.fail(depth.says.position, wording.describe(x), wording.describe(y), wording.describe(z))
  elseif not is_flat_point then
    errors.fail(spaces.NO_POSITION, wording.describe(x), wording.describe(y))
  end
  local column, row, plane = space.locate(x, y, z)
  return column, row, plane
end

return spaces
