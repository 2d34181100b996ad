-- Finds where the table of a CSV file begins, below any titles and comments.
local cells = require("formic.formats.csv.cells")
local csv_rows = require("formic.formats.csv.rows")
local parsing = require("formic.formats.parsing")

---@class formic.Header: formic.Row
---@field labels? "quoted"|"counted" How the rows' labels are known, if the file gave them no heading at all.

---R's `write.table` gives the rows' labels no heading. It quotes both unless told not to, and then only their counting
---from 1 shows what they are. Between commas it takes a decimal point too, as decimal commas also make a row too long.
---@param row formic.Row
---@param following formic.Row
---@param file formic.Delimited
---@return "quoted"|"counted"|nil
local function find_labels(row, following, file)
  if #following ~= #row + 1 or following[#following] == "" or row.filled < #row or following.comment then
    return nil
  end
  local all_quoted, has_data = following[-1] ~= nil, false
  for place = 1, #row do
    local is_text, is_quoted = cells.is_text(following[place + 1]), following[-place - 1] ~= nil
    all_quoted = all_quoted and row[-place] ~= nil
    has_data = has_data or is_text == is_quoted and (not is_text or cells.number(following[1]) ~= nil)
  end
  if all_quoted and has_data then
    return "quoted"
  end
  local no_commas = file.delimiter ~= "," or table.concat(following, ","):find("%d%.%d")
  local from_one = #row > 1 and following[1] == "1" and no_commas and cells.count_numbers(row) == 0
  local third = from_one and csv_rows.after(file, following)
  return third and third[1] == "2" and "counted" or nil
end

---@param row formic.Row It has some text.
---@param following formic.Row
---@param file formic.Delimited
---@param place integer Among the rows.
---@return boolean is_title
---@return boolean? doubtful Whether it may be a header with too few names.
local function is_title(row, following, file, place)
  local width, before_names = file.width, cells.count_numbers(following) == 0
  if file.delimiter == " " then
    local has_words = cells.is_text(row[1]) and 2 * cells.count_numbers(row) <= #row
    return has_words and (#row ~= width or place < 10 and not row[-1] and (before_names or following.after_gap))
  elseif width == 2 and #row == 2 and row[1] == "" and (row[-1] or not before_names) and not following.after_gap then
    return false -- the header of one column with labels
  elseif width > 1 and (row.filled == 1 and following.filled > 1 or #row == 1) then
    return true
  elseif before_names and following.after_gap and place < 10 and row.filled < width then
    return true
  end
  local doubtful = before_names and #row < width and #following == width
  return doubtful, doubtful
end

---Fails if it is not clear which line is the header.
---@param file formic.Delimited
---@param first formic.Row
---@param title? formic.Row One that may be a header.
---@param is_text? fun(heading: string): boolean
local function check(file, first, title, is_text)
  local second = csv_rows.after(file, first)
  local third = second and csv_rows.after(file, second)
  if title and not (second and cells.count_numbers(second) > 0) then
    parsing.fail(title.line, "this may be a title or a header with too few names; start a title with `#`")
  elseif second and third and second.filled == file.width and cells.only_numbers(third) then
    for place, word in ipairs(second) do
      if not cells.is_text(word) or is_text and is_text(first[place] or "") and #second == 1 then
        return
      end
    end
    parsing.fail(second.line, "this and line %d both look like a header; start the other with `#`", first.line)
  end
end

---@param file formic.Delimited
---@param is_text? fun(heading: string): boolean
---@return formic.Header first The header, if there is one. Row labels have an empty heading in it.
return function(file, is_text)
  local rows, width = csv_rows.rows(file), file.width
  local first, title, place, following = nil, nil, 0, rows()
  while not first do
    local row = (following or parsing.fail(1, "there is no table here")) --[[@as formic.Header]]
    place, following = place + 1, rows()
    row.labels = following and not row.comment and find_labels(row, following, file) or nil
    if row.comment then
      -- NumPy writes its header as a comment.
      if #row == width and width > 1 and following and cells.only_numbers(following) then
        row[1], first = row[1]:gsub("^#%s*", ""), row
      end
    elseif row.labels then
      table.insert(row, 1, "")
      first = row
    elseif cells.only_numbers(row) or not following then
      first = row
    else
      local skipped, doubtful = is_title(row, following, file, place)
      first, title = not skipped and row or nil, doubtful and row or title
    end
  end
  check(file, first, title, is_text)
  return first
end
