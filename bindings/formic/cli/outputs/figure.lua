-- `formic sweep --plot`.
local Draft = require("formic.files.draft")
local progress = require("formic.cli.progress")

local output = {}

---@param parser any
function output.declare(parser)
  parser
    :option("--plot", "Draw the measures, in a PNG or SVG file (default: plot.png and plot.svg in DIR).")
    :argname("FILE")
    :args("?")
    :target("figure")
    :convert(function(path)
      if require("formic.ui.figure.figure").format_of(path) then
        return path
      end
      return nil, ("--plot needs a name that ends in .png or .svg, or none, got '%s'"):format(path)
    end)
end

---Raises at once if the figure could not be drawn in the end.
---@param arguments table
---@param folder formic.SweepFolder
---@return fun() draw To call when the sweep is finished.
function output.prepare(arguments, folder)
  if not arguments.figure then
    return function() end
  end
  local figure = require("formic.ui.figure.figure")
  local paths = arguments.figure[1] and arguments.figure or { folder.path .. "/plot.png", folder.path .. "/plot.svg" }
  figure.check(folder.study, paths)
  for _, path in ipairs(paths) do
    require("formic.cli.run_files").claims():add(path, "OUTPUT", "--plot")
    Draft.probe(path)
  end
  return function()
    local drawn = figure.write(folder.study, folder:reader(), paths)
    local home = drawn and require("formic.study.earlier").note_figures(folder, paths)
    progress.say(
      drawn and "the figure is in " .. (home or paths[1]) or "no measure gave a number, so there is no figure"
    )
  end
end

return output
