-- The fields and members that a set's keys and tests may name.
local errors = require("formic.language.errors")
local links = require("formic.language.links")
local no_space = require("formic.language.no_space")
local says = require("formic.language.sets").says
local session = require("formic.language.session")
local sorts = require("formic.language.parameters")
local types = require("formic.language.types")
local verbs = require("formic.language.verbs")
local wording = require("formic.base.wording")

local type = type

local REALS = types.domain({ type = "f32" })

local names = {}

---@class formic.SetNamed
---@field type string
---@field summable boolean
---@field column? formic.Column Unless it is a member.
---@field encode fun(value: any): number Of a value to compare it with.
---@field of_link? boolean It is that of the link which follows each member.

---@param source formic.Candidates
---@param name string
---@return formic.SetNamed?
local function member(source, name)
  local row = verbs.of[source.role][name]
  if not (row and row.member) then
    return nil
  end
  local lacking = no_space.refusal(session.space, row)
  if lacking then
    errors.fail("%s", lacking)
  end
  local field = verbs.member_field(source.role, name)
  local encode, domain = types.named[field.type].encode, types.domain(field)
  local is_end = source.role == "link" and field.type == "id"
  return {
    type = is_end and "entity" or field.type,
    summable = not is_end,
    encode = function(value)
      value = type(value) == "nil" and field.type == "bool" or value
      return encode(value, domain) or errors.fail("%s", types.misfit(field, value))
    end,
  }
end

---Fails if the name is neither the other's nor the link's, or is both.
---@param source formic.Candidates
---@param name string
---@return boolean is Whether it is the link's, in a set of `other, link`.
function names.is_of_link(source, name)
  if not source.way then
    return false
  end
  local row = verbs.of.entity[name]
  local is_member = row and row.member and not no_space.refusal(session.space, row) or false
  local owner, complaint = links.owner_of(source.way, name, { [name] = is_member })
  return (owner or errors.fail("%s", complaint)) == "link"
end

---Fails unless the members of such sets have one of that name which the caller may see.
---@param source formic.Candidates
---@param verb string
---@param name string
---@return formic.SetNamed
function names.find(source, verb, name)
  if not source.columns then
    errors.fail(says.no_name, verb, wording.describe(name))
  elseif names.is_of_link(source, name) then
    local found = names.find(source.links, verb, name)
    found.of_link = true
    return found
  end
  local found = member(source, name)
  if found then
    return found
  end
  local column = sorts.field.check(
    { context = session.context } --[[@as any]],
    { verb = verb, what = "the key" },
    source.columns,
    name
  )
  local single = column.type == "f32" and types.named.f32.encode
  return {
    type = column.type,
    summable = column.summable,
    column = column,
    encode = function(value)
      local wanted = column.filter(value)
      return single and (single(wanted, REALS) or wanted * math.huge) or wanted
    end,
  }
end

return names
