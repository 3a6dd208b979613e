# All that the CPU plug-ins share: everything between the C ABI and a validated Job.
add_library(conform_frontend STATIC entry_points.cpp job.cpp layout.cpp profile.cpp)
target_include_directories(conform_frontend PUBLIC ..)
target_link_libraries(conform_frontend PUBLIC conform::abi)
target_compile_definitions(conform_frontend PRIVATE CONFORM_VERSION="${PROJECT_VERSION}")
set_target_properties(conform_frontend PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
