cmake_minimum_required(VERSION 3.20)

file(STRINGS include/ashlar/ashlar.h version_lines REGEX "^#define ASHLAR_VERSION_")
string(REGEX MATCHALL "[0-9]+" version_parts "${version_lines}")
list(JOIN version_parts "." version)
project(Ashlar VERSION ${version} LANGUAGES C
        DESCRIPTION "Dense Cholesky and QR on all of a machine's CPU cores and GPUs")

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)
option(ASHLAR_CUDA "Build the CUDA plug-in if the toolkit is found" ON)
option(ASHLAR_TOOLS "Build the ashlar command and the examples" ${top_level})
option(ASHLAR_TESTS "Build the tests if cmocka and LAPACKE are found" ${top_level})
option(ASHLAR_WERROR "Treat warnings as errors" OFF)
set(ASHLAR_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(GNUInstallDirs)
include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(src)
if(ASHLAR_TOOLS)
    add_subdirectory(tools)
    add_subdirectory(examples)
endif()
if(ASHLAR_TESTS AND TARGET PkgConfig::CMOCKA AND TARGET PkgConfig::LAPACKE)
    enable_testing()
    add_subdirectory(tests)
endif()
