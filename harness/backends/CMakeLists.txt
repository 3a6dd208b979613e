add_subdirectory(frontend)
add_subdirectory(random123)
