local support = require("spec.support")

local succeed = support.succeed
local ROCKSPEC = "formic-0.1.0-1.rockspec"

local HOST = [[
local formic = require("formic")
print(formic.version, package.searchpath("formic.core", package.cpath))
print(formic.open("fish.lua", { threads = 3 }):step(5):hash())
]]

describe("installing", function()
  local ROUNDING = { "run", support.root .. "/spec/arithmetic/rounding.lua", "--ticks", 2, "--hash" }
  local folder, objects, expected, rounded

  setup(function()
    objects = support.folder()
    local run = support.formic({ "run", "examples/fish.lua", "--ticks", 5, "--hash" })
    expected = support.rows(run.stdout)[6].hash
    rounded = succeed({ support.program, unpack(ROUNDING) })
  end)

  before_each(function()
    folder = support.folder({
      ["fish.lua"] = support.read("examples/fish.lua"),
      ["host.lua"] = HOST,
      -- There may be no network, so Debian's copies stand in for the rocks that formic depends on.
      ["config.lua"] = 'rocks_servers = {}\nrocks_provided = { argparse = "0.7.1-1", lpeg = "1.0.2-1" }\n',
    })
  end)

  local function check_out()
    succeed(([[
      mkdir %s/checkout &&
      tar -c CMakeLists.txt LICENSE bindings docs examples kernels rockspec scripts src | tar -x -C %s/checkout &&
      cd %s/checkout && git init -q && git add . && git -c user.name=Spec -c user.email=spec@invalid commit -qm Spec
    ]]):format(folder, folder, folder))
  end

  ---Built without optimisation, which is faster to compile and must give the same hash, as must the user's flags.
  local function luarocks(arguments, cwd)
    local env = { LUAROCKS_CONFIG = folder .. "/config.lua", CMAKE_BUILD_TYPE = "None" }
    env.CFLAGS, env.LDFLAGS = "-ffast-math -funsafe-math-optimizations", "-Ofast"
    env.CMAKE_C_COMPILER_LAUNCHER, env.CCACHE_DIR, env.CCACHE_BASEDIR = "ccache", objects, folder
    env.TMPDIR = folder
    succeed(("luarocks --tree %s/tree %s"):format(folder, arguments), { cwd = cwd, env = env, timeout = 500 })
  end

  local function works_without_the_checkout(tree)
    succeed({ "rm", "-rf", folder .. "/checkout" })
    local command = { tree .. "/bin/formic", "run", "fish.lua", "--ticks", 5, "--threads", 3, "--hash" }
    assert.equal(expected, support.rows(succeed(command, { cwd = folder }))[6].hash)
    assert.equal(rounded, succeed({ tree .. "/bin/formic", unpack(ROUNDING) }))
    assert.equal(support.read("LICENSE"), succeed({ "find", tree, "-name", "LICENSE", "-exec", "cat", "{}", "+" }))

    local env = {
      LUA_PATH = ("%s/share/lua/5.1/?.lua;%s/share/lua/5.1/?/init.lua;;"):format(tree, tree),
      LUA_CPATH = tree .. "/lib/lua/5.1/?.so;;",
    }
    local version = ROCKSPEC:match("%-(.-)%-")
    assert.equal(
      ("%s\t%s/lib/lua/5.1/formic/core.so\n%s\n"):format(version, tree, expected),
      succeed("luajit host.lua", { cwd = folder, env = env })
    )
    assert.matches("formic needs LuaJIT", support.shell("lua5.1 host.lua", { cwd = folder, env = env }).stderr)
  end

  it("works by `luarocks make`", function()
    check_out()
    luarocks("make", folder .. "/checkout")
    works_without_the_checkout(folder .. "/tree")
  end)

  it("works from a packed source rock", function()
    check_out()
    succeed("checkout/scripts/pack-rock && rm -rf checkout", { cwd = folder })
    luarocks("install formic-0.1.0-1.src.rock", folder)
    works_without_the_checkout(folder .. "/tree")
  end)

  it("works from a rockspec with a git URL", function()
    check_out()
    local source = ('url = "git+file://%s/checkout"'):format(folder)
    support.write(folder .. "/" .. ROCKSPEC, (support.read("rockspec/" .. ROCKSPEC):gsub('url = ".-"', source)))
    luarocks("install " .. ROCKSPEC, folder)
    works_without_the_checkout(folder .. "/tree")
  end)

  it("gives C programs a library, headers and a pkg-config file, by `cmake --install`", function()
    local prefix = folder .. "/prefix"
    succeed({ "cmake", "--install", support.build, "--prefix", prefix })
    works_without_the_checkout(prefix)

    support.write(folder .. "/epidemic.c", support.read("examples/epidemic.c"))
    local found = succeed({ "find", prefix, "-name", "formic.pc" }):match("^(.*)/pkgconfig/")
    local options = { cwd = folder, env = { PKG_CONFIG_PATH = found .. "/pkgconfig", LD_LIBRARY_PATH = found } }
    succeed("cc -std=c11 -Wall -pedantic -Werror epidemic.c $(pkg-config --cflags --libs formic) -o epidemic", options)
    local output = succeed("./epidemic 1", options)
    assert.equal(output, succeed("./epidemic 3", options))
    local last = support.rows(output)[10]
    assert.equal(2000, last.well + last.infected + last.immune)
    assert.is_true(last.immune > 1000)

    local exported = succeed({ "nm", "--dynamic", "--defined-only", found .. "/libformic.so" })
    for name in exported:gmatch("(%S+)\n") do
      assert.matches("^fm_", name)
    end
  end)
end)
