find_package(xtensor REQUIRED)

conform_add_part(backend USES conform_programs PRIVATE xtensor)
conform_add_part(results COLD USES conform_backend)
conform_add_part(compare USES conform_results Threads::Threads PRIVATE xtensor)
# Nothing reads errno or the flags of a float operation, and keeping them would stop vectorisation.
target_compile_options(conform_compare PRIVATE -fno-math-errno -fno-trapping-math)
conform_add_part(mutants COLD USES conform_results)
conform_add_part(diagnosis COLD USES conform_compare conform_mutants)
conform_add_part(cases COLD USES conform_diagnosis)
conform_add_part(rules COLD USES conform_cases)
conform_add_part(experiments COLD USES conform_cases)
conform_add_part(run COLD USES conform_experiments)
conform_add_part(tools COLD USES conform_rules conform_run)

if(CONFORM_TESTS)
  file(GLOB tests CONFIGURE_DEPENDS tests/*_test.cpp)
  conform_add_unit_tests(conformance_tests SOURCES ${tests} LIBRARIES conform_tools)
endif()
