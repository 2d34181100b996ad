-- Names the formats that people try and formic does not read, with what to do about each.
local parsing = require("formic.formats.parsing")

local foreign = {}

local AS_CSV = "; save its table as CSV"

local BINARY = {
  { "^\31\139", "compressed with gzip; unpack it first, or if it is R's own data save it as CSV" },
  { "^BZh%d1AY", "compressed with bzip2; unpack it first" },
  { "^\2537zXZ", "compressed with xz; unpack it first" },
  { "^%(\181/\253", "compressed with zstd; unpack it first" },
  { "^7z\188\175", "a 7-Zip archive; unpack it first" },
  { "^Rar!\26", "a RAR archive; unpack it first" },
  { "^" .. ("."):rep(257) .. "ustar[%z ][0 ]", "a tar archive; unpack it first" },
  { "^PK\3\4", "a spreadsheet or a zip archive; save the sheet as CSV, or unpack it" },
  { "^\208\207\17\224", "an Excel workbook, or another Office document" .. AS_CSV },
  { "^%%PDF%-", "a PDF" .. AS_CSV },
  { "^\147NUMPY", "a NumPy array; save it with numpy.savetxt" },
  { "^\128[\2\3\4\5]", "a Python pickle" .. AS_CSV },
  { "^PAR1\21", "Parquet" .. AS_CSV },
  { "^ARROW1%z", "Arrow or Feather" .. AS_CSV },
  { "^MATLAB %d", "MATLAB's data; save it with writematrix" },
  { "^%$FL[23]@", "SPSS's data" .. AS_CSV },
  { "^<stata_dta>", "Stata's data" .. AS_CSV },
  { "^RIFF....WEBP", "a WebP picture; save it as PNG" },
  { "^P[1-6]\n%d+ %d+\n%d+\n", "a Netpbm picture; save it as PNG" },
  { "^version https://git%-lfs", "a Git LFS pointer; fetch the data with `git lfs pull`" },
}

-- In lower case, from the first letter that is no blank.
local PAGE = "an HTML page; if it was downloaded, fetch the raw file and not the page that shows it"
local TEXT = {
  { "^<!doctype html", PAGE },
  { "^<html", PAGE },
  { "^<table", "a table in HTML" .. AS_CSV },
  { "^<.*<html", PAGE },
  { "^<.*<svg", "an SVG drawing; save it as PNG" },
  { "^<%?xml", "XML of a sort that formic does not read" .. AS_CSV },
  { "^<[%a!].*</%a", "XML or HTML" .. AS_CSV },
  { "^{\\rtf", "rich text; save it as plain text" },
  { '^{%s*["}]', "JSON, but not GeoJSON" .. AS_CSV },
  { '^%[%s*[%[{"]', "JSON, but not GeoJSON" .. AS_CSV },
  { "^%[%s*[-%d.]+%s*,", "JSON, but not GeoJSON" .. AS_CSV },
  { "^%[m2%]", "a Macrocell pattern; save it from Golly as RLE" },
  { "^#mcell", "an MCell pattern; save it from Golly as RLE" },
  { "^%%%%matrixmarket", "a Matrix Market file; save it as CSV, as a matrix or a list of edges" },
}

local OPENING = 2 ^ 11

---@param signs string[][]
---@param opening string
local function refuse(signs, opening)
  for _, sign in ipairs(signs) do
    if opening:find(sign[1]) then
      parsing.fail(nil, "this file is %s", sign[2])
    end
  end
end

---@param bytes string
function foreign.refuse_bytes(bytes)
  refuse(BINARY, bytes)
end

---@param text string
function foreign.refuse_text(text)
  local first = text:find("%S") or 1
  refuse(TEXT, text:sub(first, first + OPENING):lower())
end

return foreign
