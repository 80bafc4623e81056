// How a check is written.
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
// level is not enabled, undoes its writes, and runs it again if the fabric changed under it, so a
// body keeps no state between calls.
#pragma once

#include <gtest/gtest.h>

#include "harness/runner/expect.h"

namespace ibconform {

// Variants are named by an overload of variant_name(), or by the parameter's member `name`.
inline std::string variant_name(const Field* field) { return std::string(field->name); }
inline std::string variant_name(const Layout* layout) { return std::string(layout->name); }
template <class T>
auto variant_name(const T& param) -> decltype(std::string(param.name)) {
  return std::string(param.name);
}

struct CheckRegistration {
  CheckRegistration(Check declared, std::vector<std::string> (*variants)());
  Check check;
};

// Makes a check run after all others. `prepare`, if given, runs before all others, and its writes
// last until the end of the run. What it throws is thrown again from the check.
struct RunsLast {
  RunsLast(const CheckRegistration& registration, void (*prepare)());
};

void run_case(const Check& check, const std::string& variant, const std::function<void()>& body);

}  // namespace ibconform

// `values` is a container of parameters that do not depend on the fabric.
#define SUITE(Suite, ...)                                                    \
  struct Suite : ::testing::TestWithParam<size_t> {                          \
    static const auto& values() {                                            \
      static const auto all = __VA_ARGS__;                                   \
      return all;                                                            \
    }                                                                        \
    static std::vector<std::string> names() {                                \
      std::vector<std::string> all;                                          \
      for (const auto& value : values()) all.push_back(variant_name(value)); \
      return all;                                                            \
    }                                                                        \
  };                                                                         \
  INSTANTIATE_TEST_SUITE_P(Each, Suite, ::testing::Range<size_t>(0, Suite::values().size()))

// The body sees its parameter as `param`. The other arguments initialise a Check.
#define CHECK_P(Suite, Name, ...)                                                         \
  const CheckRegistration Suite##Name##Check{Check{__VA_ARGS__}, &Suite::names};          \
  void Suite##Name(decltype(Suite::values()[0]) param);                                   \
  TEST_P(Suite, Name) {                                                                   \
    const auto& param = values()[GetParam()];                                             \
    run_case(Suite##Name##Check.check, variant_name(param), [&] { Suite##Name(param); }); \
  }                                                                                       \
  void Suite##Name(decltype(Suite::values()[0]) param)

#define CHECK(Topic, Name, ...)                                              \
  const CheckRegistration Topic##Name##Check{Check{__VA_ARGS__}, nullptr};   \
  void Topic##Name();                                                        \
  TEST(Topic, Name) { run_case(Topic##Name##Check.check, {}, Topic##Name); } \
  void Topic##Name()

#define RUNS_LAST(Topic, Name, prepare) \
  const RunsLast Topic##Name##Last(Topic##Name##Check, prepare)
