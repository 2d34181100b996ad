-- Remembers the tables that model:params hands out, for sweep/retune.lua.

---@param declare table<string, function>
return function(declare)
  local declare_params = declare.params
  function declare.params(model, defaults)
    model.param_tables = model.param_tables or {}
    table.insert(model.param_tables, declare_params(model, defaults))
    return model.param_tables[#model.param_tables]
  end
end
