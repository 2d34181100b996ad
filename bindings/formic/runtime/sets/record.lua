-- What a set holds. All sets have one C type, and the rest of what there is to know about one is in its plan.
local ffi = require("ffi")

require("formic.base.ffi") -- for the core's types

local record = { VALUES = 8 }

record.Set = ffi.typeof(([[struct {
  int32_t _plan;
  bool _passing;           /* nothing holds it but the chain of calls that made it: see chains.lua */
  int32_t _first, _last;   /* the places of its candidates, which mean what its source says */
  int32_t _epoch, _taken;  /* the callback that made it; the sets that its turn had taken by then, or -1 with a tail */
  int32_t _room;           /* where its candidates end on the stack of those found, or -1 if it is not to free them */
  union {
    int32_t _at;           /* the place that a `for` has come to */
    int32_t _views;        /* how many its turn had taken when a final method began */
  };
  int32_t _row;            /* the asker's slot, or whatever else the source needs */
  union {
    /* Of entities: see runtime/lists.lua. */
    struct { double _x, _y, _z; const double *_xs, *_ys, *_zs; const uint32_t *_slots; int32_t _dead; };
    /* Of the cells around one: see language/spaces.lua. */
    struct {
      double _radius, _scale;
      int32_t _column, _line, _plane, _left, _top, _front, _right, _bottom, _back, _dx, _dy;
    };
    /* Of the links of one entity: see runtime/link_sets.lua. */
    struct { fmi_linked _run; uint32_t _rows, _edits; int32_t _met; };
  };
  double _values[%d];      /* what its stages were given */
  bool _spilt;             /* that stack had no room, so the candidates lie in its tail or in another set's */
  double _tail[?];
}]]):format(record.VALUES))

---@type table<any, table> The closures that each holds: see plans.lua.
record.closures = setmetatable({}, { __mode = "k" })

---@type table<any, any> Keeps the set whose tail each uses, if that is not its own.
record.lenders = setmetatable({}, { __mode = "k" })

---Passing sets of setup, middleware and measures that have ended. Those of a turn come from a pool instead.
record.spare = { count = 0 }

return record
