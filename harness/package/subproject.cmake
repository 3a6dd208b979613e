# How conform builds inside another project. All of this holds for conform's own folders only.

# Nothing is built until a target or a test needs it, and nothing is installed.
set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON)

# The parent's flags must not change the oracle's arithmetic, or make our warnings its errors.
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-fno-fast-math;-Wno-error>")
add_link_options($<$<LINK_LANGUAGE:C,CXX>:-fno-fast-math>)

# A parent that names no build type would get a gate that takes many times as long.
add_compile_options($<$<CONFIG:>:-O2>)
