// When the links, places and partitions of some nodes changed, over a series of records.
#pragma once

#include "harness/inventory/lookup/node_names.h"

namespace ibconform {

class History {
 public:
  struct Step {
    std::string before;  // The origins of two records that follow each other.
    std::string after;
    std::vector<std::string> changes;  // Safe to print.
  };

  // Adds the next record, with those of the nodes that it has. Ports go by their hosts and devices,
  // so an adapter may be replaced.
  void add(const Inventory& record, const std::vector<Named>& nodes, const NameMap& names);

  const std::vector<Step>& steps() const { return steps_; }  // Those in which something changed.
  // What some of the records could not tell, such as "partitions".
  const std::set<std::string>& untold() const { return untold_; }

 private:
  struct Fact {
    std::string identity;  // What is compared.
    std::string text;
  };
  using Facts = std::map<std::string, Fact>;  // By what each is about.

  Facts facts_of(const Inventory& record, PortAddress address, const NameMap& names);
  void compare(const std::string& port, const Facts& now, std::vector<std::string>& changes);

  std::optional<std::string> last_origin_;
  std::map<std::string, Facts> ports_;  // The last that was known of those with a link.
  std::vector<Step> steps_;
  std::set<std::string> untold_;
};

}  // namespace ibconform
