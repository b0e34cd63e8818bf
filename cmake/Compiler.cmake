# Language level, warnings, sanitizers, output folders and run paths, for every target.

if(top_level AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
elseif(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    add_compile_options(-O2) # a parent project with no build type still wants fast kernels
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

# Installed files find each other from wherever the prefix is moved, and find private dependencies
# where the build did.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
list(PREPEND CMAKE_INSTALL_RPATH $ORIGIN $ORIGIN/${bin_to_lib})
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# CMake would keep room for the installed search path with empty entries, which the loader takes for
# the current folder. People run what is in the build tree too.
function(ashlar_link_as_installed target)
    get_target_property(type ${target} TYPE)
    if(type STREQUAL EXECUTABLE)
        set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $ORIGIN/../lib)
    endif()
    set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
endfunction()

add_compile_definitions(_GNU_SOURCE)
add_compile_options(
    "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra>"
    "$<$<COMPILE_LANGUAGE:C>:-Wshadow;-Wvla;-Wstrict-prototypes;-Wmissing-prototypes>"
    "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-std=f2008;-Wall;-Wextra>")

# The static library's symbols are made local in machine code, which link-time objects do not hold.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
add_compile_options($<$<COMPILE_LANGUAGE:C>:-fno-lto>)

if(ASHLAR_WERROR)
    add_compile_options(-Werror)
endif()
if(ASHLAR_SANITIZE)
    add_compile_options(-fsanitize=${ASHLAR_SANITIZE} -fno-sanitize-recover=all -g)
    add_link_options(-fsanitize=${ASHLAR_SANITIZE})
endif()
