-- Writes random models that use the store, strings and messages. Most run without an error; some meet one.
--
-- `<name>` in a template stands for another rule. The first choices of a rule do not recur, and end deep templates.
-- luacheck: no max line length
local grammar = {}

-- stylua: ignore start
grammar.word = { '"calm"', '"cross"', '""', '"a"', '"ab"', '"a\\0"', '"\\200z"', '"12"', '" 0x1F "', '"-1.5e1"', '"exactly thirty-two bytes of text"', '"nine byte"' }
grammar.small = { "1", "2", "0", "world:random(0, 3)", "(world.tick % 4)", "(me.id % 3)" }
grammar.literal = { "0", "(-0)", "-7", "0.1", "1e14", "100000000000005", "1e-5", "123456.789", "(2 ^ 53)", "math.huge", "1e300" }
grammar.number = {
  "<small>", "<literal>", "me.id", "world:random()", "(tonumber(<any>) or -1)", "#<string>", "(<number> + <number>)", "(<number> / 8)",
  "(<spelt> * 2)", "(- <spelt>)", "math.floor(<spelt>)", "bit.band(<spelt>, 7)", "math.max(<spelt>, 1)", "(WEIGHT[<any>] or 9)",
  "#(store:get(<key>) or NONE)", "(<string>):len()", "digest(<any>)", "count(<prefix>)", "world:sum(A, <axis>)", "world:count(A, 'mood', mood(<any>))",
}
grammar.axis = { '"x"', '"y"', 'store:get({ "axis" })[1]' }
grammar.spelt = { "store:get({ 'spelt', <small> })[1]", "('1' .. <small>)" }
grammar.short = {
  "<word>", "(me.mood .. '')", "tostring(<small>)", "('k' .. <small>)", "tostring(<number>)", "me:uuid():sub(<small>, 8)", "(<string>):sub(-20)",
  "type(<any>)", "('%02d|%3d%%'):format(<small>, <small> - 2)", "(<bool> and <short> or <short>)", "tostring(<any>)",
}
grammar.string = { "<short>", "me:uuid()", "(<short> .. <short>)", "(<short> .. ':' .. <number>)", "string.format('%s/%s', <any>, <short>)", "last" }
grammar.any = {
  "<small>", "<word>", "<bool>", "held", "part(<key>, <small>)", "part(<key>, 1)", "<short>", "<number>", "(store:get(<key>) or PAIR)[2]", "(<any> or <any>)",
}
grammar.bool = {
  "true", "false", "(world:random() < 0.5)", "(<any> == <any>)", "(<any> ~= <word>)", "(<string> < <string>)", "(<short> >= <short>)",
  "(type(<any>) == 'string')", "(not store:get(<key>))", "(<string> == <string>)", "(mood(held) == me.mood)",
}
grammar.piece = { "<small>", "<small>", "<word>", "<bool>", "<short>", "me.mood", "(held or 0)" }
grammar.value = { "<piece>", "<number>", "(<any> or false)" }
grammar.key = { "PAIR", "{ 'k', <small> }", "{ 'k', <small> }", "{ 'k', <piece> }", "{ <piece> }", "{ 'k', <small>, <piece> }", "{ 'k', <small>, <bool> and 1 or nil }" }
grammar.prefix = { "{ 'k' }", "nil", "NONE", "{ 'k', <small> }", "{ <piece> }" }
grammar.values = { "PAIR", "{}", "{ <value> }", "{ <value>, <value>, <any> }", "store:get(<key>) or NONE", "{ 1, 2, 3, 4, 5, 6, <value>, <value> }" }

local READS = {
  "sum = sum + digest(<any>)", "held = <any>", "last = <short>", "sum = sum + digest(<string>:sub(1, 32))",
  "if <bool> then\n<block>\nelse\n<block>\nend", "for _ = 1, <small> do\n<block>\nend",
  "for key, values in store:each(<prefix>) do\nsum = sum + #key + digest(values[1])\nheld = key[#key]\n<block>\nif <bool> then break end\nend",
  "do\nlocal a, b = unpack(store:get(<key>) or PAIR)\nsum = sum + digest(a)\nheld = b\nend",
  "for i, v in ipairs(store:get(<key>) or NONE) do\nsum = sum + i * digest(v)\nend",
  "do\nlocal list = {}\nfor _ = 0, <small> do\nlist[#list + 1] = <short>\nend\nheld = table.remove(list, <small>)\nlast = list[#list] or last\nend",
  "do\nlocal function note(v)\nheld, sum = v, sum + 1\nend\nnote(<any>)\nend",
}
local ACTS = { "world:emit('note', { text = <string>, n = <number>, who = <bool> and me or nil, mood = mood(<any>) })", "world:emit(<bool> and 'ping' or 'note')" }
local OWNS = { "me.mood = mood(<any>)" }
local DRIVES = { "if world:random() < 0.05 then me:die(<string>) end", "Poke(me, me:pick(A, 3))" }
local WRITES = {
  "store:set(<key>, <values>)", "store:set(<key>, <values>)", "sum = sum + (store:delete(<key>) and 1 or 0)",
  "store:set({ 'seen', <small> }, { (<string>):sub(1, 32), (<string>):sub(-32) })",
  "do\nlocal record = store:get(<key>) or { 0 }\nrecord[1] = <value>\nstore:set(<key>, record)\nend",
  "for key, values in store:each({ 'k', <small> }) do\nstore:delete(key)\n<block>\nstore:set({ 'k', <piece> }, values)\nend",
}
local RISKS = {
  "sum = sum + <any>", "store:get({ <any>, 1 })", "store:get({ <string> })", "store:get(<any>)", "sum = sum + #<any>", "last = <any> .. ''",
  "held = <any> < <any>", "assert(<any>, 'no ' .. <string>)", "if <bool> then error(('%s at %.2f'):format(<any>, <number>)) end",
}
-- stylua: ignore end

local HEAD = [[
local model = require("formic").model("random")
model:space({ width = 7, height = 5, wrap = true, cell = { sum = "f64" } })
model:store({ capacity = 400 })
local A = model:kind("a", { capacity = 30, state = { sum = "f64", mood = { "calm", "cross", "ab" } } })
local G = model:globals({ sum = "f64" })
model:message("note", { text = "string", n = "f64", who = "id", mood = { "calm", "cross", "ab" }, small = "f32" })
model:message("ping")
local NONE, PAIR, WEIGHT = {}, { "k", 1 }, { calm = 1, a = 2, [""] = 3, k1 = 4, [true] = 5, 6, 7 }
local MOODS, SPELT = { calm = "calm", cross = "cross", ab = "ab" }, { [0] = "3", " -0x10", 2.5, "1e2" }
local function mood(value)
  return MOODS[value] and value or "calm"
end
local function digest(value)
  if type(value) == "string" then
    return #value + (value < "b" and 0.5 or 0) + (value:sub(-1) < "5" and 0.25 or 0)
  end
  return type(value) == "number" and value % 97 == value % 97 and value % 97 or value == nil and 3 or value and 5 or 7
end
model:setup(function(world)
  for i = 1, 24 do
    world:spawn(A, i % 7, i % 5)
  end
  for i = 0, 3 do
    world.store:set({ "spelt", i }, { SPELT[i] })
    world.store:set({ "k", i }, { i % 2 == 0 and "cross" or i, i > 1, "v" .. i })
  end
  world.store:set({ "axis" }, { "y" })
end)
]]

local BODY = [[
local store, sum, held, last = world.store, 0, nil, ""
local function part(key, i)
  local record = store:get(key)
  return record and record[i]
end
local function count(prefix)
  local n = 0
  for _ in store:each(prefix) do
    n = n + 1
  end
  return n
end
%s
%s = sum + digest(held) + digest(last)
]]

---@param seed integer
---@return string source
return function(seed)
  local random = require("spec.dice")(seed)
  local function below(count)
    return random(count) - 1
  end
  local statements, looks, nesting

  local function expand(template, depth)
    return (
      template:gsub("<(%l+)>", function(name)
        if name == "block" then
          nesting = nesting + 1
          local risky = seed % 3 == 0 and below(6) == 0
          local choices = nesting > 2 and { READS[1], READS[2] } or risky and RISKS or statements
          local block = expand(choices[below(#choices) + 1], 0)
          nesting = nesting - 1
          return "do\n" .. block .. "\nend"
        end
        local rule = grammar[name]
        local choice
        repeat
          choice = rule[below(depth > 2 and math.min(#rule, 2) or #rule) + 1]
        until looks or not (choice:find("world:sum") or choice:find("world:count"))
        local text = expand(choice, depth + 1)
        return (name == "string" or name == "any") and "(" .. text .. ")" or text
      end)
    )
  end

  local function body(result, may_look, ...)
    statements, looks, nesting = {}, may_look, 0
    for _, list in ipairs({ READS, ... }) do
      for _, statement in ipairs(list) do
        statements[#statements + 1] = statement
      end
    end
    return BODY:format(expand(("<block>\n"):rep(3), 0), result)
  end

  local someone = "local me\nfor a in world:each(A) do\nme = a\nend\nif not me then return end\n"
  local poke = 'local Poke = model:action("poke", { target = A, apply = function(me, other, _, world)\n%send })\n'
  local drive = 'model:drive(A, { order = "%s", actions = 100000 }, function(me, world)\n%send)\n'
  return table.concat({
    HEAD,
    poke:format(seed % 4 == 1 and body("other.sum", false, OWNS) or "other.sum = #me:uuid()\n"),
    ("model:before(function(world)\n%s%send)\n"):format(someone, body("G.sum", true, WRITES, WRITES, ACTS, OWNS)),
    seed % 4 == 2 and ("model:cells(function(cell, world)\n%s%send)\n"):format(someone, body("cell.sum", true)) or "",
    drive:format(below(3) == 0 and "shuffled" or "together", body("me.sum", true, ACTS, OWNS, DRIVES)),
    "return model\n",
  })
end
