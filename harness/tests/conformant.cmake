# cmake -DCOMMAND=program;arguments -P conformant.cmake
# CTest can require an exit status or a pattern, and a gate must meet both: `partial` also exits 0.
execute_process(COMMAND ${COMMAND} RESULT_VARIABLE status OUTPUT_VARIABLE output
  ECHO_OUTPUT_VARIABLE)
if(NOT status EQUAL 0 OR NOT output MATCHES "\nconformant with ")
  message(FATAL_ERROR "expected exit status 0 and the verdict conformant; the status is ${status}")
endif()
