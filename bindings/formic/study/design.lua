-- The settings of a sweep: each row of a design file, crossed with every combination of the varied values, and then
-- with each setting of a sample.
local Failure = require("formic.base.failure")
local contents = require("formic.files.contents")
local headings = require("formic.formats.headings")
local intervals = require("formic.study.intervals")
local params = require("formic.model.params")
local parsing = require("formic.formats.parsing")
local sample = require("formic.study.sample")
local vary = require("formic.study.vary")
local wording = require("formic.base.wording")

---@alias formic.ParamValue number|string|boolean

---Some parameters that vary together.
---@class formic.Axis
---@field names string[]
---@field rows { values: formic.ParamValue[] }[]

---@class formic.DesignOptions
---@field vary formic.Vary[]
---@field design? string The path of a table of settings.
---@field sample? formic.SampleChoice

---@class formic.Design
---@field axes formic.Axis[]
---@field names string[]
---@field count integer
---@field sample? formic.Interval[] The ranges of the last axis, if that is a sample.
---@field notes string[] What the user should be told.
---@field params table<string, formic.Param>
---@field given table<string, any> Has the name of each parameter that is set or varied.
local Design = { MOST_RUNS = 1e7 }
Design.__index = Design

local BOOLEANS = { ["true"] = true, ["false"] = false }
local OPTIONS = { seed = "seeds", seeds = "seeds", ticks = "ticks" }

---@param word string
---@param name string
---@param param formic.Param
---@param where string
---@return formic.ParamValue
local function convert(word, name, param, where)
  local wanted, value = type(param.default), word --[[@as any]]
  if wanted ~= "string" then
    value = wanted == "number" and tonumber(word) or BOOLEANS[parsing.trim(word):lower()]
  end
  local demand = params.demand(param, value)
  if demand then
    error(('%s: the parameter "%s" must be %s, got %s'):format(where, name, demand, wording.describe(word)), 0)
  end
  return value
end

---@param path string
---@param is_text fun(heading: string): boolean
---@return formic.Sheet
local function read_sheet(path, is_text)
  local sheet = parsing.naming(path, function(bytes)
    return require("formic.formats.csv.reader").read(require("formic.formats.encoding")(bytes), is_text)
  end, contents.load(path))
  if not sheet.names or sheet.count == 0 then
    error(path .. ":1: a design needs a header of parameters' names, and a row for each setting", 0)
  end
  return sheet --[[@as formic.Sheet]]
end

---For a model that does not load with its defaults, so that the names and types of its parameters are unknown.
---@param options formic.DesignOptions
---@param ranges boolean Whether to take what looks like a range for one.
---@return table<string, string> words By each name that the parameter may have.
function Design.first_words(options, ranges)
  local first = {}
  if options.design then
    local sheet = read_sheet(options.design, function()
      return true
    end)
    local _, words = require("formic.formats.sheet").rows(sheet)()
    for place, heading in ipairs(sheet.names) do
      local word = ranges and words[place]:gsub("^([-+]?%d+),(%d+)$", "%1.%2") or words[place]
      first[heading], first[heading:lower():gsub(" ", "_")] = word, word
    end
  end
  for _, varied in ipairs(options.vary) do
    first[varied.name] = ranges and varied.items[1]:match("^([-+.%d][^:]*):") or varied.items[1]
  end
  return first
end

---@param heading string
---@param where string
---@return string name Of the parameter that it stands for, which nothing else may now give.
function Design:take(heading, where)
  local known = wording.names(self.params)
  local name = headings.match(heading, known)
  if not name then
    error(('%s: the model has no parameter "%s"; %s'):format(where, heading, wording.suggest(heading, known)), 0)
  elseif self.given[name] then
    error(('%s: the parameter "%s" is given twice; vary or set it once'):format(where, name), 0)
  end
  self.given[name] = true
  return name
end

---@param axis formic.Axis
function Design:add(axis)
  table.move(axis.names, 1, #axis.names, #self.names + 1, self.names)
  self.axes[#self.axes + 1], self.count = axis, self.count * #axis.rows
end

---@param unused string[] The headings that are no parameter's.
---@param used string[] The parameters that have a column.
---@param where string
function Design:pass_over(unused, used, where)
  local unfilled = {}
  for _, name in ipairs(wording.names(self.params)) do
    unfilled[#unfilled + 1] = not params.place_among(used, name) and name or nil
  end
  local heading, name = headings.misspelt(unused, unfilled)
  if heading then
    local format = '%s: the model has no parameter "%s"; did you mean "%s"? If not, give the column another name'
    error(format:format(where, heading, name), 0)
  elseif not used[1] then
    self:take(unused[1], where)
  elseif unused[1] then
    local format = unused[2] and "%s: the columns %s are no parameters, and are passed over"
      or "%s: the column %s is no parameter, and is passed over"
    local note = format:format(where, params.list(unused))
    for _, other in ipairs(unused) do
      local option = OPTIONS[other:lower()]
      note = option and ("%s; only --%s gives the runs their %s"):format(note, option, option) or note
    end
    table.insert(self.notes, note)
  end
end

---@param path string
function Design:add_file(path)
  local known = wording.names(self.params)
  local sheet = read_sheet(path, function(heading)
    local name = headings.match(heading, known)
    return not name or type(self.params[name].default) == "string"
  end)
  local axis, columns, unused, where = { names = {}, rows = {} }, {}, {}, path .. ":" .. sheet.line
  local totals = sheet.totals
  for column, heading in ipairs(sheet.names) do
    if headings.match(heading, known) then
      parsing.naming(path, parsing.raise, { sheet.faults and sheet.faults[column] })
      totals = totals and totals.column ~= column and totals or nil
      columns[#columns + 1], axis.names[#columns + 1] = column, self:take(heading, where)
    else
      unused[#unused + 1] = heading
    end
  end
  self:pass_over(unused, axis.names, where)
  parsing.naming(path, parsing.raise, { totals })
  for line, words in require("formic.formats.sheet").rows(sheet) do
    local values = {}
    for place, name in ipairs(axis.names) do
      values[place] = convert(words[columns[place]], name, self.params[name], path .. ":" .. line)
    end
    table.insert(axis.rows, { values = values })
  end
  self:add(axis)
end

---@param varied formic.Vary
---@param name string
function Design:add_list(varied, name)
  local param, axis, seen = self.params[name], { names = { name }, rows = {} }, {}
  ---@type string[]?, string?
  local words, complaint = varied.items, nil
  if type(param.default) == "number" then
    words, complaint = vary.expand(varied)
  end
  for place, word in ipairs(words or Failure.raise("usage", "%s: %s", varied.where, complaint)) do
    local value = convert(word, name, param, varied.where)
    if seen[value] then
      Failure.raise("usage", "%s: %s comes twice", varied.where, word)
    end
    axis.rows[place], seen[value] = { values = { value } }, true
  end
  self:add(axis)
end

---@param choice formic.SampleChoice
---@param ranges formic.Interval[]
function Design:add_sample(choice, ranges)
  local count, axis = sample.count(choice, #ranges), { names = {}, rows = {} }
  if not ranges[1] then
    Failure.raise("usage", "--sample needs a range to draw from: --vary NAME=FROM:TO, for a parameter that is a number")
  elseif #ranges > sample.MOST_PARAMETERS then
    Failure.raise("usage", "a sample may have %d parameters at most", sample.MOST_PARAMETERS)
  elseif count > sample.MOST_SETTINGS then
    Failure.raise("usage", "this sample has %.0f settings, and the limit is %.0f", count, sample.MOST_SETTINGS)
  elseif choice.method == "sobol" and bit.band(choice.size, choice.size - 1) ~= 0 then
    table.insert(self.notes, ("Sobol's points are spread best if N is a power of 2, and %d is not"):format(choice.size))
  end
  for place, range in ipairs(ranges) do
    axis.names[place] = range.name
  end
  for place, values in ipairs(sample.settings(choice, ranges)) do
    axis.rows[place] = { values = values }
  end
  self.sample = ranges
  self:add(axis)
end

---Checks every value before any run, so that a typing error does not show only hours later.
---@param options formic.DesignOptions
---@param declared table<string, formic.Param>
---@param fixed table<string, string> From --set.
---@param sources table<string, string> The model's files.
---@return formic.Design
function Design.new(options, declared, fixed, sources)
  local self = { axes = {}, names = {}, count = 1, notes = {}, params = declared }
  self.given = require("formic.base.copy")(fixed)
  setmetatable(self, Design)
  if options.design then
    self:add_file(options.design)
  end
  local ranges = {}
  for _, varied in ipairs(options.vary) do
    local name, text = self:take(varied.name, varied.where), varied.items[1]
    if
      options.sample
      and type(declared[name].default) == "number"
      and #varied.items == 1
      and intervals.is_one(text)
    then
      local range, remark = intervals.read(text, name, declared[name], sources)
      ranges[#ranges + 1] = range or Failure.raise("usage", "%s: %s", varied.where, remark)
      self.notes[#self.notes + 1] = remark
    else
      self:add_list(varied, name)
    end
  end
  if options.sample then
    self:add_sample(options.sample, ranges)
  end
  return self
end

---@param number integer From 0. The last axis changes fastest.
---@return formic.ParamValue[] values In the order of `names`.
function Design:setting(number)
  local values, span = {}, self.count
  for _, axis in ipairs(self.axes) do
    span = span / #axis.rows
    for _, value in ipairs(axis.rows[math.floor(number / span) % #axis.rows + 1].values) do
      values[#values + 1] = value
    end
  end
  return values
end

---@param spell? fun(value: formic.ParamValue): string By default, as a table does.
---@return string digest Of the names and every setting.
function Design:digest(spell)
  spell = spell or require("formic.formats.csv.writer").value
  local parts = { table.concat(self.names, "\t") }
  for _, axis in ipairs(self.axes) do
    for _, row in ipairs(axis.rows) do
      for _, value in ipairs(row.values) do
        parts[#parts + 1] = spell(value)
      end
    end
    parts[#parts + 1] = ""
  end
  return contents.digest(table.concat(parts, "\n"))
end

return Design
