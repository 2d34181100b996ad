-- Ties a link kind to its open world: makes its views, and the ways by which entities follow it.
local columns_of = require("formic.runtime.columns")
local constants = require("formic.base.constants")
local fresh = require("formic.base.fresh")
local links = require("formic.language.links")
local session = require("formic.language.session")

---@param link formic.LinkDeclaration
---@param inward boolean
---@return table<string, table|false> ways By the name of a kind of entity.
local function ways(link, inward)
  local by_name = {}
  for _, kind in ipairs({ link.from, link.to }) do
    local way, handle = links.way(link, kind, inward), link.handle
    by_name[kind.name] = way
      and constants({
        declared = way,
        link = handle,
        pointer = handle._pointer,
        side = way.side,
        other = way.other.handle,
        _columns = handle._columns,
      }, function(views)
        return (views == "_other" or views == "_full") and fresh("formic.runtime.link_sets")(way, views) or nil
      end)
  end
  return constants(by_name, function()
    return false
  end)
end

---@param link formic.LinkDeclaration Its kinds of entity are bound already.
return function(link)
  local members, pointer = link.members, session.world.kinds + link.number
  members._pointer, members._declaration = pointer, link
  members._columns = columns_of(link.fields, pointer.table, links.label(link.name), nil, "link")
  members._own, members._in_apply = fresh("formic.runtime.row_views").link(link, "own")
  for _, access in ipairs({ "other", "full" }) do
    local make = fresh("formic.runtime.row_views").link(link, access)
    members["_" .. access] = fresh("formic.runtime.lists")(link.handle, make, access == "full")
  end
  members._outward = ways(link, false)
  members._inward = link.directed and ways(link, true) or members._outward
end
