# What every part of the project that includes an internal header needs.
add_library(ashlar_headers INTERFACE)
target_include_directories(ashlar_headers INTERFACE ${PROJECT_SOURCE_DIR}/include
                                                    ${CMAKE_CURRENT_SOURCE_DIR})

# ashlar_objects is the whole library as object files, for the shared and static libraries and for
# the tests of its insides. Each part is one object library.
add_library(ashlar_objects INTERFACE)
target_link_libraries(ashlar_objects INTERFACE ashlar_headers Threads::Threads ${CMAKE_DL_LIBS} m)

# Without -mprfchw, a fetch for writing leaves the line shared with the core that had it last. Intel
# cores before Broadwell ignore the instruction.
set(common_options -fno-math-errno -ffp-contract=fast)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND common_options -mprfchw)
endif()

function(ashlar_part name)
    cmake_parse_arguments(PARSE_ARGV 1 part "" "" "SOURCES;DEFINITIONS;OPTIONS")
    add_library(ashlar_${name} OBJECT ${part_SOURCES})
    target_link_libraries(ashlar_${name} PRIVATE ashlar_headers)
    target_include_directories(ashlar_${name} SYSTEM PRIVATE ${HWLOC_INCLUDE_DIRS} ${JANSSON_INCLUDE_DIRS})
    target_compile_definitions(ashlar_${name} PRIVATE ${part_DEFINITIONS})
    target_compile_options(ashlar_${name} PRIVATE ${common_options} ${part_OPTIONS})
    target_sources(ashlar_objects INTERFACE $<TARGET_OBJECTS:ashlar_${name}>)
endfunction()

# Compiles typed sources for each precision, over one instruction set's vector layer.
function(ashlar_typed_part isa)
    set(header ${isa}.h)
    if(NOT EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/kernels_cpu/simd/${header})
        set(header portable.h)
    endif()
    foreach(precision RANGE 3)
        ashlar_part(${isa}_${precision} ${ARGN}
                    DEFINITIONS ASHLAR_PRECISION=${precision} ASHLAR_ISA=${isa}
                                ASHLAR_ISA_HEADER="kernels_cpu/simd/${header}")
    endforeach()
endfunction()

file(GLOB_RECURSE untyped CONFIGURE_DEPENDS api/*.c plan/*.c algorithms/*.c runtime/*.c base/*.c
     distributed/grid/*.c)
file(GLOB routines CONFIGURE_DEPENDS api/routines/*.c)
list(REMOVE_ITEM untyped ${routines})
ashlar_part(untyped SOURCES ${untyped} kernels_cpu/kernel_sets.c kernels_cpu/lapack_gate.c
                    kernels_cpu/lapack_library.c kernels_cpu/openblas.c
            DEFINITIONS ASHLAR_LAPACK_LIBRARY="${ASHLAR_LAPACK_LIBRARY}"
                        ASHLAR_HWLOC_LIBRARY="${ASHLAR_HWLOC_LIBRARY}"
                        ASHLAR_JANSSON_LIBRARY="${ASHLAR_JANSSON_LIBRARY}")
if(LAPACK_headers MATCHES "NEEDED +lib[gi]?omp")
    target_compile_definitions(ashlar_untyped PRIVATE ASHLAR_LAPACK_USES_OPENMP)
endif()

file(GLOB scratchpad CONFIGURE_DEPENDS scratchpad/*.c scratchpad/dma/*.c scratchpad/products/*.c)
list(FILTER scratchpad EXCLUDE REGEX "/(bare_metal|entry_points|semirings).c$")
ashlar_part(scratchpad SOURCES ${scratchpad})

# The scratchpad layer and the `blas` set need kernels on every CPU, so there are portable ones too.
file(GLOB native CONFIGURE_DEPENDS kernels_cpu/native/*.c kernels_cpu/moves.c)
ashlar_typed_part(portable SOURCES ${native} ${routines} kernels_cpu/blas.c kernels_cpu/elementwise.c
                  scratchpad/products/entry_points.c scratchpad/products/semirings.c)

# These checks make 21 copies of one kernel slow to compile, and the tests' own copies have them.
if(ASHLAR_SANITIZE)
    set_source_files_properties(scratchpad/products/semirings.c PROPERTIES
                                COMPILE_OPTIONS -fno-sanitize=undefined)
endif()

# With a sanitizer, the many copies of the small kernels' bodies take half an hour to compile.
if(ASHLAR_SANITIZE)
    set(small ${native})
    list(FILTER small INCLUDE REGEX "/(plain_|interleaved|substitution|block_reflectors|inverse)[^/]*$")
    set_source_files_properties(${small} PROPERTIES COMPILE_DEFINITIONS ASHLAR_UNSPECIALIZED)
endif()

# The native sets are the rows of INSTRUCTION_SETS for this architecture.
string(TOUPPER ${CMAKE_SYSTEM_PROCESSOR} architecture)
string(REPLACE AMD64 X86_64 architecture ${architecture})
string(REPLACE ARM64 AARCH64 architecture ${architecture})
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS kernels_cpu/kernel_sets.h)
file(READ kernels_cpu/kernel_sets.h table)
string(REGEX MATCHALL " ${architecture}\\([^\n]*\\)" rows "${table}")
foreach(row IN LISTS rows)
    string(REGEX REPLACE "^[^,]*, ([a-z0-9_]+),.*" "\\1" isa "${row}")
    string(REGEX MATCHALL "HAS\\([^)]*" options "${row}")
    list(TRANSFORM options REPLACE "HAS\\(" "-m")
    ashlar_typed_part(${isa} SOURCES ${native} OPTIONS ${options})
endforeach()
add_subdirectory(scratchpad/nests)

# Idle workers run this library's code, so dlclose must leave it mapped. Binding a symbol on first
# use would take some KiB of a caller's stack.
add_library(ashlar SHARED)
add_library(ashlar::ashlar ALIAS ashlar)
target_include_directories(ashlar PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(ashlar PRIVATE $<BUILD_INTERFACE:ashlar_objects>)
target_link_options(ashlar PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/ashlar.map
                                   LINKER:-z,nodelete LINKER:-z,now)
set_target_properties(ashlar PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 LINKER_LANGUAGE C
                                        LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/ashlar.map)

# A shared library beside libashlar, with a version script. The other arguments are its sources.
function(ashlar_side_library name exports)
    set(target ashlar_${name})
    set(exports ${CMAKE_CURRENT_SOURCE_DIR}/${exports})
    add_library(${target} SHARED ${ARGN})
    add_library(ashlar::${name} ALIAS ${target})
    target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:ashlar_headers> ${CMAKE_DL_LIBS})
    target_link_options(${target} PRIVATE LINKER:--version-script=${exports})
    set_target_properties(${target} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                          EXPORT_NAME ${name} LINK_DEPENDS ${exports} INSTALL_RPATH $ORIGIN)
endfunction()

# Compiles sources into it for each precision, with OPTIONS and the headers of the targets in USES.
function(ashlar_typed_objects target stem typed)
    cmake_parse_arguments(PARSE_ARGV 3 objects "" "" "OPTIONS;USES")
    foreach(precision RANGE 3)
        set(part ${stem}_${precision})
        add_library(${part} OBJECT ${typed})
        target_link_libraries(${part} PRIVATE ashlar_headers ${objects_USES})
        target_compile_definitions(${part} PRIVATE ASHLAR_PRECISION=${precision})
        target_compile_options(${part} PRIVATE ${objects_OPTIONS})
        target_sources(${target} PRIVATE $<TARGET_OBJECTS:${part}>)
    endforeach()
endfunction()

if(with_cuda)
    add_subdirectory(kernels_gpu)
endif()
add_subdirectory(compat)
add_subdirectory(fortran)
if(with_mpi)
    add_subdirectory(distributed/mpi)
endif()
