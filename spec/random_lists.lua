-- Writes random models that build lists and records, for comparing back ends. Every layer is meant to translate.
-- luacheck: no max line length

-- stylua: ignore start
local GRAMMAR = {
  small = { "0", "1", "2", "world:random(0, 3)", "(self.byte % 3)", "(n % 4)" },
  real = { "self.real", "a", "0.5", "world:random()", "<small>", "self.x", "(self.id % 7)", "-<small>" },
  test = { "world:random() < 0.5", "world:random() < 0.8", "self.flag", "<real> < <real>", "n % 2 == 0" },
  word = { '"calm"', "self.mood", '(<test> and "near" or "far")', '("w" .. <small>)' },
  record = {
    "{ v = <real>, w = <word>, who = self }", "{ v = <small>, on = <test>, who = world:get(self.id + 1) }", "item(<real>)", "marked(<small>, <test>)",
    "{ v = <real>, at = { <small>, 2 } }", "(<test> and item(<real>) or { v = 1, w = <word> })",
  },
  loop = {
    "for _ = 1, <small> do", "for _ = 1, 5 do", "for _ = 1, self.byte do", "for _ in self:neighbours(A, 1) do", "for _ in self:cell():entities(A) do",
    "for _ in self:cells(1) do", "for _ in pairs(WEIGHT) do", "for _ in ipairs(STEPS) do",
  },
  add = { "t[#t + 1] = <record>", "table.insert(t, <record>)", "local r = <record>\nt[#t + 1] = r\nr.v = r.v + 1", "local r = <record>\nt[#t + 1] = r\nt[#t + 1] = r", "push(t, <record>)" },
  fill = {
    "<add>", "<loop>\n<add>\nend", "<loop>\nif <test> then\n<add>\nend\nend", "for _ = 1, 2 do\n<loop>\n<add>\nend\nend",
    "<loop>\nif world:random() < 0.2 then\nt = { <record> }\nelse\n<add>\nend\nend", "<loop>\n<add>\nif <test> then\nbreak\nend\nend",
    "<loop>\nif world:random() < 0.2 then\nt, a = { <record> }, <real>\nelse\n<add>\nend\nend",
  },
  first = { "{}", "{}", "{ <record> }", "{ <record>, <record> }" },
  change = {
    "shuffle(t)", "shuffle(t)", "mingle(t)", "bubble(t)", "t = drawn(t)", "n = (n + #drawn(t)) % 100", "table.remove(t)", "table.remove(t, world:random(0, 3))", "t[#t] = nil",
    "a = a + take(t)", "table.sort(t, by_v)", "table.sort(t, function(p, q)\nn = (n + 1) % 100\nreturn p.v % 2 < q.v % 2\nend)", "replace(t, <real>)",
    "if #t > 0 then\nt[math.random(#t)].v = <real>\nend", "if #t > 0 then\nlocal p, q = t[math.random(#t)], t[#t]\np.v = p.v + 1\nn = p == q and 7 or n\na = q.v\nend",
    "for _, r in ipairs(t) do\nif <test> then\nr.seen = n\nend\nend", "if t[2] then\nt[2].v, t[1].w = t[1].v, nil\nend", "if <test> then\n<change>\nend",
    "for _ = 1, 2 do\nif t[1] then\nt[1].v = t[1].v / 2\nend\nshuffle(t)\nend", "a = (t[<small>] or NOBODY).v", "if <test> then\na = (t[n] or NOBODY).v\nend",
  },
  statement = {
    "do\nlocal t = <first>\n<fill>\ndo\n<change>\nend\ndo\n<change>\nend\nn = digest(n, t)\nend", "do\nlocal t = <first>\ndo\n<fill>\nend\n<change>\ndo\n<fill>\nend\nn = digest(n, t)\nend",
    "do\nlocal t = {}\n<loop>\nt[#t + 1] = <real>\nend\nshuffle(t)\na = t[1] or a\ntable.sort(t)\na = a + (t[2] or 0)\nend",
    "do\nlocal t = {}\nfor e in self:neighbours(A, 2) do\nif e.real > self.real then\nt[#t + 1] = e\nend\nend\nshuffle(t)\na = t[1] and t[1].real or a\nend",
    "do\nlocal f = vec(a, 0)\n<loop>\nif <test> then\nf = add(f, scale(vec(<real>, 1), 0.5))\nend\nend\na = f.x - f.y\nend",
    "do\nlocal f = vec(a, 0)\nlocal old = f\n<loop>\nold, f = f, add(f, vec(<real>, 1))\nend\nf.y = 0.25\na = f.x - old.x + old.y\nend",
    "do\nlocal f = vec(1, a)\nwhile world:random() < 0.6 do\nf = scale(add(f, f), 0.4)\nend\na = f.x + f.y\nend",
    "do\nlocal best\n<loop>\nlocal r = <record>\nif not best or r.v > best.v then\nbest = r\nend\nend\nn = digest(n, { best })\nend",
    "do\nlocal head\n<loop>\nhead = { v = <real>, rest = head }\nend\nwhile head do\na, head = a / 2 + head.v, head.rest\nend\nend",
    "do\nlocal t, out = { 1 }, {}\nfor i = 1, 3 do\nfor _, v in ipairs(t) do\nout[#out + 1] = v + n\nend\nt[#t + 1] = i\nend\na = out[6] + out[world:random(#out)]\nend",
  },
  placed = { "<statement>", "<statement>", "if <test> then\n<statement>\nend", "for _ = 1, <small> do\n<statement>\nend", "while world:random() < 0.4 do\n<statement>\nend" },
  aside = { "", "self:move(world:random(-1, 1), 1)", "if <test> then\nself.flag = not self.flag\nend", "self.byte = (self.byte + <small>) % 12" },
  mistake = {
    "do\nlocal t = {}\n<fill>\na = t[<small> + 1].v\nend", "do\nlocal t = {}\n<fill>\nfor _, r in ipairs(t) do\na = 1 > r.seen and 1 or 0\nend\nend",
    "do\nlocal t = {}\n<fill>\ntable.sort(t, function(p, q)\nreturn p.v <= q.v\nend)\nn = digest(n, t)\nend",
  },
}
-- stylua: ignore end

local MODEL = [[
local model = require("formic").model("lists")
model:space({ width = 6, height = 5, wrap = true })
local state = { real = "f64", byte = "u8", flag = "bool", mood = { "calm", "cross" } }
local A = model:kind("a", { capacity = %d, state = state, memory = { note = "u16" } })
local STEPS, WEIGHT, NOBODY = { 1, -2, 0 }, { calm = 1, cross = 2 }, { v = -1 }
local function vec(x, y)
  return { x = x, y = y }
end
local function add(p, q)
  return vec(p.x + q.x, p.y + q.y)
end
local function scale(p, k)
  return vec(p.x * k, p.y * k)
end
local function item(v)
  return { v = v }
end
local function marked(v, on)
  local r = { v = v }
  if on then
    r.on = true
  end
  return r
end
local function by_v(p, q)
  return p.v < q.v
end
local function push(t, r)
  t[#t + 1] = r
end
local function shuffle(t)
  for i = #t, 2, -1 do
    local j = math.random(i)
    t[i], t[j] = t[j], t[i]
  end
end
local function mingle(t)
  local n = #t
  for i = 1, n - 1 do
    local j = math.random(i, n)
    t[j], t[i] = t[i], t[j]
  end
end
local function bubble(t)
  for i = 1, #t - 1 do
    if t[i].v > t[i + 1].v then
      t[i], t[i + 1] = t[i + 1], t[i]
    end
  end
end
local function replace(t, v)
  for i, r in ipairs(t) do
    t[i] = r.v > v and r or { v = v + i }
  end
end
local function drawn(t)
  local out = {}
  for _ = 1, #t do
    out[#out + 1] = table.remove(t, math.random(#t))
  end
  return out
end
local function take(t)
  if #t == 0 then
    return 0
  end
  local i = math.random(#t)
  local r = t[i]
  t[i] = t[math.random(#t)]
  t[#t] = nil
  return r.v
end
local function digest(n, t)
  for i, r in ipairs(t) do
    local rest = (r.on and 1 or 0) + #(r.w or "") + (r.who and r.who.id or 0) + (r.seen or 0) + (r.at and r.at[1] or 0)
    n = bit.band(n * 31 + i + r.v * 64 + rest + (r == t[1] and 5 or 0), 1023)
  end
  return n
end
model:setup(function(world)
  for i = 1, 30 do
    world:spawn(A, world:random(0, 5), i %% 5, { byte = i %% 12, real = i / 3, flag = i %% 3 == 0 })
  end
end)
]]

local DRIVER = [[
model:drive(A, { order = "%s" }, function(self, world)
local a, n = 0.5, 1
%s
self.real, self.note = a %% 10, (self.note * 31 + n) %% 65536
end)
]]

---@param seed integer
---@param options? { together?: boolean }
return function(seed, options)
  local _, one_of = require("spec.dice")(seed)
  local function expand(template)
    return (template:gsub("<(%a+)>", function(name)
      return expand(one_of(GRAMMAR[name]))
    end))
  end

  local parts = { MODEL:format(one_of({ 30, 200, 3000 })) }
  for i, order in ipairs({ "together", "shuffled", "ordered" }) do
    local last = i == seed % 16 and "<mistake>" or "<placed>"
    parts[i + 1] =
      DRIVER:format(options and options.together and "together" or order, expand("<aside>\n<placed>\n" .. last))
  end
  return table.concat(parts) .. "return model\n"
end
