add_library(conform_abi INTERFACE)
add_library(conform::abi ALIAS conform_abi)
target_include_directories(conform_abi INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
install(FILES conform/plugin.h DESTINATION include/conform)

# conform_add_plugin(NAME source...): the target conform_backend_NAME, which `--backend=NAME` finds
# as lib/conform/NAME.so. It sees the ABI header and no other part of conform.
function(conform_add_plugin name)
  set(target conform_backend_${name})
  add_library(${target} MODULE ${ARGN})
  target_link_libraries(${target} PRIVATE conform::abi)
  target_compile_definitions(${target} PRIVATE CONFORM_VERSION="${PROJECT_VERSION}")
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY $<1:${CONFORM_PLUGIN_DIR}>
    C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
  install(TARGETS ${target} LIBRARY DESTINATION lib/conform)
endfunction()
