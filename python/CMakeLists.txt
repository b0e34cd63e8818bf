# The files of the wheel that are not Python: the extension, and the libraries in lib/.
find_package(Python 3.11 COMPONENTS Interpreter Development.SABIModule)
if(NOT Python_FOUND)
    message(FATAL_ERROR "Ashlar needs Python's headers. On Debian and Ubuntu: apt install python3-dev")
endif()
add_custom_target(ashlar_python)

# A wheel holds no symbolic links, so each library has one name.
function(ashlar_in_wheel target folder)
    add_dependencies(ashlar_python ${target})
    set_property(TARGET ${target} PROPERTY VERSION)
    set_property(TARGET ${target} PROPERTY SOVERSION)
    set_target_properties(${target} PROPERTIES INSTALL_RPATH "${ARGN}" BUILD_WITH_INSTALL_RPATH ON)
    install(TARGETS ${target} LIBRARY DESTINATION ashlar_linalg/${folder} COMPONENT python)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS native/*.c)
python_add_library(_native MODULE USE_SABI 3.11 WITH_SOABI ${sources})
target_link_libraries(_native PRIVATE ashlar m)
target_compile_options(_native PRIVATE -fopenmp-simd)
ashlar_in_wheel(_native . $ORIGIN/lib)

foreach(target ashlar ashlar_lapack ashlar_lapack64 ashlar_blas)
    if(TARGET ${target})
        ashlar_in_wheel(${target} lib $ORIGIN)
    endif()
endforeach()
if(with_cuda)
    ashlar_in_wheel(ashlar_cuda lib $ORIGIN/../../nvidia/cu${CUDAToolkit_VERSION_MAJOR}/lib)
endif()

# auditwheel bundles only what is linked, and renames it. So each library that Ashlar opens by name
# gets a stand-in, which is empty and links it. dlsym finds the functions through that.
function(ashlar_stand_in name file source)
    set(target ashlar_opens_${name})
    file(CONFIGURE OUTPUT empty.c CONTENT "")
    add_library(${target} MODULE ${CMAKE_CURRENT_BINARY_DIR}/empty.c)
    target_link_options(${target} PRIVATE LINKER:--no-as-needed)
    target_link_libraries(${target} PRIVATE ${file})
    ashlar_in_wheel(${target} lib $ORIGIN)
    set_property(SOURCE ${PROJECT_SOURCE_DIR}/src/${source} TARGET_DIRECTORY ashlar_untyped APPEND
                 PROPERTY COMPILE_DEFINITIONS ASHLAR_STAND_IN="lib${target}.so")
endfunction()

ashlar_stand_in(hwloc ${hwloc_file} base/topology.c)
ashlar_stand_in(jansson ${jansson_file} base/json_file.c)
ashlar_stand_in(lapack ${lapack_file} kernels_cpu/openblas.c)
