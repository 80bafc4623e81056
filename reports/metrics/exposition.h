// Prometheus's text format, as node_exporter's textfile collector reads it.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace ibconform {

class Exposition {
 public:
  using Labels = std::vector<std::pair<std::string, std::string>>;

  // Every sample gets these labels.
  explicit Exposition(Labels common) : common_(std::move(common)) {}

  // `name` goes after "ibconform_". One that ends in _total is a counter, and any other a gauge.
  void add(const std::string& name, const std::string& help, double value,
           const Labels& labels = {});
  std::string text() const;

 private:
  Labels common_;
  std::map<std::string, std::string> families_;  // The format wants the samples of each together.
};

}  // namespace ibconform
