find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
find_package(absl REQUIRED)
find_package(xtensor REQUIRED)
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/reader.h REQUIRED)

conform_add_part(encoding USES conform::oracle fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE absl::strings OpenSSL::Crypto ${XXHASH_LIBRARY})
target_include_directories(conform_encoding SYSTEM PUBLIC
  ${RAPIDJSON_INCLUDE_DIR} ${BOOST_MATH_INCLUDE_DIR})
target_compile_definitions(conform_encoding PUBLIC CONFORM_VERSION="${PROJECT_VERSION}")
include(CheckLibraryExists)
check_library_exists(${XXHASH_LIBRARY} XXH3_128bits_dispatch "" CONFORM_XXHASH_DISPATCH)
if(CONFORM_XXHASH_DISPATCH)
  target_compile_definitions(conform_encoding PRIVATE CONFORM_XXHASH_DISPATCH)
endif()
# GCC 12 sees overlapping copies in std::string's operator+ where there are none.
target_compile_options(conform_encoding PUBLIC $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)

conform_add_part(inputs USES conform::oracle)
conform_add_part(golden COLD USES conform_encoding conform_inputs)
conform_add_part(programs COLD USES conform_golden)
conform_add_part(export COLD USES conform_programs PRIVATE xtensor)

conform_share(data vectors)
conform_share(export/skeletons skeletons)

add_executable(conform-rare-search rare_search.cpp)
target_link_libraries(conform-rare-search PRIVATE conform_inputs fmt::fmt)
add_executable(conform-branch-search branch_search.cpp)
target_link_libraries(conform-branch-search PRIVATE conform_inputs fmt::fmt)

if(CONFORM_TESTS)
  file(GLOB tests CONFIGURE_DEPENDS tests/*_test.cpp)
  conform_add_unit_tests(vectors_tests SOURCES ${tests} LIBRARIES conform_programs)
endif()
