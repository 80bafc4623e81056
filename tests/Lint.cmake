# The linters run as tests, so that they fill the time that the lab's tests spend waiting.
foreach(linter format shell python types)
  add_test(NAME lint.${linter} COMMAND ${PROJECT_SOURCE_DIR}/tools/lint ${linter})
endforeach()

file(GLOB_RECURSE linted RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
     ${PROJECT_SOURCE_DIR}/harness/*.cpp ${PROJECT_SOURCE_DIR}/reports/*.cpp
     ${PROJECT_SOURCE_DIR}/suites/*.cpp ${PROJECT_SOURCE_DIR}/tools/*.cpp
     ${PROJECT_SOURCE_DIR}/tests/*.cpp)
foreach(file ${linted})
  add_test(NAME lint.tidy.${file}
           COMMAND nice clang-tidy --quiet -p ${PROJECT_BINARY_DIR}
                   --extra-arg=-Wno-unknown-warning-option ${PROJECT_SOURCE_DIR}/${file})
endforeach()
