#include "harness/intent/draft_names.h"

#include <fmt/format.h>

#include "harness/base/hostlist.h"
#include "harness/base/screen.h"
#include "harness/base/text.h"

namespace ibconform::intent {
namespace {

constexpr std::string_view key_letters = "abcdefghijklmnopqrstuvwxyz0123456789_-";

// "gpu" for gpu001 to gpu064, and "b06" for b06-p1-c01 to b06-p2-c09.
std::string stem_of(const HostSet& hosts) {
  const std::string& first = hosts.front()->name;
  std::string stem(first.begin(), std::ranges::mismatch(first, hosts.back()->name).in1);
  const size_t separator = stem.find_last_of("-_");
  stem.resize(separator == stem.npos ? stem.find_last_not_of("0123456789") + 1 : separator);
  return stem;
}

}  // namespace

std::string DraftNames::add_group(const HostSet& hosts, const std::string& wish) {
  std::string stem = lower_case(wish.empty() ? stem_of(hosts) : wish);
  std::ranges::replace_if(
      stem, [](char letter) { return key_letters.find(letter) == key_letters.npos; }, '_');
  if (stem.empty() || std::isalpha(static_cast<unsigned char>(stem[0])) == 0) stem = "hosts" + stem;
  std::string name;
  do {
    const size_t use = ++uses_[stem];
    name = use == 1 ? stem : fmt::format("{}_{}", stem, use);
  } while (!index_.find(name).hosts.empty() || !taken_.insert(name).second);
  for (const RecordedHost* host : hosts) group_of_[host - index_.all().data()] = groups_.size();
  groups_.push_back({name, hosts.size()});
  return name;
}

// A name will do only if it needs no escape and leads back to the host.
std::string DraftNames::name_of(const RecordedHost& host) const {
  const bool will_do = !host.name.empty() &&
                       host.name.find_first_not_of(key_letters) == host.name.npos &&
                       index_.find(host.name).hosts == HostSet{&host};
  return will_do ? host.name : "";
}

Terms DraftNames::terms_for(const HostSet& hosts) const {
  const auto group_of = [&](const RecordedHost* host) {
    return group_of_[host - index_.all().data()];
  };
  std::map<size_t, size_t> counts;
  for (const RecordedHost* host : hosts) {
    if (group_of(host)) ++counts[*group_of(host)];
  }
  std::erase_if(counts,
                [&](const auto& count) { return count.second < groups_[count.first].size; });
  std::vector<std::string> names;
  Terms guids;
  for (const RecordedHost* host : hosts) {
    if (group_of(host) && counts.contains(*group_of(host))) continue;
    if (std::string name = name_of(*host); !name.empty()) {
      names.push_back(std::move(name));
    } else {
      guids.push_back({to_text(host->adapters.front().node->guid)});
    }
  }
  Terms terms;
  for (const auto& [group, count] : counts) terms.push_back({groups_[group].name});
  for (std::string& range : items_of(fold_hostlist(std::move(names))))
    terms.push_back({std::move(range)});
  terms.insert(terms.end(), guids.begin(), guids.end());
  return terms;
}

std::vector<std::string> each_in_quotes(const Terms& terms) {
  std::vector<std::string> values;
  for (const Term& term : terms) values.push_back('"' + term.text + '"');
  return values;
}

std::string toml_of(const Terms& terms) {
  const std::vector<std::string> values = each_in_quotes(terms);
  return values.size() == 1 ? values[0] : fmt::format("[{}]", fmt::join(values, ", "));
}

std::string toml_list(std::string_view key, const std::vector<std::string>& values) {
  std::string text = fmt::format("{} = [{}]\n", key, fmt::join(values, ", "));
  if (text.size() <= screen_width) return text;
  text = fmt::format("{} = [", key);
  size_t column = screen_width;
  for (const std::string& value : values) {
    if (column + value.size() + 2 > screen_width) {
      text += "\n ";
      column = 1;
    }
    text += ' ' + value + ',';
    column += value.size() + 2;
  }
  return text + "\n]\n";
}

std::string toml_line(std::string_view key, const Terms& terms) {
  if (terms.size() == 1) return fmt::format("{} = {}\n", key, toml_of(terms));
  return toml_list(key, each_in_quotes(terms));
}

}  // namespace ibconform::intent
