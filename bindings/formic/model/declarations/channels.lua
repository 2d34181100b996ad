-- Channels and rally fields.
local C = require("formic.base.ffi")
local check = require("formic.language.check")
local declaring = require("formic.model.declaring")
local errors = require("formic.language.errors")
local handles = require("formic.language.handles")
local wording = require("formic.base.wording")

---@class formic.ChannelDeclaration
---@field name string
---@field number integer From 0, in order of name.
---@field rally boolean
---@field evaporate number
---@field diffuse number
---@field radius number
---@field neighbours integer 4 or 8, or 0 for those that share a side.
---@field handle any
---@field members table
---@field where string

---@param model formic.Declarations
---@param name any
---@param options any
---@param rally boolean
---@return any handle
local function add_channel(model, name, options, rally)
  local role = rally and "rally field" or "channel"
  local what = ('the %s "%s"'):format(role, declaring.unused(model.channels, name, "channel"))
  options = options == nil and {} or options
  check.options(
    options,
    rally and { "evaporate", "radius" } or { "evaporate", "diffuse", "radius", "neighbours" },
    what
  )
  local neighbours = options.neighbours
  if neighbours ~= nil and neighbours ~= 4 and neighbours ~= 6 and neighbours ~= 8 then
    errors.fail("`neighbours` of %s must be 4 or 8, got %s", what, wording.describe(neighbours))
  end
  local handle, members = handles.new(role, name)
  local function too_early()
    handles.too_early(what)
  end
  for _, verb in pairs(require("formic.language.verbs").of.channel) do
    members[verb.name] = not verb.member and too_early or members[verb.name]
  end
  table.insert(model.channels, {
    name = name,
    rally = rally,
    evaporate = check.between(options.evaporate or 0, 0, 1, "`evaporate` of " .. what),
    diffuse = check.between(options.diffuse or 0, 0, 1, "`diffuse` of " .. what),
    radius = check.between(options.radius or 0, 0, C.FM_FIELD_MAX_RADIUS, "`radius` of " .. what),
    neighbours = neighbours or 0,
    handle = handle,
    members = members,
    where = errors.where(),
  })
  return handle
end

---@type table<string, formic.Declarer>
local declare = {}

function declare.channel(model, name, options)
  return add_channel(model, name, options, false)
end

function declare.rally(model, name, options)
  return add_channel(model, name, options, true)
end

function declare.channels(model, definitions)
  local channels = {}
  for _, name in ipairs(check.names(definitions, "the argument of model:channels", "each channel")) do
    channels[name] = add_channel(model, name, definitions[name], false)
  end
  return check.reads(channels, "there is no channel")
end

return declare
