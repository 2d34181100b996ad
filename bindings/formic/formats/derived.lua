-- What is costly to work out from a data file's content is made once for all threads, and kept while the content is.
local sharing = require("formic.formats.sharing")

local MOST_SELECTIONS = 8

---By name; and the names of those that are of selections, the oldest first.
---@type table<table, table<string|integer, any>>
local made = setmetatable({}, { __mode = "k" })

---@generic T: table
---@param content formic.Content One that has no `key` shares nothing with other threads.
---@param name string It must tell all else that the result depends on.
---@param make fun(): T Gives what `sharing.publish` takes, without the content itself in it.
---@param is_selection? boolean It is of some rows. A model may choose others at every tick, so few are kept.
---@return T
return function(content, name, make, is_selection)
  made[content] = made[content] or {}
  local own, key = made[content], content.key and content.key .. " " .. name
  if not own[name] then
    own[name] = key and (sharing.find(key) or sharing.publish(key, make())) or make()
    own[#own + 1] = is_selection and name or nil
    if #own > MOST_SELECTIONS then
      own[table.remove(own, 1)] = nil
    end
  end
  return own[name]
end
