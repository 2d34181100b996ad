cmake_minimum_required(VERSION 3.18)
project(formic VERSION 0.1.0 LANGUAGES C)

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

# A fused multiply-add rounds differently, and would make results depend on the processor.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-semantic-interposition -Wall -Wextra -Wshadow)
add_compile_definitions(_GNU_SOURCE FM_BLOCK_SIZE=${FORMIC_BLOCK_SIZE} FM_VERSION="${PROJECT_VERSION}")
include_directories(src)
if(FORMIC_WERROR)
  add_compile_options(-Werror)
endif()
if(FORMIC_SANITIZE)
  add_compile_options(-O1 -fsanitize=${FORMIC_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${FORMIC_SANITIZE})
endif()

find_package(Threads REQUIRED)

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
file(GLOB core_sources CONFIGURE_DEPENDS src/base/*.c src/field/*.c src/gpu/*.c src/world/*.c)
add_library(formic_core OBJECT ${core_sources})
target_link_libraries(formic_core PUBLIC Threads::Threads m ${CMAKE_DL_LIBS})
fm_embed(formic_core fmi_kernel_files kernels/*)

if(FORMIC_TESTS)
  enable_testing()
  file(GLOB tests CONFIGURE_DEPENDS spec/c/*_test.c)
  foreach(source IN LISTS tests)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} formic_core cmocka)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY spec)
    add_test(NAME ${name} COMMAND ${name})
  endforeach()
endif()
