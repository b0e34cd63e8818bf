file(GLOB llvm_folders /usr/lib/llvm-*)
list(SORT llvm_folders COMPARE NATURAL ORDER DESCENDING)
find_path(ASHLAR_CLANG_INCLUDE clang-c/Index.h HINTS ${llvm_folders} PATH_SUFFIXES include)
find_library(ASHLAR_CLANG_LIBRARY clang HINTS ${ASHLAR_CLANG_INCLUDE}/../lib)
pkg_check_modules(ISL QUIET IMPORTED_TARGET isl>=0.23)
if(NOT ASHLAR_CLANG_INCLUDE OR NOT ASHLAR_CLANG_LIBRARY OR NOT TARGET PkgConfig::ISL)
    message(STATUS "Ashlar: building without ashlar-translate, which needs libclang and isl")
    return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(ashlar-translate ${sources})
target_include_directories(ashlar-translate SYSTEM PRIVATE ${ASHLAR_CLANG_INCLUDE})
target_link_libraries(ashlar-translate PRIVATE
                      ashlar_tools_common ${ASHLAR_CLANG_LIBRARY} PkgConfig::ISL)
if(ASHLAR_INSTALL)
    ashlar_link_as_installed(ashlar-translate)
    install(TARGETS ashlar-translate)
endif()

# The program compiles what it has written, and so looks for the headers beside itself.
file(RELATIVE_PATH bin_to_include ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
target_compile_definitions(ashlar-translate PRIVATE BIN_TO_INCLUDE="${bin_to_include}")
if(NOT PROJECT_BINARY_DIR STREQUAL PROJECT_SOURCE_DIR)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include/ashlar ${PROJECT_BINARY_DIR}/include/ashlar
         SYMBOLIC)
endif()
