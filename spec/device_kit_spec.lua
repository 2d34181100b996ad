local support = require("spec.support")

describe("the folder that scripts/pack-device-check makes", function()
  local folder, kit

  setup(function()
    folder = support.succeed("mktemp -d"):gsub("\n", "")
    support.succeed({ "scripts/pack-device-check", "--quick", folder .. "/packed" }, { timeout = 120 })
    kit = folder .. "/moved elsewhere"
    assert(os.rename(folder .. "/packed", kit))
    support.succeed('ln -s "$(command -v ld)" ld', { cwd = folder })
  end)

  teardown(function()
    support.succeed({ "rm", "-rf", folder })
  end)

  ---There is no compiler or LuaJIT on this PATH, only the linker that PoCL needs.
  local function bare(setting, program, ...)
    local cache = "XDG_CACHE_HOME=" .. support.build .. "/cache"
    local words = { "env", "-i", "PATH=" .. folder, cache, setting or "LANG=C", kit .. "/" .. program, ... }
    return support.shell(words, { cwd = "/", timeout = 300 })
  end

  it("checks and measures a device with nothing else at hand", function()
    local run = bare(nil, "run", "--quick", "--device", "portable", "--agents", 200)
    assert.equal(0, run.status, run.stdout)
    assert.matches("figures are those of the slower `lua` back end: .*no C compiler", run.stdout)
    assert.matches("\nok: models/chains.lua +%x+ at tick 20, with 3 of 4 layers on the device\n", run.stdout)
    assert.matches("\ndiffusion, bandwidth.*\n200 boids, time over lua.*speed of 16 over 1", run.stdout)
    assert.matches("%(NOT a GPU%): gives the CPU's results\n.*\n7 passed, 0 failed\n$", run.stdout)
  end)

  it("holds the formic command", function()
    local words = { "run", kit .. "/examples/sir.lua", "--ticks", 3, "--hash" }
    assert.equal(support.formic(words).stdout, bare(nil, "formic", unpack(words)).stdout)
  end)

  it("fails without a device, or with one whose arithmetic is wrong", function()
    local run = bare(nil, "run", "--device", "abacus")
    assert.equal(1, run.status)
    assert.matches('no OpenCL device matches "abacus".*\nFAILED: there is no device to check', run.stdout)
    run =
      bare("POCL_EXTRA_BUILD_FLAGS=-cl-fast-relaxed-math", "run", "--quick", "--device", "portable", "--agents", 200)
    assert.equal(1, run.status)
    assert.matches("would change results.*%(NOT a GPU%): FAILED\n", run.stdout)
  end)

  it("gives up on a driver that hangs", function()
    local source = "#include <unistd.h>\n__attribute__((constructor)) static void hang(void) { for (;;) pause(); }\n"
    support.write(folder .. "/hang.c", source)
    support.succeed("cc -shared -fPIC hang.c -o hang.so", { cwd = folder })
    local run = bare("OCL_ICD_VENDORS=" .. folder .. "/hang.so", "run", "--seconds", 15)
    assert.equal(1, run.status)
    assert.matches("no OpenCL driver answered in time", run.stdout)
  end)

  it("is not packed over other files", function()
    support.write(kit .. "/results.txt", "kept")
    local run = support.shell({ "scripts/pack-device-check", "--quick", kit })
    assert.matches("holds files that were not packed there", run.stderr)
    assert.equal("kept", support.read(kit .. "/results.txt"))
  end)
end)
