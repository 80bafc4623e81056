// The nodes, groups and partitions to which a site limits a known deviation.
#pragma once

#include <set>

#include "harness/results/results.h"

namespace ibconform {

class NamedObjects {
 public:
  // A node's name or its first word, a node or port GUID, an MGID, a P_Key, or a glob on those.
  void add(const std::string& name);

  const std::vector<std::string>& names() const { return names_; }
  bool empty() const { return names_.empty(); }
  // Whether the finding is about some such object, and all that it is about or affects are named.
  bool cover(const Finding& finding) const;

 private:
  bool has_one_of(const std::vector<std::string>& spellings) const;

  std::vector<std::string> names_;  // As they were given.
  std::set<std::string> exact_;     // In lower case, and in our spelling.
  std::vector<std::string> globs_;
};

}  // namespace ibconform
