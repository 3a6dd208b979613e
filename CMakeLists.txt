cmake_minimum_required(VERSION 3.22)
project(conform VERSION 0.2.0 LANGUAGES C CXX)

option(CONFORM_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(CONFORM_BACKENDS "Build the bundled plug-ins" ${PROJECT_IS_TOP_LEVEL})
option(CONFORM_BENCHMARKS "Build the benchmarks" OFF)
option(CONFORM_CUDA "Build the CUDA backend when nvcc is found" ON)
option(CONFORM_WERROR "Treat warnings as errors" OFF)
option(CONFORM_SANITIZE "Build with ASan and UBSan" OFF)
option(CONFORM_FUZZ "Build conform-fuzz, with clang's libFuzzer and the sanitizers" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

# The libraries' headers are most of the compile time, so sources are joined, one unit a target.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_C_STANDARD 99)

# The build tree has an installation's layout, so the program finds its files one way in both.
# Given an expression, a multi-configuration generator adds no folder of its own.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/bin>)
set(CONFORM_PLUGIN_DIR ${PROJECT_BINARY_DIR}/lib/conform)
set(CONFORM_SHARE_DIR ${PROJECT_BINARY_DIR}/share/conform)

if(NOT PROJECT_IS_TOP_LEVEL)
  include(harness/package/subproject.cmake)
endif()

# The contracts say where each rounding happens, so no compiler may fuse on its own.
set(conform_flags -Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off)
if(CONFORM_WERROR)
  list(APPEND conform_flags -Werror)
endif()
if(CONFORM_FUZZ)
  set(CONFORM_SANITIZE ON)
  list(APPEND conform_flags -fsanitize=fuzzer-no-link)
endif()
if(CONFORM_SANITIZE)
  list(APPEND conform_flags -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options($<$<LINK_LANGUAGE:C,CXX>:-fsanitize=address,undefined>)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${conform_flags}>")

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

if(CONFORM_TESTS)
  enable_testing()
  find_package(Catch2 REQUIRED)
  add_library(conform_catch STATIC oracle/tests/catch/main.cpp)
  target_include_directories(conform_catch PUBLIC oracle/tests/catch)
  target_link_libraries(conform_catch PUBLIC Catch2::Catch2)
  target_compile_options(conform_catch PRIVATE -O0)
endif()

# conform_add_part(FOLDER [COLD] [USES target...] [PRIVATE target...]): the library conform_FOLDER,
# of the sources in that folder. Its include path has a link to its own folder, and those of what it
# uses, so including any other part fails. A COLD part only hands work on: optimising it would slow
# each build and gain nothing. With -O0, the linker would take its slow copies of inline functions
# for the whole program.
function(conform_add_part folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "COLD" "" "USES;PRIVATE")
  get_filename_component(source ${folder} ABSOLUTE)
  get_filename_component(name ${source} NAME)
  file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${source})
  set(include ${PROJECT_BINARY_DIR}/parts/${name})
  get_filename_component(parent ${include}/${path} DIRECTORY)
  file(MAKE_DIRECTORY ${parent})
  file(CREATE_LINK ${source} ${include}/${path} SYMBOLIC)

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${source}/*.cpp)
  add_library(conform_${name} STATIC ${sources})
  target_include_directories(conform_${name} PUBLIC ${include})
  target_link_libraries(conform_${name} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE})
  if(arg_COLD)
    target_compile_options(conform_${name} PRIVATE -Og)
  endif()
endfunction()

# conform_add_unit_tests(NAME SOURCES file... LIBRARIES target...): one Catch2 program, one test.
function(conform_add_unit_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE conform_catch ${arg_LIBRARIES})
  target_compile_definitions(${name} PRIVATE CONFORM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # Catch2's macros make optimised tests slow to compile, and the work is in the libraries.
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND ${name})
endfunction()

# conform_share(FOLDER NAME): the folder's files, as share/conform/NAME in build and installation.
function(conform_share folder name)
  set(root ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${root} ${root}/*)
  list(FILTER files EXCLUDE REGEX "__pycache__|node_modules|_cache/")
  foreach(file IN LISTS files)
    configure_file(${root}/${file} ${CONFORM_SHARE_DIR}/${name}/${file} COPYONLY)
    get_filename_component(parent ${file} DIRECTORY)
    install(FILES ${root}/${file} DESTINATION share/conform/${name}/${parent})
  endforeach()
endfunction()

add_subdirectory(oracle)
add_subdirectory(vectors)
add_subdirectory(conformance)
add_subdirectory(reports)
add_subdirectory(harness/abi)
add_subdirectory(harness)
if(CONFORM_BACKENDS)
  add_subdirectory(cuda)
endif()
add_subdirectory(harness/package)
