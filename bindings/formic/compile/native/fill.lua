-- Puts parts in the place of each $name in a template of C.

---@param template string
---@param parts table<string, any>
---@return string
return function(template, parts)
  return (template:gsub("%$([%a_]+)", function(name)
    return tostring(parts[name])
  end))
end
