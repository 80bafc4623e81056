# Stands in for find_package when the compiler is not the distribution's own: a cross compiler, or
# one for an older glibc. It makes the same targets from the distribution's headers and sources,
# without letting that compiler see the rest of /usr/include.
set(header_view ${CMAKE_BINARY_DIR}/host-headers)
file(MAKE_DIRECTORY ${header_view})
foreach(name CLI csv.h fmt nlohmann pugixml.hpp pugiconfig.hpp toml++ zconf.h zlib.h)
  file(CREATE_LINK /usr/include/${name} ${header_view}/${name} SYMBOLIC)
endforeach()
set(TOML_INCLUDE_DIR ${header_view})

foreach(target CLI11::CLI11 nlohmann_json::nlohmann_json)
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE ${header_view})
endforeach()

add_library(fmt STATIC ${CMAKE_CURRENT_LIST_DIR}/fmt_library.cpp)
target_include_directories(fmt SYSTEM PUBLIC ${header_view})
add_library(fmt::fmt ALIAS fmt)

# The distribution ships no source for these three. Their archives call nothing new in glibc.
set(CSV_LIBRARY /usr/lib/${CMAKE_SYSTEM_PROCESSOR}-linux-gnu/libcsv.a)
add_library(pugixml::pugixml STATIC IMPORTED)
set_target_properties(pugixml::pugixml PROPERTIES
  IMPORTED_LOCATION /usr/lib/${CMAKE_SYSTEM_PROCESSOR}-linux-gnu/libpugixml.a
  INTERFACE_INCLUDE_DIRECTORIES ${header_view})
add_library(ZLIB::ZLIB STATIC IMPORTED)
set_target_properties(ZLIB::ZLIB PROPERTIES
  IMPORTED_LOCATION /usr/lib/${CMAKE_SYSTEM_PROCESSOR}-linux-gnu/libz.a
  INTERFACE_INCLUDE_DIRECTORIES ${header_view})

set(googletest /usr/src/googletest/googletest)
add_library(gtest STATIC ${googletest}/src/gtest-all.cc)
target_include_directories(gtest SYSTEM PUBLIC ${googletest}/include PRIVATE ${googletest})
add_library(gtest_main STATIC EXCLUDE_FROM_ALL ${googletest}/src/gtest_main.cc)
target_link_libraries(gtest_main PUBLIC gtest)
set(googlemock /usr/src/googletest/googlemock)
add_library(gmock STATIC EXCLUDE_FROM_ALL ${googlemock}/src/gmock-all.cc)
target_include_directories(gmock SYSTEM PUBLIC ${googlemock}/include PRIVATE ${googlemock})
target_link_libraries(gmock PUBLIC gtest)
add_library(GTest::gmock ALIAS gmock)
add_library(GTest::gtest ALIAS gtest)
add_library(GTest::gtest_main ALIAS gtest_main)
