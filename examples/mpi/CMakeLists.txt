# Builds against an installed Ashlar.
cmake_minimum_required(VERSION 3.20)
project(Solve LANGUAGES C)
find_package(ashlar 0.1 REQUIRED COMPONENTS mpi)
add_executable(solve solve.c)
target_link_libraries(solve PRIVATE ashlar::mpi m)
