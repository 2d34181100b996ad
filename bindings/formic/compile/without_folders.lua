-- A page must not show its author's folders, so its messages know data files by their names alone.

---@param text string
---@return string
return function(text)
  local files = { unpack(require("formic.runtime.data_files").read) }
  table.sort(files, function(a, b) -- one path may end another
    return #a.path > #b.path
  end)
  for _, file in ipairs(files) do
    text = text:gsub(file.path:gsub("%p", "%%%0"), function(path)
      return path:match("[^/]*$")
    end)
  end
  return text
end
