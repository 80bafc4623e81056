// What a site means its fabric to be. docs/reference/intent.md describes the file.
#pragma once

#include "harness/base/files.h"
#include "harness/inventory/inventory.h"

namespace ibconform::intent {

// A group's name, a host's name, a range, a glob or a GUID.
struct Term {
  std::string text;
  size_t line = 0;
};

using Terms = std::vector<Term>;

// As they are written, in brief. Safe to print.
std::string to_text(const Terms& terms);

struct HostsRule {
  size_t line = 0;
  Terms of;
  std::optional<unsigned> adapters;
  std::optional<LinkMode> link;
};

struct ReachRule {
  size_t line = 0;
  Terms from;
  Terms to;  // Without it: each other.
  bool ipoib = false;
  std::optional<unsigned> pkey_index;
  std::optional<unsigned> sl;
};

struct ApartRule {
  size_t line = 0;
  std::vector<Terms> groups;
};

struct SmRule {
  size_t line = 0;
  Terms master;  // Any one of them.
  std::optional<Terms> standbys;
};

struct RoutingRule {
  size_t line = 0;
  double min_bandwidth = 0;
};

// Why a part of what is judged says nothing of the real fabric. Empty where it does.
struct BlindSpots {
  std::string hosts;  // There may be more than it shows.
  std::string keys;
  std::string lanes;
  std::string sms;
  std::string engine;
};

struct Intent {
  std::string path;
  std::map<std::string, Terms> groups;  // By the name in lower case. None contains itself.
  std::vector<HostsRule> hosts;
  std::vector<ReachRule> reach;
  std::vector<ApartRule> apart;
  std::optional<SmRule> sm;
  std::optional<RoutingRule> routing;
  BlindSpots of_the_twin;  // In a rehearsal: what the twin has made up.

  std::string place(size_t line) const;  // "site.toml:12". Safe to print.
  // Null unless the term names a group. In a group, the group's own name is a host's.
  const Terms* group_named(const Term& term, const Terms* within) const;
};

// Both throw a UsageError with the file and the line.
Intent parse_intent(const TextFile& file);
Intent read_intent(const std::string& path);

// The choice that is spelt most like the word; empty if none is near.
std::string nearest_of(std::string_view word, std::span<const std::string_view> choices);

// Cuts a list of hosts at the commas that are not in brackets.
std::vector<std::string> items_of(std::string_view list);

}  // namespace ibconform::intent
