find_package(hwy 1.0.3 CONFIG REQUIRED)

conform_add_plugin(cpu kernels.cpp plugin.cpp tiles.cpp)
target_link_libraries(conform_backend_cpu PRIVATE conform_frontend hwy::hwy Threads::Threads)

# The kernels reuse one buffer for words and floats.
set(kernel_flags -fno-strict-aliasing)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # Keep the key's xor off the critical path, and interleave the groups of lanes: together, a
  # quarter of Philox's time.
  list(APPEND kernel_flags -fno-tree-reassoc -fschedule-insns -fsched-pressure)
endif()
set_source_files_properties(kernels.cpp PROPERTIES
  COMPILE_OPTIONS "${kernel_flags}" SKIP_UNITY_BUILD_INCLUSION ON)
