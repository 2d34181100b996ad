-- What follows from the rows of language/verbs.lua and is kept in the repository: see scripts/write-reference.
local no_space = require("formic.language.no_space")
local sorts = require("formic.language.parameters")
local verbs = require("formic.language.verbs")

local CLASSES = {
  { "entity", "Entity", "A view of an entity, good until the callback returns.", "Its own fields." },
  { "cell", "Cell", "A view of a cell, good until the callback returns.", "The fields that `model:space` declares." },
  { "link", "Link", "A view of a link, good until the callback returns.", "Its own fields." },
  { "world", "World", "The world, as a callback is given it." },
  { "set", "Set", "Some entities or cells, good until the callback returns. It works in `for`." },
  { "array", "Array", "A view of an array field. It has a set's methods too, with the key optional.", "Its elements." },
  { "channel", "Channel", "A channel, or a rally field." },
  { "event", "Event", "A type of event." },
  { "store", "Store", "The records in `world.store`." },
  { "kind", "Kind", "A kind of entity.", "Its methods." },
}
local HEADINGS = {
  entity = "An entity",
  cell = "A cell",
  link = "A link",
  world = "The world",
  channel = "A channel",
  event = "An event",
  set = "A set",
  array = "A list or a ring",
}

local CALLED_ON = { entity = "self", event = "Event" }

---@param subject string
---@return formic.Verb[]
local function rows_of(subject)
  local rows = {}
  for _, verb in ipairs(verbs.list) do
    rows[#rows + 1] = verb.of == subject and verb or nil
  end
  return rows
end

---@param verb formic.Verb
---@param deep? boolean
---@return { name: string, type: string, optional?: boolean, opens?: boolean }[] `opens` begins an optional part.
local function arguments_of(verb, deep)
  local arguments = {}
  for _, parameter in ipairs(verb.parameters) do
    local sort = sorts[parameter.sort]
    local listed = { unpack(sort.arguments) }
    listed[#listed + 1] = deep and sort.third or nil
    for i, argument in ipairs(listed) do
      local name, mark, type = argument:match("^(%w+)(%??): (.*)")
      arguments[#arguments + 1] = {
        name = (i == 1 and parameter.name or name) .. (parameter.suffix or ""),
        type = (parameter.type or type) .. (parameter.nullable and "?" or ""),
        optional = mark ~= "" or parameter.optional,
        opens = mark ~= "" or parameter.optional and i == 1,
      }
    end
  end
  return arguments
end

---@param verb formic.Verb
---@return string[] results With that which a depth adds.
local function results_of(verb)
  local results = { unpack(verb.results) }
  results[#results + 1] = verb.third
  return results
end

---@param lines string[]
---@param prose string
local function comment(lines, prose)
  local line = "---"
  for word in prose:gsub("%[(.-)%]%([%w.#-]+%)", "%1"):gmatch("%S+") do
    if #line + #word >= 120 then
      lines[#lines + 1], line = line, "---"
    end
    line = line .. (line == "---" and "" or " ") .. word
  end
  lines[#lines + 1] = line
end

---@param verb formic.Verb
---@param class string
---@return string? annotation Its form in a space with a depth, if that takes more arguments.
local function deep_overload(verb, class)
  local flat, arguments = arguments_of(verb), arguments_of(verb, true)
  local written, types = { "self: formic." .. class }, {}
  for i, argument in ipairs(arguments) do
    written[i + 1] = ("%s%s: %s"):format(argument.name, argument.optional and "?" or "", argument.type)
  end
  for i, result in ipairs(results_of(verb)) do
    types[i] = result:match(": (.*)")
  end
  local given = types[1] and ": " .. table.concat(types, ", ") or ""
  return #arguments > #flat and ("---@overload fun(%s)%s"):format(table.concat(written, ", "), given) or nil
end

---@param lines string[]
---@param verb formic.Verb
---@param class string
local function annotate(lines, verb, class)
  lines[#lines + 1] = ""
  comment(lines, verb.manhattan and ("As `%s`, by Manhattan distance."):format(verb.name:sub(1, -2)) or verb.summary)
  local names, types = {}, {}
  for i, argument in ipairs(arguments_of(verb)) do
    names[i] = argument.name
    lines[#lines + 1] = ("---@param %s%s %s"):format(argument.name, argument.optional and "?" or "", argument.type)
  end
  for i, result in ipairs(results_of(verb)) do
    local name, type = result:match("^(%w+): (.*)")
    local note = verb.buffered and " Nil in a `together` layer." or i > #verb.results and " Only with a depth." or ""
    types[i], lines[#lines + 1] = type, not verb.loop and ("---@return %s %s%s"):format(type, name, note) or nil
  end
  lines[#lines + 1] = verb.loop and "---@return formic.Set|fun(): " .. table.concat(types, ", ") or nil
  if no_space.form(no_space.SPACE, verb) ~= verb then
    lines[#lines + 1] = "---@overload fun(world: formic.World, Kind: formic.Kind, fields?: table): formic.Entity"
  end
  lines[#lines + 1] = deep_overload(verb, class)
  lines[#lines + 1] = ("function %s:%s(%s) end"):format(class, verb.name, table.concat(names, ", "))
end

---@return string
local function editor_types()
  local lines = {
    "---@meta",
    "-- luacheck: ignore 211 212 241 431 631",
    "-- What a model's callbacks are given. Written by scripts/write-reference from the rows in language/verbs/.",
    "\n---A field's name, or a function of what a loop yields.",
    "---@alias formic.Key string|fun(member: any, dx: number, dy: number, dz: number): any",
  }
  for _, class in ipairs(CLASSES) do
    local subject, name, summary, fields = unpack(class)
    lines[#lines + 1] = ("\n---%s\n---@class formic.%s"):format(summary, name)
    for _, verb in ipairs(rows_of(subject)) do
      if verb.member then
        comment(lines, ("@field %s %s"):format(verb.results[1]:gsub(":", ""), verb.summary))
      end
    end
    lines[#lines + 1] = fields and ("---@field [%s] any %s"):format(subject == "array" and "any" or "string", fields)
    lines[#lines + 1] = ("local %s = {}"):format(name)
    for _, verb in ipairs(rows_of(subject)) do
      if not verb.member then
        annotate(lines, verb, name)
      end
    end
  end
  return table.concat(lines, "\n") .. "\n"
end

---@param verb formic.Verb
---@return string usage Such as "self:count(Kind, r [, field, value])".
local function usage(verb)
  local written, closers = "", ""
  for i, argument in ipairs(arguments_of(verb)) do
    local comma = i > 1 and ", " or ""
    written = written .. (argument.opens and (i > 1 and " [" or "[") or "") .. comma .. argument.name
    closers = closers .. (argument.opens and "]" or "")
  end
  return ("%s:%s(%s%s)"):format(CALLED_ON[verb.of] or verb.of, verb.name, written, closers)
end

---A member with no summary shares the line of the one before it.
---@param subject string
---@return string
local function manual_table(subject)
  local cells = {}
  for _, verb in ipairs(rows_of(subject)) do
    local shown = ("`%s`%s"):format(verb.member and verb.name or usage(verb), verb.has_manhattan and " ⁴" or "")
    local more = verb.page and (" See [%s](%s)."):format(verb.page:match("%w+"), verb.page) or ""
    if verb.summary == "" then
      cells[#cells][1] = cells[#cells][1] .. ", " .. shown
    elseif not verb.manhattan then
      cells[#cells + 1] = { shown, verb.summary .. more }
    end
  end
  local lines = { ("| %s | |\n|---|---|"):format(HEADINGS[subject]) }
  for i, row in ipairs(cells) do
    lines[i + 1] = ("| %s | %s |"):format(row[1], row[2])
  end
  return table.concat(lines, "\n")
end

---@param page string
---@return string
local function manual(page)
  return (
    page:gsub("(<!%-%- verbs of (%a+) %-%->).-(<!%-%- end %-%->)", function(first, subject, last)
      return first .. "\n\n" .. manual_table(subject) .. "\n\n" .. last
    end)
  )
end

---@type table<string, fun(present: string): string> What each file should hold, given what it holds.
return {
  ["bindings/formic/meta/verbs.lua"] = editor_types,
  ["docs/models.md"] = manual,
  ["docs/sets.md"] = manual,
  ["docs/arrays.md"] = manual,
  ["docs/events.md"] = manual,
  ["docs/networks.md"] = manual,
}
