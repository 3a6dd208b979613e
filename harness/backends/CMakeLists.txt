add_subdirectory(frontend)
add_subdirectory(random123)
add_subdirectory(cpu)
