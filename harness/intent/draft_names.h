// How a draft writes sets of hosts: by groups where it can, and else by ranges.
#pragma once

#include "harness/intent/inquiry.h"

namespace ibconform::intent {

class DraftNames {
 public:
  explicit DraftNames(const HostIndex& index) : index_(index), group_of_(index.all().size()) {}

  // No host may be in two groups. Returns the name, which is `wish` or else comes from the hosts'.
  std::string add_group(const HostSet& hosts, const std::string& wish);
  Terms terms_for(const HostSet& hosts) const;

 private:
  struct Group {
    std::string name;
    size_t size;
  };

  std::string name_of(const RecordedHost& host) const;

  const HostIndex& index_;
  std::vector<Group> groups_;
  std::vector<std::optional<size_t>> group_of_;  // By host.
  std::map<std::string, size_t> uses_;           // Of each wish.
  std::set<std::string> taken_;
};

// None of the terms may need an escape.
std::vector<std::string> each_in_quotes(const Terms& terms);
// `"a"` or `["a", "b"]`.
std::string toml_of(const Terms& terms);
// "key = [a, b]", on as many lines as it takes.
std::string toml_list(std::string_view key, const std::vector<std::string>& values);
std::string toml_line(std::string_view key, const Terms& terms);

}  // namespace ibconform::intent
