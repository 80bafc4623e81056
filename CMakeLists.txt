cmake_minimum_required(VERSION 3.20)
project(ibconform VERSION 0.1.0 LANGUAGES CXX)

option(IBCONFORM_WERROR "Treat compiler warnings as errors" OFF)
option(IBCONFORM_TESTS "Build the tests" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Designated initialisers leave out the members that keep their defaults.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
# GCC 12 warns wrongly inside std::string when it optimises (GCC bug 105329).
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
if(IBCONFORM_WERROR)
  add_compile_options(-Werror)
endif()
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/generated)

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(Threads REQUIRED)
foreach(library ibumad ibmad ibnetdisc ibverbs rdmacm)
  find_library(${library}_LIBRARY ${library} REQUIRED)
endforeach()

include(cmake/Layers.cmake)

ibconform_layer(base harness/base fmt::fmt nlohmann_json::nlohmann_json)
ibconform_layer(wire harness/wire base)
ibconform_layer(transport harness/transport wire ${ibumad_LIBRARY})
ibconform_layer(sa harness/sa transport Threads::Threads)
ibconform_layer(inventory harness/inventory sa ${ibnetdisc_LIBRARY} ${ibmad_LIBRARY})
ibconform_layer(runner harness/runner inventory GTest::gtest)
ibconform_layer(reports reports runner pugixml::pugixml)

# Checks and commands register themselves, so they are linked whole.
file(GLOB_RECURSE suite_sources CONFIGURE_DEPENDS suites/*.cpp)
file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS tools/ibconform/*.cpp)
add_executable(ibconform ${suite_sources} ${command_sources})
target_link_libraries(ibconform PRIVATE reports CLI11::CLI11 ${rdmacm_LIBRARY} ${ibverbs_LIBRARY})
# Checks spend their time waiting for the SA, and optimising them doubles the build.
set_source_files_properties(${suite_sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-Og>)

if(IBCONFORM_TESTS)
  enable_testing()
endif()
file(GLOB parts CONFIGURE_DEPENDS cmake/parts/*.cmake)
foreach(part ${parts})
  include(${part})
endforeach()
if(IBCONFORM_TESTS)
  add_subdirectory(tests)
endif()
