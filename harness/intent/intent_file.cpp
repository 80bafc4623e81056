// The reader of intent files, and the only source that sees toml++.
#include <fmt/format.h>

#include "harness/base/hostlist.h"
#include "harness/base/text.h"
#include "harness/intent/intent.h"
#include "harness/intent/toml_limits.h"

// Compiled in, so that a cluster node needs no library for it.
#define TOML_HEADER_ONLY 1
#define TOML_ENABLE_FORMATTERS 0
#define TOML_MAX_NESTED_VALUES 16
// Its assertions hold only of valid files; it goes on to refuse the others.
#define TOML_ASSERT(condition) static_assert(true)
#include <toml++/toml.h>

namespace ibconform::intent {
namespace {

constexpr size_t largest_file = 16 * mebibyte;
constexpr size_t most_names = 2 * most_hosts;
constexpr size_t deepest_group = 16;

using Keys = std::initializer_list<std::string_view>;

std::string in_quotes(std::string_view text) { return '"' + printable(text.substr(0, 60)) + '"'; }

class IntentReader {
 public:
  explicit IntentReader(const TextFile& file) : file_(file), intent_{.path = file.path} {}

  Intent read(const toml::table& top) && {
    read_version(top);
    require_known(top, {"version", "groups", "hosts", "reach", "apart", "sm", "routing"});
    if (const toml::table* groups = table(top, "groups")) read_groups(*groups);
    for (const toml::table* rule : tables(top, "hosts")) read_hosts(*rule);
    for (const toml::table* rule : tables(top, "reach")) read_reach(*rule);
    for (const toml::table* rule : tables(top, "apart")) read_apart(*rule);
    if (const toml::table* rule = table(top, "sm")) read_sm(*rule);
    if (const toml::table* rule = table(top, "routing")) read_routing(*rule);
    return std::move(intent_);
  }

 private:
  static size_t line_of(const toml::node& node) { return node.source().begin.line; }
  UsageError error(const toml::node& at, std::string_view problem) const {
    return file_.error_at(line_of(at), problem);
  }

  void require_known(const toml::table& table, Keys known) const {
    for (const auto& [key, value] : table) {
      if (std::ranges::count(known, key.str()) > 0) continue;
      const std::string nearest = nearest_of(key.str(), known);
      throw file_.error_at(
          key.source().begin.line,
          fmt::format("unknown key {}; {}", in_quotes(key.str()),
                      nearest.empty() ? fmt::format("here there are: {}", fmt::join(known, ", "))
                                      : "did you mean " + in_quotes(nearest) + '?'));
    }
  }

  const toml::node& required(const toml::table& table, std::string_view key) const {
    if (!table.contains(key)) throw error(table, fmt::format("this needs `{}`", key));
    return *table.get(key);
  }

  const toml::table* table(const toml::table& top, std::string_view key) const {
    const toml::node* node = top.get(key);
    if (node && !node->is_table())
      throw error(*node, fmt::format("write `[{}]`, in one pair of brackets", key));
    return node ? node->as_table() : nullptr;
  }

  std::vector<const toml::table*> tables(const toml::table& top, std::string_view key) const {
    const toml::node* node = top.get(key);
    if (!node) return {};
    if (!node->is_array_of_tables())
      throw error(*node, fmt::format("write `[[{}]]`, in two pairs of brackets", key));
    std::vector<const toml::table*> all;
    for (const toml::node& each : *node->as_array()) all.push_back(each.as_table());
    return all;
  }

  std::optional<unsigned> number(const toml::table& table, std::string_view key, unsigned least,
                                 unsigned most) const {
    const toml::node* node = table.get(key);
    if (!node) return std::nullopt;
    const int64_t value = node->value_exact<int64_t>().value_or(-1);
    if (value < least || value > most) {
      throw error(*node, fmt::format("`{}` must be a whole number from {} to {}, without quotes",
                                     key, least, most));
    }
    return value;
  }

  // Each distinct range is expanded once, so that bad notation is refused before any fabric is
  // read.
  void count_names(const toml::node& node, const std::string& term) {
    if (!counted_.insert(term).second) return;
    try {
      names_ += expand_hostlist(term).size();
    } catch (const UsageError& bad) {
      throw error(node, bad.what());
    }
    if (names_ > most_names)
      throw error(node, fmt::format("the ranges stand for more than {} names", most_names));
  }

  void add_terms(const toml::node& node, Terms& terms) {
    const auto* guid = node.as_integer();
    if (guid && guid->flags() == toml::value_flags::format_as_hexadecimal)
      return terms.push_back({ibconform::to_text(static_cast<Guid>(guid->get())), line_of(node)});
    if (!node.is_string())
      throw error(node, "expected a group, a host, a range, a glob or a GUID, in quotes");
    std::string text = node.as_string()->get();
    std::ranges::replace(text, '\n', ',');
    const std::vector<std::string> items = items_of(text);
    if (items.empty()) throw error(node, "an empty text names no host");
    for (const std::string& item : items) {
      count_names(node, item);
      terms.push_back({item, line_of(node)});
      if (++terms_ > most_names)
        throw error(node, fmt::format("more than the limit of {} names", most_names));
    }
  }

  Terms terms_or_none(const toml::node& node) {
    Terms terms;
    if (!node.is_array()) {
      add_terms(node, terms);
      return terms;
    }
    for (const toml::node& each : *node.as_array()) add_terms(each, terms);
    return terms;
  }

  Terms terms(const toml::node& node) {
    Terms all = terms_or_none(node);
    if (all.empty()) throw error(node, "an empty list names no host");
    return all;
  }

  void read_version(const toml::table& top) const {
    const toml::node* version = top.get("version");
    if (!version) throw file_.error_at(1, "an intent file begins with `version = 1`");
    if (version->value_exact<int64_t>() != 1)
      throw error(*version, "this ibconform reads only `version = 1`, without quotes");
  }

  void read_groups(const toml::table& groups) {
    for (const auto& [name, members] : groups) {
      if (!intent_.groups.emplace(lower_case(name.str()), terms(members)).second) {
        throw error(members, "another group's name differs from " + in_quotes(name.str()) +
                                 " only in letter case");
      }
    }
    for (const auto& [name, members] : intent_.groups) height_of(members, 1);
  }

  size_t height_of(const Terms& group, size_t depth) {
    if (const auto known = heights_.find(&group); known != heights_.end()) return known->second;
    size_t height = 1;
    for (const Term& term : group) {
      const Terms* inner = intent_.group_named(term, &group);
      if (!inner) continue;
      if (depth < deepest_group) height = std::max(height, 1 + height_of(*inner, depth + 1));
      if (depth == deepest_group || height > deepest_group) {
        throw file_.error_at(
            term.line, fmt::format("group {} contains itself, or groups nest more than {} deep",
                                   in_quotes(term.text), deepest_group));
      }
    }
    return heights_[&group] = height;
  }

  void read_hosts(const toml::table& table) {
    require_known(table, {"of", "adapters", "link"});
    HostsRule rule{line_of(table), terms(required(table, "of")),
                   number(table, "adapters", 1, most_hosts)};
    if (const toml::node* link = table.get("link")) {
      std::string text = link->value_or(std::string());
      std::erase(text, ' ');
      rule.link = parse_link_mode(text);
      if (!rule.link) throw error(*link, "`link` must be a width and a speed, such as \"4xNDR\"");
    }
    intent_.hosts.push_back(std::move(rule));
  }

  void read_reach(const toml::table& table) {
    require_known(table, {"from", "to", "ipoib", "pkey_index", "sl"});
    const toml::node* ipoib = table.get("ipoib");
    if (ipoib && !ipoib->is_boolean())
      throw error(*ipoib, "`ipoib` must be true or false, without quotes");
    intent_.reach.push_back({.line = line_of(table),
                             .from = terms(required(table, "from")),
                             .to = table.contains("to") ? terms(*table.get("to")) : Terms(),
                             .ipoib = ipoib && ipoib->as_boolean()->get(),
                             .pkey_index = number(table, "pkey_index", 0, UINT16_MAX),
                             .sl = number(table, "sl", 0, 15)});
  }

  void read_apart(const toml::table& table) {
    require_known(table, {"groups"});
    const toml::node& groups = required(table, "groups");
    if (!groups.is_array() || groups.as_array()->size() < 2)
      throw error(groups,
                  "`groups` must list two sets of hosts or more, as in [\"red\", \"blue\"]");
    ApartRule rule{line_of(table)};
    for (const toml::node& group : *groups.as_array()) rule.groups.push_back(terms(group));
    intent_.apart.push_back(std::move(rule));
  }

  void read_sm(const toml::table& table) {
    require_known(table, {"master", "standbys"});
    if (table.empty()) throw error(table, "this needs `master`, `standbys` or both");
    SmRule& rule = intent_.sm.emplace(SmRule{line_of(table)});
    if (table.contains("master")) rule.master = terms(*table.get("master"));
    if (table.contains("standbys")) rule.standbys = terms_or_none(*table.get("standbys"));
  }

  void read_routing(const toml::table& table) {
    require_known(table, {"min_bandwidth"});
    const toml::node& least = required(table, "min_bandwidth");
    const double share = least.is_number() ? least.value_or(0.0) : 0;
    if (!std::isnormal(share) || share < 0 || share > 1)
      throw error(least, "`min_bandwidth` must be a share above 0 and up to 1, such as 0.6");
    intent_.routing = {line_of(least), share};
  }

  const TextFile& file_;
  Intent intent_;
  std::set<std::string> counted_;
  size_t names_ = 0;
  size_t terms_ = 0;
  std::map<const Terms*, size_t> heights_;
};

}  // namespace

Intent parse_intent(const TextFile& file) {
  require_modest_toml(file);
  try {
    return IntentReader(file).read(toml::parse(file.content));
  } catch (const toml::parse_error& error) {
    throw file.error_at(std::max(1U, error.source().begin.line),
                        "not TOML: " + printable(error.description()));
  }
}

Intent read_intent(const std::string& path) {
  return parse_intent(read_text_file(path, largest_file));
}

}  // namespace ibconform::intent
