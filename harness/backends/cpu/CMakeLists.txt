find_package(hwy 1.0.3 CONFIG REQUIRED)

# A library of its own, so that the tests can feed it words that no known key produces.
add_library(conform_cpu_kernels STATIC kernels.cpp)
target_link_libraries(conform_cpu_kernels PUBLIC conform_frontend PRIVATE hwy::hwy)
# The kernels reuse one buffer for words and floats.
target_compile_options(conform_cpu_kernels PRIVATE -fno-strict-aliasing)
set_source_files_properties(kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_target_properties(conform_cpu_kernels PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
if(CONFORM_SANITIZE)
  # These checks pin every inlined vector to memory, and the file would take minutes to compile.
  # ASan still sees each load and store of a buffer.
  target_compile_options(conform_cpu_kernels PRIVATE -fno-sanitize-address-use-after-scope
    -fno-sanitize=null,alignment,object-size,pointer-overflow)
endif()

conform_add_plugin(cpu plugin.cpp tiles.cpp)
target_link_libraries(conform_backend_cpu PRIVATE conform_cpu_kernels Threads::Threads)
