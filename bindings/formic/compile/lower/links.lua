-- What the rows of the verbs on links come to, apart from the sets of link_sets.lua. A link's view is its row.
local checks = require("formic.compile.lower.checks")
local ir = require("formic.compile.ir.instructions")
local language = require("formic.language.links")
local numbers = require("formic.compile.lower.numbers")
local values = require("formic.compile.lower.values")
local views = require("formic.compile.lower.views")

local LAST_ROW = 2 ^ 31 - 1

local links = {}

---@param way formic.Way
---@return integer most No entity has more links that way.
function links.most(way)
  return math.max(math.min(way.link.capacity, way.other.capacity), 1)
end

---@param b formic.Lowering
---@param self formic.Value
---@param way formic.Way
---@return formic.Value[]
function links.degree(b, self, way)
  if b.mode == "apply" and not b.callback.action.alone then
    b:refuse("an action's `apply` reaches `degree` by a name that is made at run time", "write the name out")
  end
  return { numbers.whole(b, 0, links.most(way), "degree", { self.ref, link = way.link, side = way.side }) }
end

---@param b formic.Lowering
---@param verb string
---@param way formic.Way
---@param kind formic.KindDeclaration
local function check_partner(b, verb, way, kind)
  if kind ~= way.other then
    checks.fail_if(b, true, language.wrong_partner(verb, way, kind))
  end
end

---An action's `apply` may change the link between its parties.
---@param b formic.Lowering
---@param way formic.Way
---@param exists formic.Operand
---@param row formic.Operand
---@return formic.Value[] link Or nil.
local function link_if(b, way, exists, row)
  return { values.select(b, exists, views.entity(b, way.link, row, b.mode == "apply" and "own" or nil), values.none) }
end

---@param b formic.Lowering
---@param self formic.Value
---@param way formic.Way
---@param kind? formic.KindDeclaration
---@param other? formic.Value
---@return formic.Value[]
function links.find(b, self, way, kind, other)
  if not (kind and other) then
    return { values.none }
  end
  check_partner(b, "link_to", way, kind)
  local row = b:emit("find_link", { self.ref, other.ref, link = way.link, side = way.side })
  return link_if(b, way, b:compare(row, ">=", 0), row)
end

---@param b formic.Toolkit
---@param self formic.Value
---@param way formic.Way
---@param kind? formic.KindDeclaration
---@param other? formic.Value
---@param stored? formic.Operand[]
---@return formic.Value[]
function links.link(b, self, way, kind, other, stored)
  if not (kind and other and stored) then
    b:act("refuse", self, {})
    return { values.none }
  end
  check_partner(b, "link", way, kind)
  local row = ir.result("i32")
  local action = { link = way.link, side = way.side, partner = kind, results = { row }, other.ref, unpack(stored) }
  local made = b:act("link", self, action)[1]
  return b.mode == "parallel" and { made } or link_if(b, way, made.tag, row)
end

---@param b formic.Toolkit
---@param self formic.Value
---@param way formic.Way
---@param kind? formic.KindDeclaration
---@param other? formic.Value
---@return formic.Value[]
function links.unlink(b, self, way, kind, other)
  if not (kind and other) then
    return b:act("refuse", self, {})
  end
  check_partner(b, "unlink", way, kind)
  return b:act("unlink", self, { other.ref, link = way.link, side = way.side, partner = kind })
end

---@param b formic.Lowering
---@param link formic.Value One thing.
---@param name "from"|"to"
---@return formic.Value
function links.at_end(b, link, name)
  local declared = link.atoms[1].kind
  local read = { link.ref, link = declared, kind = declared[name], side = name == "to" and 1 or 0 }
  return views.entity(b, read.kind, b:emit_whole(0, LAST_ROW, "link_end", read))
end

return links
