# A project of its own, so that it takes in the library as a game would.
cmake_minimum_required(VERSION 3.21)
project(flinders_tests LANGUAGES C CXX)
add_subdirectory(.. flinders)

set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 17)
add_compile_options(-Wall -Wextra -Wpedantic -Werror)

foreach(source ../examples/smash.c scenario.c guards.c arithmetic.c effects.c destruction.c scene.c)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE flinders::static)
endforeach()

add_executable(rollback rollback.cpp)
target_link_libraries(rollback PRIVATE flinders::shared)
