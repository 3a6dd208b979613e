find_package(pugixml REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(conform_reports STATIC ${sources})
target_link_libraries(conform_reports PUBLIC conform_conformance PRIVATE pugixml::pugixml)

if(CONFORM_TESTS)
  conform_add_unit_tests(reports_tests SOURCES tests/text_test.cpp LIBRARIES conform_reports)
endif()
