local support = require("spec.support")

describe("another block size", function()
  it("gives the same results, and saves move between the two", function()
    local folder = support.folder()
    support.succeed(
      ([[cmake -S . -B %s -DFORMIC_LUA=OFF -DFORMIC_TESTS=ON -DFORMIC_BLOCK_SIZE=65536 -DCMAKE_BUILD_TYPE=None &&
      cmake --build %s --target saves_test]]):format(folder, folder),
      { timeout = 500 }
    )
    support.succeed({ "cmake", "--build", support.build, "--target", "saves_test" })
    local own, other = support.build .. "/spec/saves_test", folder .. "/spec/saves_test"
    local function run(program, ticks, from, to)
      return support.succeed({ program, ticks, from, folder .. "/" .. to }):match("^(%d+) (%x+)")
    end
    local own_size, whole = run(own, 100, "", "whole")
    local other_size = run(other, 30, "", "first")
    run(own, 30, folder .. "/first", "second")
    assert.not_equal(own_size, other_size)
    assert.equal(whole, select(2, run(other, 40, folder .. "/second", "third")))
    assert.is_true(support.read(folder .. "/whole") == support.read(folder .. "/third"))
  end)
end)
