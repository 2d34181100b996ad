-- Writes manifest.json: what it takes to repeat a sweep.
local C = require("formic.base.ffi")
local contents = require("formic.files.contents")
local ffi = require("ffi")
local json = require("formic.formats.json")

---@param folder formic.SweepFolder
---@param failures? integer Nil while the sweep is under way.
return function(folder, failures)
  local study, params, axes, first = folder.study, {}, {}, 1
  for name, param in pairs(study.params) do
    params[name] = param.value
  end
  for i, axis in ipairs(study.design.axes) do
    local names, rows = { unpack(study.design.names, first, first + #axis.names - 1) }, {}
    for place, row in ipairs(axis.rows) do
      rows[place] = row.values
    end
    for _, name in ipairs(names) do
      params[name] = nil
    end
    axes[i], first = { names = names, values = rows }, first + #names
  end
  local source, branch = assert(study.options.source), study.branch
  local manifest = {
    format = require("formic.study.plan").FORMAT,
    formic = ffi.string(C.fm_version()),
    command = study.command,
    model = { path = study.options.path, digest = contents.digest(source), source = source },
    files = json.object(require("formic.study.inputs").all(folder)),
    fixed = json.object(params),
    varied = axes,
    first_seed = study.first_seed,
    seeds = study.seeds,
    resume = branch and { path = branch.path, digest = branch.digest, tick = branch.tick },
    ticks = study.ticks,
    every = study.every,
    measures = study.measures,
    runs = study.runs,
    failed = failures,
    complete = failures ~= nil,
  }
  contents.replace(folder.path .. "/manifest.json", json.encode(manifest, { indent = true }) .. "\n")
end
