---@meta

---"#rgb", "#rrggbb", "#rrggbbaa", or a name.
---@alias formic.Colour string
---| "sky"|"orange"|"green"|"yellow"|"red"|"purple"|"blue"
---| "white"|"grey"|"black"|"sand"|"brown"|"navy"|"none"

---@alias formic.Ramp formic.Colour[]|"viridis"|"magma"|"greys"|"diverging"

---@class formic.ChannelLook
---@field colour? formic.Colour
---@field ramp? formic.Ramp Colours for the values from `min` to `max`.
---@field min? number By default it follows the values.
---@field max? number
---@field scale? "linear"|"log"

---@class formic.CellLook: formic.ChannelLook
---@field field? string The field to colour by.
---@field colours? table<string|boolean|integer, formic.Colour> A colour for each value of the field.

---@class formic.KindLook: formic.CellLook
---@field shape? "circle"|"square"|"triangle"|"diamond"|"arrow"|"ring"|"hexagon"
---@field size? number In cells; in a spring layout, times the usual size.
---@field heading? string[]|false A field for each axis, which give the direction it points in.

---@class formic.LinkLook: formic.CellLook
---@field width? number In points.

---Borders or roads.
---@class formic.LinesLook
---@field source? string|table A vector file, or some of its features. By default, the space's map.
---@field colour? formic.Colour
---@field width? number In points.

---How a space with depth is seen, in degrees.
---@class formic.ViewLook
---@field turn? number Clockwise, seen from above.
---@field tilt? number Of the eye above the level, from -90 to 90.
---@field spin? number Added to `turn` in each tick.

---Measures that share a chart, a histogram of a kind's field, or a phase plot of two measures.
---@alias formic.PlotLook string|string[]|{ histogram: string, of: string }|{ x: string, y: string }

---The argument of `model:look`. False leaves a part out.
---@class formic.Look
---@field floor? formic.Colour
---@field rock? formic.Colour
---@field cells? formic.CellLook|formic.Colour|false
---@field kinds? table<string, formic.KindLook|formic.Colour|false>
---@field links? table<string, formic.LinkLook|formic.Colour|false>
---@field borders? formic.LinesLook|formic.LinesLook[]|formic.Colour|false
---@field roads? formic.LinesLook|formic.LinesLook[]|formic.Colour|false
---@field scale_bar? boolean
---@field view? formic.ViewLook
---@field slice? { x?: integer, y?: integer, z?: integer }|false The cells to show in a space with depth.
---@field channels? table<string, formic.ChannelLook|formic.Colour|false> Channels and rally fields.
---@field plots? formic.PlotLook[]
---@field caption? boolean False leaves the name, tick and legend out of picture files.
