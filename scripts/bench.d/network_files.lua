-- Reading networks against igraph and GDAL called from C, and how edge lists and polygons grow. The figures are CPU
-- time. "read" is what `link_from` needs; "records" adds the Lua tables that `formats.read` makes.
local buffer = require("string.buffer")
local timing = require("scripts.timing")

local NODES, EDGES, STREETS = 20000, 100000, 300

---Each file is its opening, a node's form, what comes between, an edge's form and its end.
local NETWORKS = {
  {
    "a.graphml",
    '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
      .. '<key id="c" for="node" attr.name="club" attr.type="string"/>'
      .. '<key id="w" for="edge" attr.name="weight" attr.type="double"/><graph edgedefault="undirected">\n',
    '<node id="%d">\n  <data key="c">club %d</data>\n</node>\n',
    "",
    '<edge source="%d" target="%d">\n  <data key="w">%.4f</data>\n</edge>\n',
    "</graph></graphml>\n",
  },
  {
    "a.gml",
    "graph [\n",
    '  node [\n    id %d\n    label "club %d"\n  ]\n',
    "",
    "  edge [\n    source %d\n    target %d\n    weight %.4f\n  ]\n",
    "]\n",
  },
  { "a.net", "*Vertices " .. NODES .. "\n", '%d "club %d"\n', "*Edges\n", "%d %d %.4f\n", "" },
  { "a.edgelist", "", "", "", "%d %d %.4f\n", "" },
}

local function save(path, out)
  local file = assert(io.open(path, "wb"))
  file:write(out:tostring())
  file:close()
  return path
end

local function network(path, forms, nodes, edges)
  local out = buffer.new():put(forms[2])
  for node = 1, nodes do
    out:putf(forms[3], node, node % 100)
  end
  out:put(forms[4])
  for _ = 1, edges do
    out:putf(forms[5], math.random(nodes), math.random(nodes), math.random())
  end
  return save(path, out:put(forms[6]))
end

local function town(path)
  local out = buffer.new():put('<?xml version="1.0"?>\n<osm version="0.6">\n')
  for node = 0, STREETS ^ 2 - 1 do
    local form = ' <node id="%d" version="1" lat="%.7f" lon="%.7f"/>\n'
    out:putf(form, node + 1, 50 + math.floor(node / STREETS) / 1e4, 8 + node % STREETS / 1e4)
  end
  for way = 0, STREETS ^ 2 / 6 - 1 do
    out:putf(' <way id="%d" version="1">\n', way + 1)
    for node = 1, 6 do
      out:putf('  <nd ref="%d"/>\n', 6 * way + node)
    end
    out:putf('  <tag k="highway" v="residential"/>\n  <tag k="name" v="Street %d"/>\n', way)
    out:putf('  <tag k="key%d" v="yes"/>\n </way>\n', way % 7 == 0 and way % 300 or 0)
  end
  return save(path, out:put("</osm>\n"))
end

---Bricks, so that each has corners in the middle of others' sides.
local function wall(count)
  local builder, side = require("formic.formats.gis.shapes").builder(), math.ceil(math.sqrt(count))
  for brick = 0, count - 1 do
    local y = math.floor(brick / side)
    local x = brick % side + y % 2 / 2
    builder.add(2, { x, y, x + 1, y, x + 1, y + 1, x, y + 1, x, y })
    builder.next()
  end
  return builder.finish()
end

local function milliseconds(work, ...)
  collectgarbage()
  local start = os.clock()
  work(...)
  return 1000 * (os.clock() - start)
end

return function()
  require("formic")
  local formats, dispatch = require("formic.formats"), require("formic.formats.dispatch")
  local folder = timing.output("mktemp -d"):match("%S+")
  local build = "cc -O2 -Isrc scripts/bench.d/baselines/read_network.c -o %s/read -l:libigraph.so.3 "
    .. "$(ldd $(command -v gdalinfo) | awk '/libgdal/ { print $3 }')"
  assert(os.execute(build:format(folder)) == 0, "this needs Debian's libigraph3 and gdal-bin")
  local paths = {}
  for i, forms in ipairs(NETWORKS) do
    paths[i] = network(folder .. "/" .. forms[1], forms, NODES, EDGES)
  end
  paths[#paths + 1] = town(folder .. "/a.osm")
  print(("%-12s %8s %10s %6s %13s"):format("file", "read ms", "library ms", "ratio", "with records"))
  for _, path in ipairs(paths) do
    local function library()
      return assert(tonumber(timing.output(folder .. "/read " .. path):match("%S+")))
    end
    local ratio, ours, theirs = timing.ratio(function()
      return milliseconds(dispatch.read, path)
    end, library, 3)
    local whole = timing.ratio(function()
      return milliseconds(formats.read, path)
    end, library, 3)
    print(("%-12s %8.0f %10.0f %6.2f %13.2f"):format(path:match("[^/]*$"), ours, theirs, ratio, whole))
  end
  for _, count in ipairs({ 1e6, 1e7 }) do
    local path = network(paths[4], NETWORKS[4], count / 10, count)
    print(("an edge list of %8d lines: %6.0f ms"):format(count, milliseconds(dispatch.read, path)))
  end
  for _, count in ipairs({ 5e4, 5e5 }) do
    local took =
      milliseconds(require("formic.formats.networks.touching"), { shapes = wall(count), count = count }, nil, "rook")
    print(("neighbours of %8d polygons: %5.0f ms"):format(count, took))
  end
  os.execute("rm -r " .. folder)
end
