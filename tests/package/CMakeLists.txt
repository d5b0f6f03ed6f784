# A project of a user's, which links the installed library. scripts/check-packages builds and runs it.
cmake_minimum_required(VERSION 3.25)
project(FindSilicon LANGUAGES CXX)

find_package(Druse 0.1 REQUIRED)
add_executable(find_silicon find_silicon.cpp)
target_link_libraries(find_silicon PRIVATE Druse::druse)
