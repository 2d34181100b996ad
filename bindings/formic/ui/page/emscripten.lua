-- Compiles a translated model to WebAssembly. The core takes far longer than a model, so it is kept in the cache.
local C = require("formic.base.ffi")
local contents = require("formic.files.contents")
local core = require("formic.core")
local ffi = require("ffi")
local folders = require("formic.files.folders")

require("formic.base.headers")("src/os/cache.h")
require("formic.base.headers")("src/os/process.h")

-- Nothing here may change the result of a floating-point operation.
local FLAGS = "-std=gnu11 -O3 -fno-fast-math -ffp-contract=off -fno-math-errno -msimd128 -mnontrapping-fptoint "
  .. "-mbulk-memory -msign-ext -fvisibility=hidden -w -DFM_BLOCK_SIZE=4096 -DFM_VERSION='\"\"' -Isrc"
local LINK = "-O1 -g0 -Wl,--strip-all -Wl,--compress-relocations --no-entry -sSTANDALONE_WASM -sWASM_BIGINT "
  .. "-sALLOW_MEMORY_GROWTH -sTOTAL_STACK=1048576"
local SEAL_BYTES, LEAST_MEMORY, WASM_PAGE = 8, 2 ^ 25, 2 ^ 16

---@param word string
---@return string
local function quote(word)
  return "'" .. word:gsub("'", [['\'']]) .. "'"
end

---@param path string
---@param content string
local function write(path, content)
  folders.make(path:match("^(.+)/"))
  contents.replace(path, content)
end

---A folder to build in. Its commands hold only the names of formic's own files, and nothing from the model.
---@class formic.WebBuild
---@field folder string
---@field emcc string
local Build = {}
Build.__index = Build

---Runs emcc once for each line of arguments, on all cores.
---@param lines string[]
function Build:run(lines)
  write(self.folder .. "/jobs", table.concat(lines, "\n") .. "\n")
  -- emcc would put EMCC_CFLAGS after FLAGS, where it could turn fast maths back on.
  local format = "cd %s && env -u EMCC_CFLAGS xargs -L 1 -P %d %s <jobs >log 2>&1"
  local status = os.execute(format:format(quote(self.folder), C.fmi_core_count(), quote(self.emcc)))
  if status ~= 0 and status ~= true then
    local said = (contents.read(self.folder .. "/log") or ""):sub(1, 2000):gsub("%s+$", "")
    local missing = said:find("xxhash.h' file not found") or said:find("threefry.h' file not found")
    error(
      missing
          and "the first export needs the headers of xxHash and Random123: apt install libxxhash-dev librandom123-dev"
        or said == "" and "emcc was interrupted"
        or "emcc failed:\n" .. said,
      0
    )
  end
end

---Leaves core.o in the folder.
---@param paths string[] Of the core's files, which are in the folder.
function Build:compile_core(paths)
  io.stderr:write("formic: compiling the engine to WebAssembly, which later exports will reuse\n")
  -- The system's own headers are for another machine, so these two are all that may be found among them.
  os.execute(("ln -s %s %s %s"):format(quote(core.xxhash), quote(core.random123), quote(self.folder .. "/src")))
  local groups, objects, lines = {}, {}, {}
  for i, path in ipairs(paths) do
    -- Random123 refuses processors that it has not heard of, though Threefry needs nothing of them.
    local group = path == "src/base/random.c" and "-D__aarch64__" or "-DGROUP=" .. i % (2 * C.fmi_core_count())
    if path:find("%.c$") then
      local name = path:gsub("/", "_")
      write(self.folder .. "/" .. name, ('#include "%s"\n'):format(path))
      groups[group], objects[#objects + 1] = (groups[group] or "") .. " " .. name, name:gsub("c$", "o")
    end
  end
  for group, names in pairs(groups) do
    lines[#lines + 1] = ("%s %s -c%s"):format(FLAGS, group, names)
  end
  self:run(lines)
  self:run({ "-r -o core.o " .. table.concat(objects, " ") })
end

---@param cache? string
function Build:provide_core(cache)
  local paths, inputs = {}, { FLAGS, tostring(C.fmi_file_stamp(self.emcc)) }
  for _, path in ipairs(core.list("src/")) do
    if path:find("%.[ch]$") then
      paths[#paths + 1], inputs[#inputs + 1] = path, core.read(path)
      write(self.folder .. "/" .. path, inputs[#inputs])
    end
  end
  local digest = contents.digest(table.concat(inputs, "\0"))
  local kept, object = cache and ("%s/formic-web-%s.so"):format(cache, digest), self.folder .. "/core.o"
  local content = kept and C.fmi_cache_check(kept) and contents.read(kept)
  if content then
    return write(object, content:sub(1, -1 - SEAL_BYTES))
  end
  self:compile_core(paths)
  write(self.folder .. "/sealed", assert(contents.read(object)))
  if kept and C.fmi_cache_seal(self.folder .. "/sealed") and os.rename(self.folder .. "/sealed", kept) then
    C.fmi_cache_prune(cache)
  end
end

---@param sources string[] The model's files of C.
---@param data_bytes integer Of the constants in them that come from data files.
---@return string wasm
return function(sources, data_bytes)
  local emcc, cache, scratch = ffi.new("char[4096]"), ffi.new("char[4096]"), ffi.new("char[4096]")
  if not C.fmi_program_find("emcc", emcc, ffi.sizeof(emcc)) then
    error("exporting needs emscripten, and there is no emcc on PATH; on Debian or Ubuntu: apt install emscripten", 0)
  end
  local cached = C.fmi_cache_open(cache)
  if not C.fmi_cache_scratch(cached and cache or nil, scratch) then
    error("cannot make a folder to compile in; set TMPDIR to one that can be written", 0)
  end
  local build = setmetatable({ folder = ffi.string(scratch), emcc = ffi.string(emcc) }, Build)
  local ok, result = pcall(function()
    build:provide_core(cached and ffi.string(cache) or nil)
    local lines, objects = {}, { "core.o" }
    for i, source in ipairs(sources) do
      write(("%s/model%d.c"):format(build.folder, i), source)
      lines[i], objects[i + 1] = ("%s -c model%d.c"):format(FLAGS, i), ("model%d.o"):format(i)
    end
    build:run(lines)
    local memory = LEAST_MEMORY + math.ceil(data_bytes / WASM_PAGE) * WASM_PAGE
    build:run({ ("%s -sINITIAL_MEMORY=%d -o model.wasm %s"):format(LINK, memory, table.concat(objects, " ")) })
    return assert(contents.read(build.folder .. "/model.wasm"))
  end)
  folders.remove(build.folder)
  return ok and result or error(result, 0)
end
