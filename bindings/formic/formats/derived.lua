-- What is costly to work out from a data file's content is made once for all threads, and kept while the content is.
local sharing = require("formic.formats.sharing")

---@type table<table, table<string, table>>
local made = setmetatable({}, { __mode = "k" })

---@generic T: table
---@param content formic.Content One that has no `key` shares nothing with other threads.
---@param name string It must tell all else that the result depends on.
---@param make fun(): T Gives what `sharing.publish` takes, without the content itself in it.
---@return T
return function(content, name, make)
  made[content] = made[content] or {}
  local own, key = made[content], content.key and content.key .. " " .. name
  own[name] = own[name] or key and (sharing.find(key) or sharing.publish(key, make())) or make()
  return own[name]
end
