cmake_minimum_required(VERSION 3.18)
project(formic VERSION 0.1.0 LANGUAGES C)

option(FORMIC_LUA "Build the formic command and the Lua module (needs LuaJIT)" ON)
option(FORMIC_TESTS "Build the C tests (needs cmocka)" OFF)
option(FORMIC_WERROR "Treat warnings as errors" OFF)
set(FORMIC_BLOCK_SIZE 4096 CACHE STRING "Bytes in an arena block: a power of two, 64 or more")
set(FORMIC_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_FLAGS_RELEASE "-O3 -g") # assertions stay on
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Fast maths and fused multiply-adds would make results depend on the compiler and the processor. These come after the
# user's flags, and so undo them. A link with fast maths or -Ofast adds code that makes the process flush denormals.
add_compile_options(-fno-fast-math -ffp-contract=off -fno-math-errno)
foreach(type EXE SHARED MODULE) # add_link_options may come before LDFLAGS
  string(APPEND CMAKE_${type}_LINKER_FLAGS " -O3 -fno-fast-math -fno-unsafe-math-optimizations")
endforeach()
string(REPLACE -Ofast -O3 CMAKE_C_FLAGS "${CMAKE_C_FLAGS}") # it also lets the compiler add data races
add_compile_options(-fno-semantic-interposition -Wall -Wextra -Wshadow)
add_compile_definitions(FM_BLOCK_SIZE=${FORMIC_BLOCK_SIZE} FM_VERSION="${PROJECT_VERSION}")
include_directories(src)
if(FORMIC_WERROR)
  add_compile_options(-Werror)
endif()
if(FORMIC_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=${FORMIC_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${FORMIC_SANITIZE})
endif()

include(GNUInstallDirs)
find_package(Threads REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h DOC "xxHash (Debian: libxxhash-dev)" REQUIRED)
find_path(RANDOM123_INCLUDE_DIR Random123/threefry.h DOC "Random123 (Debian: librandom123-dev)" REQUIRED)
include_directories(SYSTEM ${XXHASH_INCLUDE_DIR} ${RANDOM123_INCLUDE_DIR})

# Builds the files that match the globs into `target`, as the fmi_embedded table `symbol`.
function(fm_embed target symbol)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${ARGN})
  set(output ${PROJECT_BINARY_DIR}/${symbol}.c)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=${output} -DSYMBOL=${symbol} "-DFILES=${files}"
            -P ${PROJECT_SOURCE_DIR}/scripts/embed.cmake
    DEPENDS ${files} scripts/embed.cmake
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
endfunction()

# The core: everything that does not know Lua.
# It links no library for drawing or OpenCL: those are loaded when they are used.
file(GLOB os_sources CONFIGURE_DEPENDS src/os/*.c)
set_source_files_properties(${os_sources} PROPERTIES COMPILE_DEFINITIONS _GNU_SOURCE)
file(GLOB core_sources CONFIGURE_DEPENDS src/base/*.c src/field/*.c src/space/*.c src/world/*.c src/store/*.c
     src/network/*.c src/live/*.c src/backend/opencl/*.c src/view/*.c)
add_library(formic_core OBJECT ${os_sources} ${core_sources})
target_link_libraries(formic_core PUBLIC Threads::Threads m ${CMAKE_DL_LIBS})
fm_embed(formic_core fmi_kernel_files kernels/*)

# The C library exports the public names alone.
add_library(formic_library SHARED)
target_link_libraries(formic_library PRIVATE formic_core)
target_link_options(formic_library PRIVATE -Wl,--version-script=${PROJECT_SOURCE_DIR}/src/formic.map)
set_target_properties(formic_library PROPERTIES OUTPUT_NAME formic VERSION ${PROJECT_VERSION} SOVERSION 0)
file(RELATIVE_PATH PKGCONFIG_TO_HEADERS ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(src/formic.pc.in formic.pc @ONLY)
install(TARGETS formic_library)
install(FILES LICENSE TYPE DOC COMPONENT lua) # the rock installs that component alone
install(FILES src/formic.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY src/formic DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES ${PROJECT_BINARY_DIR}/formic.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(FORMIC_LUA)
  find_path(LUAJIT_INCLUDE_DIR luajit.h PATH_SUFFIXES luajit-2.1 DOC "LuaJIT (Debian: libluajit-5.1-dev)" REQUIRED)
  # Static if possible: LuaJIT must place machine code near itself, and large arenas crowd the shared libraries.
  find_library(LUAJIT_LIBRARY NAMES libluajit-5.1.a luajit-5.1 REQUIRED)

  file(GLOB host_sources CONFIGURE_DEPENDS src/backend/native/*.c src/engine/*.c)
  list(FILTER host_sources EXCLUDE REGEX "/main\\.c$")
  add_library(formic_host OBJECT ${host_sources})
  target_include_directories(formic_host SYSTEM PUBLIC ${LUAJIT_INCLUDE_DIR})
  # The bindings and the headers, and for the web the page and the sources that `formic export` compiles.
  fm_embed(formic_host fmi_host_files bindings/*.lua src/*.h src/web/page/* src/web/wasm/*.c src/base/*.c src/field/*.c
           src/space/*.c src/world/*.c src/network/*.c src/view/*.c src/backend/native/failure.c src/backend/native/heap.c)

  add_executable(formic src/engine/main.c)
  target_link_libraries(formic formic_host formic_core ${LUAJIT_LIBRARY} m)
  set_target_properties(formic PROPERTIES ENABLE_EXPORTS ON)

  # The module takes the Lua API from the program that loads it. It is never unloaded, because Lua closes libraries
  # before it runs the finalisers that live in them.
  add_library(formic_module MODULE)
  target_link_libraries(formic_module formic_host formic_core)
  target_link_options(formic_module PRIVATE -Wl,-z,nodelete -Wl,-Bsymbolic)
  set_target_properties(formic_module PROPERTIES PREFIX "" OUTPUT_NAME core LIBRARY_OUTPUT_DIRECTORY lua/formic)

  set(FORMIC_LUA_DIR share/lua/5.1 CACHE STRING "Where Lua modules are installed")
  set(FORMIC_LUA_LIBDIR lib/lua/5.1 CACHE STRING "Where Lua's C modules are installed")
  install(TARGETS formic COMPONENT lua)
  install(TARGETS formic_module DESTINATION ${FORMIC_LUA_LIBDIR}/formic COMPONENT lua)
  install(DIRECTORY bindings/formic DESTINATION ${FORMIC_LUA_DIR} COMPONENT lua)
endif()

# The parts that find libraries of their own.
include(src/formats/part.cmake)
include(src/web/part.cmake)

add_executable(bench_device scripts/bench.d/device.c)
target_link_libraries(bench_device formic_core)
add_executable(bench_field EXCLUDE_FROM_ALL scripts/bench.d/field.c)
target_link_libraries(bench_field formic_core)

if(FORMIC_TESTS)
  enable_testing()
  file(GLOB tests CONFIGURE_DEPENDS spec/c/*_test.c)
  foreach(source IN LISTS tests)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} formic_core cmocka)
    target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY spec)
    add_test(NAME ${name} COMMAND ${name})
  endforeach()
  add_executable(epidemic examples/epidemic.c)
  target_link_libraries(epidemic formic_library)
endif()
