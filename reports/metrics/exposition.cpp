#include "reports/metrics/exposition.h"

#include <fmt/format.h>

#include "harness/base/text.h"

namespace ibconform {
namespace {

// printable() leaves valid UTF-8 with no line end in it.
std::string label_value(const std::string& text) {
  return with_backslashes(printable(text), "\\\"");
}

}  // namespace

void Exposition::add(const std::string& name, const std::string& help, double value,
                     const Labels& labels) {
  std::string& family = families_[name];
  if (family.empty()) {
    family = fmt::format("# HELP ibconform_{0} {1}\n# TYPE ibconform_{0} {2}\n", name, help,
                         name.ends_with("_total") ? "counter" : "gauge");
  }
  std::vector<std::string> pairs;
  for (const Labels& some : {common_, labels}) {
    for (const auto& [label, text] : some) {
      pairs.push_back(fmt::format("{}=\"{}\"", label, label_value(text)));
    }
  }
  family += fmt::format("ibconform_{}{{{}}} {:.12g}\n", name, fmt::join(pairs, ","), value);
}

std::string Exposition::text() const {
  std::string all;
  for (const auto& [name, family] : families_) all += family;
  return all;
}

}  // namespace ibconform
