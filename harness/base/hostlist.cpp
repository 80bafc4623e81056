#include "harness/base/hostlist.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "harness/base/errors.h"
#include "harness/base/text.h"

namespace ibconform {
namespace {

constexpr const char* digits = "0123456789";
constexpr size_t most_digits = 9;
constexpr size_t longest_name = 255;

UsageError bad_list(std::string_view text, std::string_view problem) {
  return UsageError(fmt::format("host list {}: {}", printable(text.substr(0, 60)), problem));
}

void require_room(size_t count, std::string_view text) {
  if (count > most_hosts) throw bad_list(text, fmt::format("more than {} hosts", most_hosts));
}

bool is_number(std::string_view text) {
  return !text.empty() && text.size() <= most_digits && text.find_first_not_of(digits) == text.npos;
}

// "01-03,7" gives 01, 02, 03 and 7.
std::vector<std::string> expand_ranges(std::string_view ranges, std::string_view name) {
  std::vector<std::string> numbers;
  for (size_t start = 0; start <= ranges.size();) {
    const size_t end = std::min(ranges.find(',', start), ranges.size());
    const std::string_view range = ranges.substr(start, end - start);
    const std::string_view first = trim(range.substr(0, range.find('-')));
    const std::string_view last = trim(range.substr(range.find('-') + 1));
    if (!is_number(first) || !is_number(last) || parse_number(first) > parse_number(last)) {
      throw bad_list(name, "expected numbers or rising ranges in the brackets, as in [1-4,7]");
    }
    for (uint64_t number = *parse_number(first); number <= parse_number(last); ++number) {
      numbers.push_back(fmt::format("{:0{}}", number, first.size()));
      require_room(numbers.size(), name);
    }
    start = end + 1;
  }
  return numbers;
}

std::vector<std::string> expand_name(std::string_view name) {
  std::vector<std::string> hosts{""};
  for (std::string_view rest = name; !rest.empty();) {
    std::vector<std::string> endings;
    size_t length = std::min(rest.find_first_of("[]"), rest.size());
    if (length > 0) {
      endings.emplace_back(rest.substr(0, length));
    } else {
      length = rest.find(']') + 1;
      if (length <= 1) throw bad_list(name, "its brackets do not pair");
      endings = expand_ranges(rest.substr(1, length - 2), name);
    }
    require_room(hosts.size() * endings.size(), name);
    if (hosts[0].size() + endings[0].size() > longest_name) throw bad_list(name, "name too long");
    std::vector<std::string> longer;
    for (const std::string& host : hosts) {
      for (const std::string& ending : endings) longer.push_back(host + ending);
    }
    hosts = std::move(longer);
    rest.remove_prefix(length);
  }
  return hosts;
}

// Numbers as they are written, which orders by length and then by value.
using Numbers = std::set<std::pair<size_t, std::string>>;

std::string fold_numbers(const Numbers& numbers) {
  std::vector<std::string> ranges;
  for (auto at = numbers.begin(); at != numbers.end();) {
    const auto first = at;
    auto last = at++;
    while (at != numbers.end() &&
           at->second == fmt::format("{:0{}}", *parse_number(last->second) + 1, first->first)) {
      last = at++;
    }
    ranges.push_back(first == last ? first->second : first->second + '-' + last->second);
  }
  return numbers.size() == 1 ? ranges[0] : fmt::format("[{}]", fmt::join(ranges, ","));
}

}  // namespace

std::string short_host_name(const std::string& host) {
  const bool is_address = host.find_first_not_of("0123456789.") == host.npos;
  return lower_case(is_address ? host : host.substr(0, host.find('.')));
}

bool in_natural_order(const std::string& a, const std::string& b) {
  return strverscmp(a.c_str(), b.c_str()) < 0;
}

std::vector<std::string> expand_hostlist(std::string_view list) {
  std::vector<std::string> hosts;
  size_t start = 0;
  bool bracketed = false;
  for (size_t at = 0; at <= list.size(); ++at) {
    if (at < list.size()) {
      if (list[at] == '[' || list[at] == ']') bracketed = list[at] == '[';
      if (bracketed || (list[at] != ',' && !trim(list.substr(at, 1)).empty())) continue;
    }
    if (at > start) {
      const std::vector<std::string> more = expand_name(list.substr(start, at - start));
      hosts.insert(hosts.end(), more.begin(), more.end());
      require_room(hosts.size(), list);
    }
    start = at + 1;
  }
  return hosts;
}

std::string fold_hostlist(std::vector<std::string> hosts) {
  std::map<std::pair<std::string, std::string>, Numbers> families;
  std::set<std::string> names;
  for (std::string& host : hosts) {
    // In "node3:mlx5_1/1" the number that counts is the host's.
    const size_t end = host.find_last_of(digits, host.find(':')) + 1;
    const size_t start = end == 0 ? 0 : host.find_last_not_of(digits, end - 1) + 1;
    const std::string number = host.substr(start, end - start);
    if (is_number(number) && !host.starts_with("0x")) {
      families[{host.substr(0, start), host.substr(end)}].emplace(number.size(), number);
    } else {
      names.insert(std::move(host));
    }
  }
  for (const auto& [ends, numbers] : families) {
    names.insert(ends.first + fold_numbers(numbers) + ends.second);
  }
  return fmt::to_string(fmt::join(names, ","));
}

std::string short_hostlist(const std::vector<std::string>& hosts) {
  constexpr size_t longest = 300;
  const std::string list = fold_hostlist(hosts);
  if (list.size() <= longest) return list;
  return printable(list.substr(0, list.rfind(',', longest))) + ",...";
}

std::string describe_hosts(const std::vector<std::string>& hosts) {
  if (hosts.size() == 1) return hosts[0];
  return fmt::format("{} hosts: {}", hosts.size(), short_hostlist(hosts));
}

}  // namespace ibconform
