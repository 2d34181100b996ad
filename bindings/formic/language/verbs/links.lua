-- The verbs that follow, make and remove links, and what a link has. A `way` is a formic.Way in the compiler, and on
-- `lua` what runtime/bind_links.lua makes of one.
local C = require("formic.base.ffi")
local errors = require("formic.language.errors")
local links = require("formic.language.links")
local results = require("formic.language.results")

local outcome, refuse, rawequal, tonumber = results.outcome, results.refuse, rawequal, tonumber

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

---@param on formic.Receiver
---@param way any
---@param row integer
---@return any link An `apply` may write it, since it joins the two parties.
local function view_of(on, way, row)
  return ((on.context.mode == C.FMI_APPLY and way.link._in_apply or on.views(way.link).make)(row))
end

---@param b formic.Toolkit
---@param round? formic.Round
---@param self formic.Value
---@param way formic.Way
---@return formic.Value[]?
local function lower_linked(b, round, self, way)
  return b:give_set(round, b:linked(self, way))
end

---@param name string Of a function in compile/lower/links.lua.
---@return function lower
local function lowered_by(name)
  return function(b, ...)
    return b.links[name](b, ...)
  end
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
    lower = lowered_by("at_end"),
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
    lower = lower_linked,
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
    lower = lower_linked,
  },
  {
    name = "degree",
    of = "entity",
    parameters = { OUTWARD, { sort = "no_filter", what = "degree, which counts self:linked(Link)," } },
    results = { "degree: integer" },
    summary = "The size of `linked`.",
    page = PAGE,
    run = function(on, slot, way)
      if on.context.mode ~= C.FMI_APPLY then
        return (C.fmi_degree(way.pointer, way.side, slot))
      elseif not C.fmi_may_use_links(on.context) then
        errors.fail_core()
      end
      return (C.fmi_degree_in_apply(on.context, way.pointer, way.side, slot))
    end,
    lower = lowered_by("degree"),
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
      local row = C.fmi_link_to(on.context, way.pointer, way.side, slot, other)
      if row == C.FMI_ERROR then
        errors.fail_core()
      end
      return row >= 0 and view_of(on, way, row) or nil
    end,
    lower = lowered_by("find"),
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
      if not other then
        refuse(on, on.pointer, slot)
        return nil
      end
      check_partner("link", way, kind)
      local made = outcome(on, C.fmi_link(on.context, way.pointer, way.side, slot, other))
      return made and view_of(on, way, way.pointer.used - 1) or nil
    end,
    lower = lowered_by("link"),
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
      if not other then
        return (refuse(on, on.pointer, slot))
      end
      check_partner("unlink", way, kind)
      return (outcome(on, C.fmi_unlink(on.context, way.pointer, way.side, slot, other)))
    end,
    lower = lowered_by("unlink"),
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
    lower = function(b, self)
      return b:whole(1, 2 ^ 53, "id", { self.ref, kind = self.atoms[1].kind })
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
      return (outcome(on, C.fmi_die(on.context, on.pointer, row)))
    end,
    lower = function(b, self)
      return b:act("die", self, { false })
    end,
  },
}
