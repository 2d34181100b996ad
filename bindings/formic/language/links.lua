-- What both back ends know and say of links. Their verbs are in verbs/links.lua.
local wording = require("formic.base.wording")

local links = {}

local ONE_AT_A_TIME = 'give the layer order = "shuffled"'

links.says = {
  ---It takes a field's name.
  unwritable = "cannot write `%s` of a link that is not the driver's own: its view is read-only; "
    .. "write it in model:drive(Link, ...) or in an action's `apply`, or "
    .. ONE_AT_A_TIME,
  read_only = "cannot make a link die that is not the driver's own: its view is read-only; use self:unlink, or "
    .. ONE_AT_A_TIME,
  fixed_end = "; a link keeps its ends, so unlink them and link others",
}

---@param name string That of a link kind.
---@return string label How a message speaks of one of its links.
function links.label(name)
  return wording.a(name) .. " link"
end

---How the entities of one kind come to others by the links of one kind.
---@class formic.Way
---@field link formic.LinkDeclaration
---@field side 0|1 It is 1 if they are the links' `to`, and 0 if their `from`, or either.
---@field other formic.KindDeclaration

---@param link formic.LinkDeclaration
---@param kind formic.KindDeclaration
---@param inward boolean It goes against the direction, if there is one.
---@return formic.Way? way Nil if the kind is not at that end.
function links.way(link, kind, inward)
  if kind == link.from and not (link.directed and inward) then
    return { link = link, side = 0, other = link.to }
  elseif kind == link.to and not (link.directed and not inward) then
    return { link = link, side = 1, other = link.from }
  end
end

local AGAINST = {
  linked = "use linked_from",
  linked_from = "use linked",
  degree = "use linked_from(Link):count()",
}

---@param verb string
---@param link formic.LinkDeclaration
---@param kind formic.KindDeclaration It has no way.
---@return string complaint
function links.no_way(verb, link, kind)
  local from, to, own = wording.a(link.from.name), wording.a(link.to.name), wording.a(kind.name)
  local joins = (link.directed and "points from %s to %s" or "joins %s and %s"):format(from, to)
  local advice = (kind == link.from or kind == link.to) and (AGAINST[verb] or ("call it on the " .. link.from.name))
  return ("%s cannot be called on %s: %s %s; %s"):format(
    verb,
    own,
    links.label(link.name),
    joins,
    advice or "declare a link kind that has it at an end"
  )
end

---@param verb string
---@param way formic.Way
---@param given formic.KindDeclaration It is not the way's `other`.
---@return string complaint
function links.wrong_partner(verb, way, given)
  return ("%s needs %s at the other end of %s, got %s"):format(
    verb,
    wording.a(way.other.name),
    links.label(way.link.name),
    wording.a(given.name)
  )
end

---@param fields formic.Field[]
---@param names table<string, boolean> It gains theirs.
---@return table<string, boolean> names
local function add_names(fields, names)
  for _, field in ipairs(fields) do
    names[field.name] = true
  end
  return names
end

---What a key or a test names in a set of `other, link`. Both have an `id`, and that means the other's.
---@param way formic.Way
---@param name string
---@param members table<string, boolean> Those that an entity has in the model's space.
---@return "other"|"link"|nil owner, string? complaint
function links.owner_of(way, name, members)
  local of_other, of_link = add_names(way.other.fields, {}), add_names(way.link.fields, {})
  local other, link = wording.a(way.other.name), links.label(way.link.name)
  if of_other[name] or members[name] then
    if of_link[name] then
      local format = "both %s and %s have a field %s; say which with a function, as in `function(other, link) ... end`"
      return nil, format:format(other, link, wording.describe(name))
    end
    return "other"
  elseif of_link[name] or name == "from" or name == "to" then
    return "link"
  end
  local advice = wording.suggest(name, wording.names(add_names(way.link.fields, of_other)))
  return nil, ("neither %s nor %s has a field %s; %s"):format(other, link, wording.describe(name), advice)
end

return links
