// How a check is written. about.h and expect.h have the words for its body.
//
//   SUITE(NodeFilter, maskable_fields(NodeRecord::layout));
//
//   CHECK_P(NodeFilter, ZeroIsAValue, .id = "node.filter.zero",
//           .statement = "A masked zero matches only records that hold zero") {
//     const auto reply = sa().exchange(...param...);
//     expect_status(reply, Status::ok);
//   }
//
// A case passes only if it made at least one expectation and all held. The runner skips it if its
// level is not enabled or the run lacks what it `needs`, undoes its writes, and runs it again if
// the fabric changed under it, so a body keeps no state between calls. A check that `cites`
// compliance statements has them as its `basis`.
#pragma once

#include "harness/results/catalogue.h"
#include "harness/runner/about.h"
#include "harness/runner/expect.h"

namespace ibconform {

// Variants are named by an overload of variant_name(), or by the parameter's member `name`.
inline std::string variant_name(const Field* field) { return std::string(field->name); }
inline std::string variant_name(const Layout* layout) { return std::string(layout->name); }
template <class T>
auto variant_name(const T& param) -> decltype(std::string(param.name)) {
  return std::string(param.name);
}

// A parameter of a SUITE, under the name of its variant.
template <class T>
struct NamedValue {
  std::string name;
  T value;
};

}  // namespace ibconform

// The other arguments make a container of parameters that do not depend on the fabric.
#define SUITE(Suite, ...)                                                    \
  struct Suite {                                                             \
    static const auto& values() {                                            \
      static const auto all = __VA_ARGS__;                                   \
      return all;                                                            \
    }                                                                        \
    static std::vector<std::string> names() {                                \
      std::vector<std::string> all;                                          \
      for (const auto& value : values()) all.push_back(variant_name(value)); \
      return all;                                                            \
    }                                                                        \
  }

// The body sees its parameter as `param`. The other arguments initialise a Check.
#define CHECK_P(Suite, Name, ...)                                                        \
  void Suite##Name(decltype(Suite::values()[0]) param);                                  \
  const DeclaredCheck Suite##Name##Check{                                                \
      Check{__VA_ARGS__}, [](size_t variant) { Suite##Name(Suite::values()[variant]); }, \
      &Suite::names};                                                                    \
  void Suite##Name(decltype(Suite::values()[0]) param)

#define CHECK(Topic, Name, ...)                                                              \
  void Topic##Name();                                                                        \
  const DeclaredCheck Topic##Name##Check{Check{__VA_ARGS__}, [](size_t) { Topic##Name(); }}; \
  void Topic##Name()

#define RUNS_LAST(Topic, Name, prepare) \
  const RunsLast Topic##Name##Last(Topic##Name##Check, prepare)
