-- The random numbers of a sample. They depend on nothing but a name, so a design is the same in every release.
local contents = require("formic.files.contents")

---@param name string
---@return fun(): number draw From 0 up to 1, in 48 bits.
return function(name)
  local count = 0
  return function()
    count = count + 1
    local digest = contents.digest(("%s %d"):format(name, count))
    return (tonumber(digest:sub(1, 6), 16) + tonumber(digest:sub(7, 12), 16) / 2 ^ 24) / 2 ^ 24
  end
end
