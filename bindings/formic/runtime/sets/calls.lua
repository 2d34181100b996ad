-- Calls a key or a test with as many values as its set yields, by that number. Compiled anew for each, since what it
-- calls may have a loop: see base/fresh.lua.
return {
  function(func, member)
    return (func(member))
  end,
  function(func, member, index)
    return (func(member, index))
  end,
  function(func, member, dx, dy)
    return (func(member, dx, dy))
  end,
  function(func, member, dx, dy, dz)
    return (func(member, dx, dy, dz))
  end,
}
