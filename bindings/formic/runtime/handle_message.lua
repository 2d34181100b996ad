-- Handles a message between ticks.
local C = require("formic.base.ffi")
local errors = require("formic.language.errors")
local given_arrays = require("formic.runtime.given_arrays")
local session = require("formic.language.session")
local verbs = require("formic.runtime.world")

---@param kind any
---@param message formic.Message
---@return table fields
local function fields_for(kind, message)
  local fields = {}
  for key, value in pairs(message) do
    local indices, name = key:match("^([%[%]%d]*)%.(.*)$")
    if indices == "" then
      fields[name] = value
    elseif indices then
      local field, row, column = kind._columns.named[name].field, indices:match("^%[(%d+)%]%[?(%d*)")
      if not (field.shape and row and (column ~= "") == (field.shape.columns ~= nil)) then
        errors.fail("%s.%s has no element %s", field.owner, name, indices)
      end
      fields[name] = given_arrays.put(fields[name], field, value, assert(tonumber(row)), tonumber(column))
    end
  end
  return fields
end

---@param world any
---@param message formic.Message
local function spawn(world, message)
  local x, y, z = message.x, message.y, message.z
  local absent = session.space.absent
  if not x and not absent then
    x, y, z = world:random_empty()
  end
  for _, kind in ipairs((x or absent) and session.model.kinds or {}) do
    if kind.name == message.kind then
      session.where = kind.where
      local fields = fields_for(kind.handle, message)
      world:spawn(kind.handle, unpack(absent and { fields } or z and { x, y, z, fields } or { x, y, fields }))
    end
  end
end

---@param request { message: string, fields: formic.Message }
return function(request)
  local handler = request.message == "spawn" and { func = spawn, where = session.model.where }
    or session.model.handlers[request.message]
    or errors.fail_at(session.model.where, 'the model does not handle the message "%s"', request.message)
  session.where, session.registers.epoch = handler.where, bit.tobit(session.registers.epoch + 1)
  local declared = session.model.messages[request.message]
  require("formic.runtime.enums").register(request.fields, declared and declared.fields or {})
  C.fmi_input_begin(session.world)
  local ok, problem = xpcall(handler.func, errors.explain, verbs, request.fields)
  C.fmi_input_end(session.world, ok)
  if not ok then
    error(problem, 0)
  end
end
