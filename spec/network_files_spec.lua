-- GraphML, GML, Pajek and edge lists, as `formats.read` gives them.
local dispatch = require("formic.formats.dispatch")
local formats = require("formic.formats")
local support = require("spec.support")

local folder = support.folder()

local function read(name, text)
  return formats.read(support.write(folder .. "/" .. name, text))
end

local function refuses(message, name, text)
  support.raises(message, read, name, text)
end

local function graphml(head, body, default)
  local form = '<?xml version="1.0"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">%s\n'
    .. '<graph edgedefault="%s">\n%s</graph></graphml>\n'
  return form:format(head, default or "undirected", body)
end

local function key(id, owner, name, sort, default)
  local form = '<key id="%s" for="%s" attr.name="%s" attr.type="%s">%s</key>'
  return form:format(id, owner, name, sort, default and "<default>" .. default .. "</default>" or "")
end

describe("GraphML", function()
  it("gives attributes by their types, with defaults and gaps, and the ends in the file's order", function()
    local keys = key("a", "node", "Age", "int", "30")
      .. key("b", "node", "ill", "boolean")
      .. key("c", "all", "note", "string")
      .. key("d", "edge", "weight", "long")
      .. key("e", "edge", "weight", "double")
      .. key("f", "node", "id", "long")
    local network = read(
      "a.graphml",
      graphml(
        keys,
        [=[<!-- <edge source="x" target="y" directed="true"/> -->
        <node id="R&amp;D"><data key="a"> 41 </data><data key="b">False</data><data key="c">&lt;&#233;</data></node>
        <node id="007"><data key="f">12345678901234567890</data><data key="c"><![CDATA[<graph> & co]]></data></node>
        <edge source="007" target="R&amp;D"><data key="d">2</data><data key="c">06</data></edge>
        <edge id="e1" source="R&amp;D" target="007"><data key="e">0.30000000000000004</data></edge>]=]
      )
    )
    assert.same({
      directed = false,
      nodes = {
        { node = "R&D", age = 41, ill = false, note = "<é" },
        { node = "007", age = 30, id = "12345678901234567890", note = "<graph> & co" },
      },
      edges = {
        { from = "007", to = "R&D", weight = 2, note = "06" },
        { from = "R&D", to = "007", weight = 0.1 + 0.2 },
      },
    }, network)
  end)

  it("keeps each edge's own direction", function()
    local body = '<edge source="2" target="1"/><edge source="2" target="3" directed = \'true\'/>'
    local network = read("a.graphml", graphml("", body))
    assert.same({ { from = 2, to = 1, directed = false }, { from = 2, to = 3, directed = true } }, network.edges)
    assert.is_false(
      read("a.graphml", graphml("", '<edge source="a" target="b" directed="false"/>', "directed")).directed
    )
  end)

  it("keeps the order of nodes that come after their edges", function()
    local body = '<node id="a"><data key="k">1</data></node><edge source="a" target="c"/><node id="b"/><node id="c"/>'
    local nodes = read("a.graphml", graphml(key("k", "node", "n", "int", "7"), body)).nodes
    assert.same({ { node = "a", n = 1 }, { node = "b", n = 7 }, { node = "c", n = 7 } }, nodes)
  end)

  it("is read in any encoding, and under any name", function()
    local text = graphml("", '<node id="caf\233"/>')
    for _, bytes in ipairs({
      (text:gsub('"1.0"', '"1.0" encoding="ISO-8859-1"')),
      "\239\187\191" .. text:gsub("\233", "é"):gsub("\n", "\r\n"),
      "\255\254" .. text:gsub('"1.0"', '"1.0" encoding="UTF-16"'):gsub(".", "%0\0"),
      "\n" .. text:gsub("\233", "é"),
    }) do
      assert.same({ { node = "café" } }, read("a.graphml", bytes).nodes)
    end
    assert.same(
      { { node = "a" } },
      read("a.graphml", (graphml("", '<node id="a"/>'):gsub('/xmlns"', '/xmlns/graphml"'))).nodes
    )
    assert.same({ { node = "café" } }, read("a.xml", (text:gsub("\233", "é"))).nodes)
  end)

  it("gives the places and labels that yEd draws", function()
    local drawing = '<node id="n0"><data key="d"><y:ShapeNode xmlns:y="http://www.yworks.com/xml/graphml">'
      .. '<y:Geometry height="3" x="1.5" y="-2"/><y:NodeLabel x="9">Ann</y:NodeLabel></y:ShapeNode></data></node>'
    local network = read("a.graphml", graphml('<key for="node" id="d" yfiles.type="nodegraphics"/>', drawing))
    assert.same({ { node = "n0", x = 1.5, y = -2, label = "Ann" } }, network.nodes)
  end)

  it("refuses by name what it cannot hold, and reads on afterwards", function()
    local secret = support.write(folder .. "/secret.txt", "secret")
    local entity = ('<!DOCTYPE graphml [<!ENTITY x SYSTEM "%s">]>\n<graphml'):format(secret)
    refuses("a.graphml:2: entities of a file's own", "a.graphml", (graphml("", ""):gsub("<graphml", entity)))
    refuses(":4: a second or nested graph", "a.graphml", graphml("", '<node id="a"><graph/></node>'))
    refuses(":4: a hyperedge", "a.graphml", graphml("", "<hyperedge/>"))
    refuses('the key "k"', "a.graphml", graphml("", '<node id="a"><data key="k">1</data></node>'))
    local wrong = graphml(key("k", "node", "age", "int"), '<node id="a"><data key="k">1,5</data></node>')
    refuses('node 1 has "1,5" as its `age`', "a.graphml", wrong)
    refuses("igraph cannot read this as GraphML", "a.graphml", graphml("", '<node id="a">'))
    refuses("igraph cannot read this as GraphML", "a.graphml", graphml("", '<node id="a"/>'):sub(1, -12))
    refuses("igraph cannot read this as GraphML", "a.graphml", graphml("", '<edge source="a"/>'))
    refuses("no <graph>", "a.graphml", "<graphml/>")
    assert.same({ directed = false, nodes = {}, edges = {} }, read("a.graphml", graphml("", "")))
  end)

  it("is written so that it reads back the same", function()
    local text = [[graph [ node [ id 7 label "a&lt;b &#34;&#10;" n 3 ] node [ id 2 n 0.30000000000000004 ]
      edge [ source 7 target 2 w -INF directed 1 ] edge [ source 2 target 2 ] ] ]]
    local path = support.write(folder .. "/a.gml", text)
    assert.same(
      formats.read(path),
      read("b.graphml", require("formic.formats.networks.graphml_writer")(dispatch.read(path)))
    )
  end)
end)

describe("without igraph", function()
  it("a model is told what to install, and an edge list needs nothing", function()
    local here = support.folder({ ["libigraph.so.3"] = "", ["a.gml"] = "graph [ ]", ["a.edgelist"] = "1 2" })
    local reads = 'local read = require("formic.formats").read read("a.edgelist") read("a.gml")'
    local path = support.write(here .. "/model.lua", support.model(reads))
    local result = support.formic({ "run", path, "--ticks", 0 }, { env = { LD_LIBRARY_PATH = here } })
    assert.matches("a.gml: reading GML needs igraph 0.10; install Debian's libigraph-dev", result.stderr, 1, true)
  end)
end)

describe("GML", function()
  it("gives ids as names, decodes entities once, and takes coordinates from a drawing", function()
    local network = read(
      "a.gml",
      '\239\187\191Creator "me"\r\ngraph [ # a comment\r\n'
        .. 'node [ id 9 label "&#233;&uuml;&#x20AC;&#128512; &amp;#233; R&D # ]"'
        .. " graphics [ x 1 y -2.5 w 3 a [ x 8 ] ] ]\r\n"
        .. "node [ id -4 club 2 ] edge [ source -4 target 9 value 1.E+03 share .5 ] directed 0 ]"
    )
    assert.same({
      directed = false,
      nodes = { { node = 9, label = "éü€😀 &#233; R&D # ]", x = 1, y = -2.5 }, { node = -4, club = 2 } },
      edges = { { from = -4, to = 9, value = 1000, share = 0.5 } },
    }, network)
    assert.is_true(read("a.gml", "graph [ directed 1 ]").directed)
  end)

  it("keeps NetworkX's lists whole, as text", function()
    local text = 'graph [ node [ id 1 pos 0.5\npos 2 a 1 tag "_networkx_list_start" # one\ntag "R&amp;D" a 1 ]\n%s ]'
    local network = read("a.gml", text:format("edge [ source 1 target 1 w 1 w 1 w 3 ]"))
    assert.same({ { node = 1, pos = "[0.5, 2]", a = 1, tag = "[R&D]" } }, network.nodes)
    assert.equal("[1, 1, 3]", network.edges[1].w)
    refuses("a.gml:4: this node or edge has had this key", "a.gml", text:format("node [ a 1 id 2 a 2 ]"))
    refuses("a.gml:4: this node or edge has had this key", "a.gml", text:format("node [ id 2 id 3 ]"))
  end)

  it("takes any ids, and Gephi's bare words", function()
    local form = "graph [ Creator Gephi node [ id %s ] node [ id 2 w INF ] edge [ id 8 source 2 target %s ] ]"
    assert.same({ { from = 2, to = 5e9, id = 8 } }, read("a.gml", form:format(5e9, 5e9)).edges)
    assert.same({ { node = "a" }, { node = "2", w = math.huge } }, read("a.gml", form:format('"a"', "a")).nodes)
    refuses('edge 1 has the target "b"', "a.gml", form:format("a", "b"))
  end)

  it("names the line at fault", function()
    refuses("a.gml:3: igraph cannot read this as GML", "a.gml", "graph [\nnode [ id 1 ]\nedge [ source 1 target 2 ] ]")
    refuses("a.gml:2: a second graph", "a.gml", "graph [ ]\ngraph [ ]")
    refuses("node 2 has no `id`", "a.gml", 'graph [ node [ id 1 ] node [ label "b" ] ]')
    refuses("igraph cannot read this as GML", "a.gml", "graph [ node [ id 1 ] ")
    refuses("igraph cannot read this as GML", "a.gml", "graph " .. ("[ a "):rep(50000))
    refuses("geographic GML", "a.gml", '<?xml version="1.0"?><FeatureCollection/>')
  end)
end)

describe("Pajek", function()
  it("keeps arcs apart from edges, and gives an edge without a weight 1", function()
    local network = read(
      "a.net",
      '% old\r\n*Network two words\r\n*Vertices 3\r\n 1 "a b" 0.25 0.5\r\n2 c 0 1 box club "Mr. Hi" age 3\r\n'
        .. '*Arcs :1 "likes"\r\n3 1\r\n\r\n*Edges\r\n2 1 -2.5 c Blue [1-4]\r\n*Arcslist\r\n1 2 3\r\n'
        .. "*Partition p\r\n*Vertices 3\r\n1\r\n1\r\n2"
    )
    assert.same({
      { node = 1, label = "a b", x = 0.25, y = 0.5 },
      { node = 2, label = "c", x = 0, y = 1, shape = "box", club = "Mr. Hi", age = 3 },
      { node = 3 },
    }, network.nodes)
    assert.same({
      { from = 3, to = 1, directed = true, weight = 1 },
      { from = 2, to = 1, directed = false, weight = -2.5, c = "Blue" },
      { from = 1, to = 2, directed = true, weight = 1 },
      { from = 1, to = 3, directed = true, weight = 1 },
    }, network.edges)
  end)

  it("takes no direction from an empty section, and reads a matrix", function()
    assert.is_true(read("a.net", "*Vertices 2\n*Arcs\n1 2\n*Edges\n").directed)
    assert.is_false(read("a.net", "*Vertices 2\n*Edges\n1 2\n*Arcs\n").directed)
    assert.same({ { from = 2, to = 1, weight = 1.5 } }, read("a.net", "*Vertices 2\n*Matrix\n0 0\n1.5 0\n").edges)
    assert.same(
      { { node = 1, label = "a", x = 3, y = 4 }, { node = 2, label = "b", x = 1, y = 2 } },
      read("a.net", "*Vertices 2\n2 b 1 2\n1 a 3 4\n").nodes
    )
    assert.same(
      { { node = 1, bipartite = 0 }, { node = 2, bipartite = 1 } },
      read("a.net", "*Vertices 2 1\n*Edges\n2 1\n").nodes
    )
    assert.same({ { from = 1, to = 3, weight = 2 } }, read("a.net", "*Vertices 3 1\n*Matrix\n0 2\n").edges)
  end)

  it("names the line at fault", function()
    refuses('a.net:4: "7" is no vertex', "a.net", "*Vertices 3\n*Arcs\n1 2\n1 7\n")
    refuses('a.net:3: "0" is no vertex', "a.net", "*Vertices 3\n*Arcs\n0 2\n")
    refuses("a.net:1: *Vertices needs their number", "a.net", "*Vertices 3000000000\n")
    refuses("a.net:4: a second network", "a.net", "*Vertices 2\n*Arcs\n1 2\n*Network b\n")
    refuses("a.net:3: *Links is no section", "a.net", "*Vertices 2\n1 a\n*Links\n1 2\n")
  end)
end)

describe("an edge list", function()
  local function edges(text)
    return read("a.edgelist", text).edges
  end

  it("gives the same edges however it is laid out", function()
    for _, text in ipairs({
      "30 4 0.5\n4 7 2",
      "% sym\n% 2 3\n 30 \t4  0.5 \r\n\r\n4 7 2 # last\r\n",
      "30,4,0.5\n4,7,2\n",
      "30.0,4.0,0.5\n4,7,2\n",
      "3.000e+01 4.000e+00 5.000e-01\n4.000e+00 7.000e+00 2.000e+00\n",
      "Ties of 2020\n\nWeight;Target;Source\n0,5;4;30\n2;7;4\n",
      '"","V1","V2","weight"\n"1",30,4,0.5\n"2",4,7,2\n',
      "# Nodes: 3\n# weight\tFromNodeId\tToNodeId\n0.5\t30\t4\n2\t4\t7\n",
      "# weight src dst\n0.5 30 4\n2 4 7\n",
      "weight,bank1,bank2\n0.5,30,4\n2,4,7\n",
      "weight,from_stop,to_stop\n0.5,30,4\n2,4,7\n",
      "lender,borrower,weight\n30,4,0.5\n4,7,2\n",
      "30 4 {'weight': 0.5}\n4 7 {'weight': np.int64(2)}\n",
      "30,4,{'weight': 0.5}\n4,7,{'weight': 2}\n",
      "30\t4 0.5\n4\t7 2\n",
      "weight,a,b\n0.5,30,4\n2,4,7\n",
      '"V1" "V2" "weight"\n"1" 30 4 0.5\n"2" 4 7 2\n',
      "%%MatrixMarket matrix coordinate real general\n% c\n30 7 2\n30 4 0.5\n4 7 2\n",
    }) do
      local network = read("a.edgelist", text)
      assert.same({ { from = 30, to = 4, weight = 0.5 }, { from = 4, to = 7, weight = 2 } }, network.edges, text)
      assert.same({ { node = 4 }, { node = 7 }, { node = 30 } }, network.nodes, text)
    end
  end)

  it("keeps names as they are written, in the order in which they come", function()
    assert.same({ { node = "7" }, { node = "007" }, { node = "NA" } }, read("a.edgelist", '7 007\n"NA" 7\n').nodes)
    assert.same({ { from = "1.1", to = "1.10" } }, edges("1.1 1.10\n"))
    assert.same({ { from = "9007199254740993", to = "9007199254740992" } }, edges("9007199254740993 9007199254740992"))
    assert.same({ { from = "Ann Lee", to = "Bo" }, { from = "Bo", to = "Cy" } }, edges("Ann Lee,Bo\nBo,Cy\n"))
    assert.same({ { from = "a", to = "b" }, { from = "c", to = "d" } }, edges("a b\nc d\n"))
    assert.equal(2, #edges("node1 node2\nnode3 node4\n"))
    assert.same({ { from = "Ann", to = "Bo" } }, edges("person_a,person_b\nAnn,Bo\n"))
    assert.same({ { from = 1, to = 2, start = 8, ["end"] = 9 } }, edges("who,whom,start,end\n1,2,8,9\n"))
    assert.same({ { from = "u", to = "v" }, { from = "v", to = "w" } }, edges("u v\nv w\n"))
  end)

  it("takes NetworkX's dictionaries, and Gephi's directions", function()
    assert.same(
      { { from = "(0, 1)", to = "b", on = false, tag = "it's {a}, #b", at = "(1, 2)" }, { from = "b", to = "c" } },
      edges([[(0, 1)	b	{'on': False, 'tag': "it's {a}, #b", 'at': (1, 2), 'gap': None}]] .. "\nb c {}\n")
    )
    assert.is_false(read("a.edgelist", "Source,Target,Type\na,b,Undirected\n").directed)
    assert.is_nil(read("a.edgelist", "Source,Target,Type\na,b,friend\n").directed)
  end)

  it("takes what its opening comments say", function()
    assert.is_false(read("a.edgelist", "% sym unweighted\n1 2\n").directed)
    assert.is_false(read("a.edgelist", "# Undirected graph: a.txt\n1 2\n").directed)
    local matrix = dispatch.read(
      support.write(folder .. "/a.edges", "%MatrixMarket matrix coordinate pattern symmetric\n5 5 1\n4 2\n")
    )
    assert.same({ false, 5, 3, 1 }, { matrix.directed, matrix.nodes.count, matrix.ends[0], matrix.ends[1] })
  end)

  it("finds its ends among other columns", function()
    assert.same({ { from = 1, to = 2, t = 20 } }, edges("t,i,j\n20,1,2\n"))
    assert.same({ { from = "A", to = "B", year = 2020 } }, edges("year,donor,host\n2020,A,B\n"))
    assert.equal(2, #edges("person club\nAnn Chess\nBo Chess\n"))
    assert.equal(2, #edges("from,to\nNA,ZA\nZA,BW\n"))
    assert.equal(1, #edges("Ann Bo 2020-01-31\n"))
  end)

  it("numbers thousands of nodes", function()
    for _, form in ipairs({ "%d000000007 %d000000007", "n%d n%d" }) do
      local lines = {}
      for i = 1, 3000 do
        lines[i] = form:format(i * 7 % 1000 + 1, i * 13 % 1000 + 1)
      end
      local path = support.write(folder .. "/a.edgelist", table.concat(lines, "\n"))
      local ends, network = dispatch.read(path).ends, formats.read(path)
      assert.equal(1000, #network.nodes)
      for i, edge in ipairs(network.edges) do
        assert(
          edge.from == network.nodes[ends[2 * i - 2] + 1].node and edge.to == network.nodes[ends[2 * i - 1] + 1].node
        )
      end
    end
  end)

  it("makes no node of stray text", function()
    refuses(':3: "Total" is not a whole number', "a.edgelist", "1 2\n2 3\nTotal edges\n")
    refuses(':4: "x" is not', "a.edgelist", "from,to\n1,2\n2,3\n4,x\n5,?\n6,7\n")
    refuses(':2: "4.5" is not', "a.edgelist", "1 2\n3 4.5\n")
    refuses(':3: "?" is not', "a.edgelist", "from,to\nAnn,1\nBo,?\nCy,2\n")
    refuses(":3: NA marks a missing node", "a.edgelist", "from,to\nAnn,Bob\nBo,NA\n")
    refuses(":2: a spreadsheet has rounded", "a.edgelist", "1,2\n2,1.23457E+11\n")
    refuses(":2: this line has no {...}", "a.edgelist", "1 2 {}\nTotal edges\n")
  end)

  it("refuses what could be misread", function()
    refuses("look like a matrix", "a.edgelist", "0 0.5 2\n0.5 0 1\n2 1 0\n")
    refuses("look like a matrix", "a.edgelist", "a,b,c\n0,1,1\n1,0,0\n1,0,0\n")
    refuses("look like a matrix", "a.edgelist", ",E1,E2,E3\nAnn,0,1,1\nBo,1,0,0\n")
    refuses('"Lee" may be a node or a part of one', "a.edgelist", "Ann Lee Bo\nCy Lee Bo\n")
    refuses("the third column seems to hold nodes", "a.edgelist", "a\tpp\tb\nb\tpp\tc\n")
    refuses("the third column seems to hold nodes", "a.edgelist", "1385982020 1 2\n1385982020 2 3\n")
    refuses("the third column seems to hold nodes", "a.edgelist", "2020-01-02 1 2\n2020-01-01 2 3\n")
    refuses("the third column seems to hold nodes", "a.edgelist", "20 1 2\n20 2 3\n40 3 4\n60 4 1\n")
    assert.equal(4, #read("a.edgelist", "20 1 2\n20 2 2\n40 3 1\n60 4 3\n").edges)
    refuses(":1: these may be counts", "a.edgelist", "3 12\n" .. ("1 2\n2 3\n"):rep(6))
    refuses(':1: "lender" and "borrower" may be headings or an edge', "a.edgelist", "lender,borrower\nAnn,Bo\n")
    refuses(":2: this line has 3 cells, but the list begins with 2", "a.edgelist", "1 2\n2 3 4\n")
    refuses(":3: this edge lacks one of its two nodes", "a.edgelist", "from,to\n1,2\n,3\n")
    refuses(":3: the header comes again", "a.edgelist", "from,to\n1,2\nfrom,to\n")
    refuses("look like a matrix", "a.edgelist", "0,1,1\n1,0,0\n1,0,0\n")
    refuses("look like a matrix", "a.edgelist", ",a,b\na,0,1\nb,1,0\n")
    refuses(":1: the {...} here is no dictionary", "a.edgelist", "1 2 {'w': os.exit()}\n")
    refuses(':2: "NaN" is not a whole number, unlike the other nodes', "a.edgelist", "1 2\n3 NaN\n")
    refuses(":1: the column `id` may be", "a.edgelist", "id,friend,weight\n1,2,3\n")
    refuses("there are no edges", "a.edgelist", "# none\n")
  end)
end)
