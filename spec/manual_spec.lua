-- Runs every block of code in the manual. A page's blocks run in order, in one folder that has `examples` in it.
-- A Lua block whose first line is a comment with a file's name is saved under that name, for the blocks after it.
local lfs = require("lfs")
local support = require("spec.support")

-- A command that runs until it is stopped must make a tick, as its log shows, and then end at Ctrl-C. The test command
-- is the one that is running this.
local SHIMS = {
  formic = [[
case " $* " in
  " view "* | " serve "* | *" --watch "*)
    log=$(mktemp -u -p .)
    timeout -s KILL 60 "$FORMIC" "$@" --log "$log" &
    until grep -qs '^reached [1-9]' "$log"; do kill -0 $! && sleep 0.05 || exit 1; done
    kill -INT $!
    wait $! || [ $? = 130 ] ;;
  *) exec "$FORMIC" "$@" ;;
esac]],
  ["scripts/start"] = 'exec "$ROOT/scripts/start" "$@"',
  ["scripts/test"] = 'test -x "$ROOT/scripts/test"',
}

local function workplace()
  local folder = support.folder()
  support.succeed(
    ("mkdir scripts build && cp -r %s/examples . && ln -s ../formic build/"):format(support.quote(support.root)),
    { cwd = folder }
  )
  for name, text in pairs(SHIMS) do
    support.succeed({ "chmod", "+x", support.write(folder .. "/" .. name, "#!/bin/sh\n" .. text .. "\n") })
  end
  return {
    cwd = folder,
    timeout = 300,
    env = {
      FORMIC = support.program,
      ROOT = support.root,
      PATH = folder .. ":" .. os.getenv("PATH"),
      LUA_PATH = support.root .. "/bindings/?.lua;" .. support.root .. "/bindings/?/init.lua;;",
      LUA_CPATH = support.build .. "/lua/?.so;;",
      SDL_VIDEODRIVER = "dummy",
      OMPI_ALLOW_RUN_AS_ROOT = "1",
      OMPI_ALLOW_RUN_AS_ROOT_CONFIRM = "1",
      OMPI_MCA_btl = "self,vader",
      OMPI_MCA_oob_tcp_if_include = "lo",
      OMPI_MCA_rmaps_base_oversubscribe = "1",
    },
  }
end

local RUNNERS = {}

function RUNNERS.sh(code, place)
  support.succeed({ "bash", "-e", "-c", code }, place)
end

function RUNNERS.lua(code, place)
  local path = support.write(place.cwd .. "/" .. (code:match("^%-%- ([%w_-]+%.lua)") or "block.lua"), code)
  support.succeed(
    code:find("\nreturn model\n$") and { "formic", "run", path, "--ticks", 3 } or { "luajit", path },
    place
  )
end

function RUNNERS.c(code, place)
  support.write(place.cwd .. "/block.c", code)
  local build = support.quote(support.build)
  support.succeed(
    ('cc block.c -I"$ROOT/src" -L%s -Wl,-rpath,%s -lformic -lm -pthread -o block && ./block'):format(build, build),
    place
  )
end

-- Python is for scripts/check-salib to run.
local NOT_CODE = { text = true, csv = true, json = true, python = true }

local pages = { "README.md" }
for name in lfs.dir("docs") do
  pages[#pages + 1] = name:find("%.md$") and "docs/" .. name or nil
end
table.sort(pages)

describe("the manual", function()
  for _, page in ipairs(pages) do
    local text = support.read(page)

    it("has code that runs, in " .. page, function()
      local place = workplace()
      for language, code in text:gmatch("\n```(%a*)\n(.-\n)```") do
        assert.is_truthy(RUNNERS[language] or NOT_CODE[language], "a block needs a known language:\n" .. code)
        if RUNNERS[language] then
          RUNNERS[language](code, place)
        end
      end
    end)

    it("has links that lead somewhere, in " .. page, function()
      for target in text:gmatch("%]%(([^)#:]+)[)#]") do
        assert.is_truthy(lfs.attributes((page:match(".*/") or "") .. target), target)
      end
    end)
  end
end)
