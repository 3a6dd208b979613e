find_path(MPFR_INCLUDE_DIR mpfr.h REQUIRED)
find_library(MPFR_LIBRARY mpfr REQUIRED)
find_library(GMP_LIBRARY gmp REQUIRED)
find_path(BOOST_MATH_INCLUDE_DIR boost/math/special_functions/erf.hpp REQUIRED)

# profiles/NAME.cpp and samplers/NAME.cpp each define a function NAME(); nothing else names them.
set(profiles_type "std::vector<Profile>")
set(samplers_type "Operation")
foreach(folder profiles samplers)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/*.cpp)
  foreach(file IN LISTS files)
    get_filename_component(name ${file} NAME_WE)
    string(APPEND ${folder}_declared "${${folder}_type} ${name}();\n")
    string(APPEND ${folder}_listed "${name}, ")
  endforeach()
endforeach()
configure_file(core/lists.hpp.in lists.hpp @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS core/*.cpp profiles/*.cpp samplers/*.cpp)
add_library(conform_oracle STATIC ${sources})
add_library(conform::oracle ALIAS conform_oracle)
target_compile_features(conform_oracle PUBLIC cxx_std_20)
target_include_directories(conform_oracle
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(conform_oracle SYSTEM PRIVATE ${MPFR_INCLUDE_DIR} ${BOOST_MATH_INCLUDE_DIR})
# An installation's conform::mpfr is looked for on the machine that uses it.
target_link_libraries(conform_oracle PRIVATE
  $<BUILD_INTERFACE:${MPFR_LIBRARY}> $<BUILD_INTERFACE:${GMP_LIBRARY}>
  $<INSTALL_INTERFACE:conform::mpfr>)
set_target_properties(conform_oracle PROPERTIES POSITION_INDEPENDENT_CODE ON)

if(CONFORM_TESTS)
  find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
  conform_add_unit_tests(oracle_tests
    SOURCES tests/block_test.cpp tests/dtype_test.cpp tests/oracle_test.cpp tests/operation_test.cpp
      tests/streams_test.cpp
    LIBRARIES conform::oracle)
  target_include_directories(oracle_tests SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})

  find_path(CURAND_INCLUDE_DIR curand_philox4x32_x.h HINTS /usr/local/cuda/include ENV CUDA_PATH PATH_SUFFIXES include)
  if(CONFORM_CUDA AND CURAND_INCLUDE_DIR)
    target_sources(oracle_tests PRIVATE tests/curand_test.cpp)
    set_source_files_properties(tests/curand_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    target_include_directories(oracle_tests SYSTEM PRIVATE ${CURAND_INCLUDE_DIR} ${CURAND_INCLUDE_DIR}/cccl)
    find_library(CURAND_LIBRARY curand HINTS /usr/local/cuda ENV CUDA_PATH PATH_SUFFIXES lib64 lib)
    if(CURAND_LIBRARY)
      target_sources(oracle_tests PRIVATE tests/curand_host_test.cpp)
      set_source_files_properties(tests/curand_host_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
      target_link_libraries(oracle_tests PRIVATE ${CURAND_LIBRARY})
    endif()
  endif()
endif()
