-- `model:link`: a kind of link between entities.
local check = require("formic.language.check")
local declaring = require("formic.model.declaring")
local errors = require("formic.language.errors")
local fields = require("formic.model.fields")
local handles = require("formic.language.handles")
local wording = require("formic.base.wording")

---@class formic.LinkDeclaration
---@field name string
---@field number integer Its place in the world's kinds, after those of entities. It is set once the model has loaded.
---@field capacity integer
---@field from formic.KindDeclaration
---@field to formic.KindDeclaration
---@field directed boolean
---@field fields formic.Field[]
---@field handle any
---@field members table
---@field where string

---@param model formic.Declarations
---@param given any
---@param option string
---@param what string
---@return formic.KindDeclaration
local function kind_at(model, given, option, what)
  return declaring.kind_of(model, given)
    or errors.fail("`%s` of %s must be a kind from model:kind, got %s", option, what, wording.describe(given))
end

---@type table<string, formic.Declarer>
local declare = {}

function declare.link(model, name, options)
  local what = ('the link kind "%s"'):format(declaring.unused(model.links, name, "link"))
  declaring.unshared(model.kinds, name)
  check.options(options, { "from", "to", "capacity", "directed", "state" }, what)
  local from = kind_at(model, options.from, "from", what)
  local handle, members = handles.new("link kind", name)
  local link = {
    name = name,
    capacity = check.count(options.capacity, 0, "the capacity of " .. what),
    from = from,
    to = options.to == nil and from or kind_at(model, options.to, "to", what),
    directed = check.flag(options.directed, "directed"),
    fields = fields.add({}, options.state, name, { of = "link" }),
    handle = handle,
    members = members,
    where = errors.where(),
  }
  members.capacity = link.capacity
  table.insert(model.links, link)
  table.insert(link.from.links, link)
  if link.to ~= link.from then
    table.insert(link.to.links, link)
  end
  return handle
end

return declare
