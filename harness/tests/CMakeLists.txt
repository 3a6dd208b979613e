# conform_add_test_plugin(NAME HEADER_FOLDER source...). With the frozen header in abi-1.0, a
# plug-in stands for a binary that a user built earlier.
function(conform_add_test_plugin name header_folder)
  add_library(conform_test_${name} MODULE ${ARGN})
  target_include_directories(conform_test_${name} PRIVATE ${header_folder})
  target_compile_definitions(conform_test_${name} PRIVATE TABLE="${name}"
    CPU_PLUGIN="${CONFORM_PLUGIN_DIR}/cpu.so"
    COUNTED_PLUGIN="${CONFORM_PLUGIN_DIR}/cuda-emulated.so")
  target_link_libraries(conform_test_${name} PRIVATE m ${CMAKE_DL_LIBS})
  set_target_properties(conform_test_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests C_VISIBILITY_PRESET hidden)
endfunction()

add_library(conform_test_generator OBJECT plugins/generator.c plugins/sample.c)
target_include_directories(conform_test_generator PRIVATE abi-1.0)
set_target_properties(conform_test_generator PROPERTIES
  POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
foreach(table sample larger-table shorter-table other-major half-the-hooks)
  conform_add_test_plugin(${table} abi-1.0 plugins/tables.c
    $<TARGET_OBJECTS:conform_test_generator>)
endforeach()
conform_add_test_plugin(missing-symbol abi-1.0 plugins/missing_symbol.c)
conform_add_test_plugin(rare abi-1.0 plugins/rare.c)
foreach(table handles handles-no-fill half-the-handles)
  conform_add_test_plugin(${table} ../abi plugins/handles.c)
endforeach()
conform_add_test_plugin(counted ../abi plugins/counted.c)

conform_add_unit_tests(protocol_tests SOURCES protocol_test.cpp LIBRARIES conform_protocol)

# A program that was written against the headers of release 0.1.
add_executable(released_headers released/headers.cpp)
target_link_libraries(released_headers PRIVATE conform::oracle)
target_compile_options(released_headers PRIVATE -O0)
set_target_properties(released_headers PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_test(NAME released_headers COMMAND released_headers)

add_executable(library_example ${PROJECT_SOURCE_DIR}/docs/examples/library.cpp)
target_link_libraries(library_example PRIVATE conform::oracle)
target_compile_options(library_example PRIVATE -O0)
set_target_properties(library_example PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_test(NAME library_example COMMAND library_example)
set_tests_properties(library_example PROPERTIES PASS_REGULAR_EXPRESSION "^3f6af053 3f75493b\n")

add_test(NAME abi-1.0-source COMMAND ${CMAKE_C_COMPILER} -std=c99 -pedantic -Wall -Wextra -Werror
  -fsyntax-only -I../abi plugins/positional.c WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})

# conform_add_gate(NAME argument...): `conform argument...` must exit 0 and say conformant.
function(conform_add_gate name)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} "-DCOMMAND=$<TARGET_FILE:conform>;${ARGN}"
    -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/conformant.cmake)
  set_tests_properties(${name} PROPERTIES LABELS gate)
endfunction()

set(current_profiles torch-philox4x32 jax-threefry2x32 jax-philox4x32)
foreach(profile IN LISTS current_profiles)
  conform_add_gate(gate-cpu-${profile} run --backend=cpu --profile=${profile})
endforeach()
foreach(profile IN LISTS current_profiles ITEMS jax-threefry2x32-legacy laws)
  conform_add_gate(gate-random123-${profile} run --backend=random123 --profile=${profile})
endforeach()
foreach(cipher philox2x32 philox4x32 philox2x64 philox4x64
    threefry2x32 threefry4x32 threefry2x64 threefry4x64)
  conform_add_gate(gate-random123-${cipher} run --backend=random123 --profile=random123-${cipher})
endforeach()
conform_add_gate(gate-cuda-emulated run --backend=cuda-emulated)
conform_add_gate(gate-cuda-emulated-fast run --backend=cuda-emulated --impl=fast)
conform_add_gate(gate-oracle run --backend=oracle)
conform_add_gate(gate-sample run --backend=$<TARGET_FILE:conform_test_sample>)
conform_add_gate(gate-rare run --backend=$<TARGET_FILE:conform_test_rare>)

add_test(NAME selftest COMMAND conform selftest --sample)
set_tests_properties(selftest PROPERTIES LABELS selftest COST 100)

foreach(index 1 2 3)
  add_test(NAME shard-${index}
    COMMAND conform run --backend=cpu --shard=${index}/3 --json=shard-${index}.json)
  set_tests_properties(shard-${index} PROPERTIES FIXTURES_SETUP shards LABELS shards)
endforeach()
conform_add_gate(shard-merge merge shard-1.json shard-2.json shard-3.json)
set_tests_properties(shard-merge PROPERTIES FIXTURES_REQUIRED shards LABELS shards)

find_package(Python3 3.9 COMPONENTS Interpreter)
if(NOT Python3_Interpreter_FOUND)
  message(STATUS "Python 3.9 or later was not found, so the end-to-end tests are left out")
  return()
endif()
file(GLOB scripts CONFIGURE_DEPENDS *_test.py)
foreach(script IN LISTS scripts)
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME ${name} COMMAND ${Python3_EXECUTABLE} -m unittest ${name}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS end-to-end
    ENVIRONMENT "CONFORM=$<TARGET_FILE:conform>;PYTHONDONTWRITEBYTECODE=1")
endforeach()
# A first run has no times to go by. The longest start first, so that none is left to run alone.
set_tests_properties(templates_test python_modules_test install_test opencl_test programs_test
  known_causes_test exports_test PROPERTIES COST 50)
