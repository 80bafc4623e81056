# The linters run as tests, so that they fill the time that the lab's tests spend waiting.
foreach(linter format shell python types)
  add_test(NAME lint.${linter} COMMAND ${PROJECT_SOURCE_DIR}/tools/lint ${linter})
endforeach()

# clang-tidy takes each file by itself, which also shows that it includes what it uses.
set(plain_build ${PROJECT_BINARY_DIR}/lint)
add_test(NAME lint.tidy.configure
         COMMAND ${CMAKE_COMMAND} -S ${PROJECT_SOURCE_DIR} -B ${plain_build} -G Ninja
                 -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON -DCMAKE_UNITY_BUILD=OFF
                 -DCMAKE_CXX_FLAGS=-I${PROJECT_BINARY_DIR}/generated)
set_tests_properties(lint.tidy.configure PROPERTIES FIXTURES_SETUP plain_build)

file(GLOB_RECURSE linted RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
     ${PROJECT_SOURCE_DIR}/harness/*.cpp ${PROJECT_SOURCE_DIR}/reports/*.cpp
     ${PROJECT_SOURCE_DIR}/suites/*.cpp ${PROJECT_SOURCE_DIR}/tools/*.cpp
     ${PROJECT_SOURCE_DIR}/tests/*.cpp)
foreach(file ${linted})
  add_test(NAME lint.tidy.${file}
           COMMAND nice clang-tidy --quiet -p ${plain_build}
                   --extra-arg=-Wno-unknown-warning-option ${PROJECT_SOURCE_DIR}/${file})
  set_tests_properties(lint.tidy.${file} PROPERTIES FIXTURES_REQUIRED plain_build)
endforeach()
