# Most of a compile goes on the same headers, and on optimising code that runs once. So each target
# has a style: a level of optimisation, and the headers that are precompiled for that level.
function(ibconform_style style optimisation)
  file(CONFIGURE OUTPUT generated/${style}.cpp CONTENT "")
  add_library(${style}_style OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/generated/${style}.cpp)
  target_link_libraries(${style}_style PRIVATE fmt::fmt Threads::Threads)
  target_compile_options(${style}_style PRIVATE $<$<CONFIG:Release>:${optimisation}>)
  target_precompile_headers(${style}_style PRIVATE
    <algorithm> <chrono> <functional> <map> <memory> <set> <unordered_map> <variant> <fmt/format.h>
    ${PROJECT_SOURCE_DIR}/harness/wire/records.h ${ARGN})
endfunction()

function(ibconform_compile_as style target)
  get_target_property(options ${style}_style COMPILE_OPTIONS)
  target_compile_options(${target} PRIVATE ${options})
  target_precompile_headers(${target} REUSE_FROM ${style}_style)
endfunction()

# A library of every source in and below one folder, but for those that match EXCEPT. One whose
# parts register themselves is linked WHOLE.
function(ibconform_layer name style folder)
  cmake_parse_arguments(layer WHOLE EXCEPT "" ${ARGN})
  cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(layer_EXCEPT)
    list(FILTER sources EXCLUDE REGEX ${layer_EXCEPT})
  endif()
  if(layer_WHOLE)
    add_library(${name} OBJECT ${sources})
  else()
    add_library(${name} STATIC ${sources})
  endif()
  target_link_libraries(${name} PUBLIC ${layer_UNPARSED_ARGUMENTS})
  ibconform_compile_as(${style} ${name})
endfunction()

# The program, with the checks in `site_checks` if that names a folder.
function(ibconform_program name site_checks)
  add_executable(${name} ${PROJECT_SOURCE_DIR}/tools/ibconform/main.cpp)
  target_link_libraries(${name} PRIVATE suites commands)
  if(site_checks)
    set(CMAKE_UNITY_BUILD OFF)  # A site's files may share local names.
    ibconform_layer(${name}-checks checks ${site_checks} WHOLE runner diagnosis)
    target_link_libraries(${name} PRIVATE ${name}-checks)
  endif()
endfunction()

# Builds files into the program. `#include "<name>.inc"` gives a list of {file name, content} pairs.
function(ibconform_embed name)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  set(pairs "")
  foreach(file ${files})
    file(READ ${file} content)
    get_filename_component(file_name ${file} NAME)
    string(APPEND pairs "{\"${file_name}\", R\"embedded(${content})embedded\"},\n")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(output ${PROJECT_BINARY_DIR}/generated/${name}.inc)
  file(WRITE ${output}.new "${pairs}")
  configure_file(${output}.new ${output} COPYONLY)
endfunction()
