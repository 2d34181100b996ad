# The page, and the sources that `formic export` compiles to WebAssembly, are built into the program.
if(FORMIC_LUA)
  fm_embed(formic_host fmi_web_files src/web/page/* src/web/wasm/*.c src/base/*.c src/field/*.c src/world/*.c
           src/store/tuples.c src/native/failure.c src/view/*.c)
  target_sources(formic_host PRIVATE src/web/files.c)
  set_property(SOURCE src/web/files.c PROPERTY COMPILE_DEFINITIONS
               FMI_XXHASH_FOLDER="${XXHASH_INCLUDE_DIR}" FMI_RANDOM123_FOLDER="${RANDOM123_INCLUDE_DIR}")
endif()
