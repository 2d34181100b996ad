-- Compiles the layer of a model's events. Each handler is a callback of its own, so one that is refused leaves the
-- others compiled. The layer stands for them all, and its body is theirs together, to be asked about effects.
local BAILS_OUT = "it may have to go back to LuaJIT, which would run again the handlers that are not compiled"

---@param layer formic.Callback
---@param handlers formic.Callback[]
local function refuse_repeats(layer, handlers)
  for i = #handlers, 1, -1 do
    local handler = handlers[i]
    if handler.may_bail_out then
      table.remove(handlers, i)
      layer.refusals[handler.layer] = { where = handler.where, reason = BAILS_OUT, advice = "have those compile too" }
    end
  end
end

---Raises a formic.Refusal if no handler compiles, or unless `partly` if any does not.
---@param layer formic.Callback It gains `handlers`, those that compile, and `refusals` by the declarations of the rest.
---@param compile fun(handler: table): formic.Callback?, formic.Refusal? As far as the emitter.
---@param partly? boolean
return function(layer, compile, partly)
  local handlers, first = {}, nil
  layer.refusals = {}
  for i, declared in ipairs(layer.layer.handlers) do
    local handler, refusal = compile({ name = "handler" .. i, layer = declared, whole = layer })
    handlers[#handlers + 1], layer.refusals[declared], first = handler, refusal, first or refusal
  end
  if first then
    refuse_repeats(layer, handlers)
    if not (partly and handlers[1]) then
      error(first)
    end
  end
  layer.handlers, layer.body, layer.functions, layer.inputs = handlers, {}, {}, {}
  for _, handler in ipairs(handlers) do
    table.move(handler.body, 1, #handler.body, #layer.body + 1, layer.body)
    table.move(handler.functions, 1, #handler.functions, #layer.functions + 1, layer.functions)
    layer.may_bail_out = layer.may_bail_out or handler.may_bail_out
  end
  for _, handler in ipairs(handlers) do
    handler.may_bail_out = layer.may_bail_out -- the layer is undone as a whole
  end
end
