local support = require("spec.support")

describe("arithmetic that would change results", function()
  local RELAXED = { env = { POCL_EXTRA_BUILD_FLAGS = "-cl-fast-relaxed-math" } }
  local LIFE = { support.program, "run", "examples/life.lua", "--set", "size=16", "--ticks", 2, "--hash" }

  local function life(...)
    local words = { unpack(LIFE) }
    for _, word in ipairs({ ... }) do
      words[#words + 1] = word
    end
    return words
  end

  it("has a device refused", function()
    local run = support.shell(life("--backend", "opencl", "--device", "portable"), RELAXED)
    assert.same({ 1, "" }, { run.status, run.stdout })
    assert.matches('OpenCL device ".*" would change results, .* f64 division by a constant', run.stderr)
    local listing = support.succeed({ support.program, "devices" }, RELAXED)
    assert.matches("formic cannot use it: .* would change results", listing)
  end)

  it("sends `auto` to the CPU", function()
    local run = support.shell(life("--device", "portable"), RELAXED)
    assert.equal(support.succeed(LIFE), run.stdout)
    assert.matches("using the CPU: .* would change results", run.stderr)
  end)

  it("has a world refused in a process that flushes denormals", function()
    local folder = support.folder({ ["main.c"] = support.read("examples/epidemic.c") })
    local format = "cc -I%s/src -c main.c && cc -Ofast main.o -L%s -lformic -o main"
    support.succeed(format:format(support.root, support.build), { cwd = folder })
    local run = support.shell("./main 1", { cwd = folder, env = { LD_LIBRARY_PATH = support.build } })
    assert.equal(1, run.status)
    assert.matches("flush denormals.* without %-ffast%-math", run.stderr)
  end)
end)
