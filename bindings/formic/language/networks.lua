-- What both back ends know and say of metrics and routes. Their verbs are in verbs/networks.lua.
local links = require("formic.language.links")
local types = require("formic.language.types")
local wording = require("formic.base.wording")

local networks = {
  NO_LABELS = "components cannot label a field in a measure, which only reads; label it in middleware or in setup",
  NO_WEIGHT = "the weight of a route must be the name of a field of its links, got %s",
}

---@param link formic.LinkDeclaration
---@param name any
---@return (formic.KindDeclaration|false)[] ends By side plus one: the kind there, if it has that field and is new.
---@return string? complaint
function networks.labelled_ends(link, name)
  ---@type (formic.KindDeclaration|false)[], boolean
  local ends, suits = { false, false }, true
  for side, kind in ipairs({ link.from, link.to ~= link.from and link.to or nil }) do
    for _, field in ipairs(kind.fields) do
      local row = types.named[field.type]
      if field.name == name then
        ends[side], suits = kind, suits and row.numeric and not (row.real or field.shape or field.memory) or false
      end
    end
  end
  if suits and (ends[1] or ends[2]) then
    return ends
  end
  local owners = wording.a(link.from.name) .. (link.to ~= link.from and " or " .. wording.a(link.to.name) or "")
  local format = "components can label a field in the `state` of %s that holds whole numbers, such as a u32; got %s"
  return ends, format:format(owners, wording.describe(name))
end

---@param link formic.LinkDeclaration
---@param kind formic.KindDeclaration That of an end of a route.
---@return integer side, string? complaint
function networks.side_of(link, kind)
  local format = "route needs an entity that %s can join, got %s"
  local is_stranger = kind ~= link.from and kind ~= link.to
  return kind == link.from and 0 or 1,
    is_stranger and format:format(links.label(link.name), wording.a(kind.name)) or nil
end

return networks
