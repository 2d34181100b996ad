-- The verbs that carry grids and tables into the world and out of it. Their work is loaded when first needed.
local rules = require("formic.runtime.rules")

---@param verbs table<string, any>
---@param called fun(self: any, verb: string)
return function(verbs, called)
  function verbs.paste(self, grid, field, x, y)
    called(self, "paste")
    rules.may_write("world:paste")
    require("formic.runtime.paste")(grid, field, x or 0, y or 0)
  end

  function verbs.spawn_from(self, kind, path)
    called(self, "spawn_from")
    rules.may_write("world:spawn_from")
    return (require("formic.runtime.spawn_from")(self, rules.kind(kind, "spawn_from"), path))
  end

  function verbs.grid(self, field)
    called(self, "grid")
    if not rules.has_full_access() then
      rules.forbid("world:grid")
    end
    return (require("formic.formats.raster").show(require("formic.runtime.grids").copy(field)))
  end
end
