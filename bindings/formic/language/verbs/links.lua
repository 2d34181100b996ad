-- The verbs that follow, make and remove links, and what a link has. A `way` is a formic.Way in the compiler, and on
-- `lua` what runtime/link_ways.lua makes of one.
local errors = require("formic.language.errors")
local links = require("formic.language.links")

local rawequal, tonumber = rawequal, tonumber

local PAGE, PARTNER = "networks.md", { sort = "entity", nullable = true }
local OUTWARD = { sort = "outward" }
local ROUND = { "other: formic.Entity", "link: formic.Link" }

---@param verb string
---@param way any
---@param kind any That of the entity which is to be at its other end.
local function check_partner(verb, way, kind)
  if not rawequal(kind, way.other) then
    errors.fail("%s", links.wrong_partner(verb, way.declared, kind._declaration))
  end
end

---@param on formic.Receiver
---@param slot integer
---@param way any
---@return any set
local function linked(on, slot, way)
  return (on.views(way).around(on, slot))
end

---@param name "from"|"to"
---@param summary string
---@return formic.Verb
local function link_end(name, summary)
  return {
    name = name,
    of = "link",
    member = true,
    results = { name .. ": formic.Entity" },
    summary = summary,
    run = function(on, row)
      return (on.views(on[name]).make(on.ends[name][row]))
    end,
  }
end

return {
  {
    name = "linked",
    of = "entity",
    callers = "looking",
    parameters = { OUTWARD, { sort = "no_filter", what = "linked" } },
    results = ROUND,
    summary = "The set of `other, link`, in order of the other's id. If directed, those that it points to.",
    page = PAGE,
    loop = true,
    run = linked,
  },
  {
    name = "linked_from",
    of = "entity",
    callers = "looking",
    parameters = { { sort = "inward" }, { sort = "no_filter", what = "linked_from" } },
    results = ROUND,
    summary = "The same for those that point to it. If undirected, it is `linked`.",
    page = PAGE,
    loop = true,
    run = linked,
  },
  {
    name = "degree",
    of = "entity",
    parameters = { OUTWARD, { sort = "no_filter", what = "degree, which counts self:linked(Link)," } },
    results = { "degree: integer" },
    summary = "The size of `linked`.",
    page = PAGE,
    run = function(_, slot, way)
      return (way.degree(slot))
    end,
  },
  {
    name = "link_to",
    of = "entity",
    parameters = { OUTWARD, PARTNER },
    results = { "link: formic.Link?" },
    summary = "Its link to another, or nil.",
    page = PAGE,
    run = function(on, slot, way, kind, other)
      if not other then
        return nil
      end
      check_partner("link_to", way, kind)
      return (way.find(on, slot, other))
    end,
  },
  {
    name = "link",
    of = "entity",
    callers = "moving",
    parameters = { OUTWARD, PARTNER, { sort = "link_fields" } },
    results = { "link: formic.Link?" },
    summary = "An action that makes a link. It is refused for nil, for itself, and if they have that link.",
    page = PAGE,
    buffered = true,
    fails_later = true,
    run = function(on, slot, way, kind, other)
      if other then
        check_partner("link", way, kind)
      end
      return (way.link(on, slot, other))
    end,
  },
  {
    name = "unlink",
    of = "entity",
    callers = "moving",
    parameters = { OUTWARD, PARTNER },
    results = { "done: boolean?" },
    summary = "An action that removes its link to another. It is refused if there is none.",
    page = PAGE,
    buffered = true,
    run = function(on, slot, way, kind, other)
      if other then
        check_partner("unlink", way, kind)
      end
      return (way.unlink(on, slot, other))
    end,
  },

  link_end("from", "Its ends, which never change. If it is undirected within one kind, `from` has the lower id."),
  link_end("to", ""),
  {
    name = "id",
    of = "link",
    member = true,
    results = { "id: integer" },
    summary = "From a counter that all link kinds share, apart from that of entities. It starts at 1.",
    run = function(on, row)
      return (tonumber(on.ids[row]))
    end,
  },
  {
    name = "die",
    of = "link",
    callers = "moving",
    results = { "done: boolean?" },
    summary = "An action that removes it.",
    buffered = true,
    run = function(on, row)
      return (on.remove(on, row))
    end,
  },
}
