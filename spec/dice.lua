-- The seeded choices that the generators of random models make.

---@return fun(n: integer): integer random From 1 to n.
---@return fun(list: any[]): any one_of
return function(seed)
  local state = seed * 7919 % 2147483646 + 1
  local function random(n)
    state = state * 48271 % 2147483647
    return math.floor(state / 8) % n + 1
  end
  return random, function(list)
    return list[random(#list)]
  end
end
