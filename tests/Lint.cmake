# The linters run as tests, so that they fill the time that the lab's tests spend waiting.
foreach(linter format shell python types)
  add_test(NAME lint.${linter} COMMAND ${PROJECT_SOURCE_DIR}/tools/lint ${linter})
endforeach()

function(ibconform_tidy name file)
  add_test(NAME lint.tidy.${name}
           COMMAND nice clang-tidy --quiet --config-file=${PROJECT_SOURCE_DIR}/.clang-tidy ${file}
                   -- -std=c++20 -I${PROJECT_SOURCE_DIR} -I${PROJECT_BINARY_DIR}/generated
                   -DSOURCE_DIR="${PROJECT_SOURCE_DIR}")
endfunction()

# Most of clang-tidy's time goes on the same headers, so it takes the files in and below a folder
# such as harness/inventory as one.
file(GLOB_RECURSE sources RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
     ${PROJECT_SOURCE_DIR}/harness/*.cpp ${PROJECT_SOURCE_DIR}/reports/*.cpp
     ${PROJECT_SOURCE_DIR}/suites/*.cpp ${PROJECT_SOURCE_DIR}/tools/*.cpp
     ${PROJECT_SOURCE_DIR}/examples/*.cpp ${PROJECT_SOURCE_DIR}/tests/unit/*.cpp)
list(TRANSFORM sources REPLACE "^(reports|suites|[^/]+/[^/]+)/.+$" "\\1" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
foreach(folder ${folders})
  set(includes ${sources})
  list(FILTER includes INCLUDE REGEX "^${folder}/")
  list(TRANSFORM includes REPLACE ".+" "#include \"\\0\"\n")
  string(JOIN "" content ${includes})
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/lint/${folder}.cpp CONTENT "${content}")
  ibconform_tidy(${folder} ${PROJECT_BINARY_DIR}/lint/${folder}.cpp)
endforeach()

file(GLOB_RECURSE tests RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/*.cpp)
list(REMOVE_ITEM tests ${sources})
foreach(file ${tests})
  ibconform_tidy(${file} ${PROJECT_SOURCE_DIR}/${file})
endforeach()
