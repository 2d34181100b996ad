-- `model:look`: how the model is drawn.
local check = require("formic.model.check")

---@param declare table<string, fun(model: formic.Declarations, ...: any): any>
return function(declare)
  function declare.look(model, look)
    model.look = check.type(look, "table", "the argument of model:look")
  end
end
