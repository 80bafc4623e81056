#include "harness/configuration/qos_syntax.h"

#include <algorithm>
#include <cctype>

namespace ibconform {
namespace {

struct BlockKind {
  std::string_view name;
  std::string_view parent;
  std::string_view keywords;  // Blanks may stand before a colon, and around a comma.
};

constexpr BlockKind block_kinds[] = {
    {"port-groups"},
    {"port-group", "port-groups", "name: use: port-guid: port-name: pkey: partition: node-type:"},
    {"qos-levels"},
    {"qos-level", "qos-levels",
     "name: use: sl: mtu-limit: rate-limit: packet-life: path-bits: pkey:"},
    {"qos-match-rules"},
    {"qos-match-rule", "qos-match-rules",
     "use: qos-class: qos-level-name: source: destination: service-id: pkey:"},
    {"qos-ulps", "",
     "default: sdp: rds: iser: ipoib: sdp,port-num rds,port-num iser,port-num ipoib,pkey "
     "srp,target-port-guid any,service-id any,pkey any,target-port-guid any,source-port-guid "
     "any,source-target-port-guid"},
    {"qos-setup"},
};

struct Keyword {
  std::string spelling;
  bool in_any_case;  // Until its comma. Only the names of protocols are.
};

const std::vector<Keyword>& policy_keywords() {
  static const std::vector<Keyword> all = [] {
    std::vector<Keyword> keywords;
    for (const BlockKind& kind : block_kinds) {
      keywords.push_back({std::string(kind.name), false});
      keywords.push_back({"end-" + std::string(kind.name), false});
      for (const std::string_view word : parts_of(kind.keywords, " ")) {
        keywords.push_back({std::string(word), kind.name == "qos-ulps"});
      }
    }
    return keywords;
  }();
  return all;
}

// How much of the start of `text` is this keyword; zero if it is not there.
size_t length_of(const Keyword& keyword, std::string_view text) {
  size_t at = 0;
  bool any_case = keyword.in_any_case;
  for (const char wanted : keyword.spelling) {
    if (wanted == ':' || wanted == ',') at = text.find_first_not_of(" \t", at);
    if (at >= text.size()) return 0;
    const auto found = static_cast<unsigned char>(text[at++]);
    if ((any_case ? std::tolower(found) : found) != wanted) return 0;
    if (wanted != ',') continue;
    at = text.find_first_not_of(" \t", at);
    any_case = false;
  }
  return at;
}

// Takes the longest keyword that the text begins with off it; empty if there is none.
std::string take_keyword(std::string_view& text) {
  std::pair<size_t, std::string_view> longest;
  for (const Keyword& each : policy_keywords()) {
    longest = std::max(longest, {length_of(each, text), each.spelling});
  }
  text.remove_prefix(longest.first);
  return std::string(longest.first == 0 ? "" : longest.second);
}

bool takes_names(std::string_view keyword) {
  return keyword.ends_with("name:") || keyword == "partition:" || keyword == "source:" ||
         keyword == "destination:";
}

// The keywords of blocks are entries too. The first has no keyword.
std::vector<PolicyEntry> policy_entries_in(std::string_view text) {
  std::vector<PolicyEntry> entries{{1, "", {""}}};
  size_t line = 1;
  size_t line_of_names = 0;  // For the rest of it, OpenSM takes digits for letters.
  while (!text.empty()) {
    std::vector<std::string>& values = entries.back().values;
    size_t taken = 1;
    if (const std::string keyword = take_keyword(text); !keyword.empty()) {
      entries.push_back({line, keyword, {""}});
      if (takes_names(keyword)) line_of_names = line;
      taken = keyword == "use:" ? std::min(text.find('\n'), text.size()) : 0;
    } else if (text[0] == '#') {
      taken = text.find('\n');
      if (taken == text.npos) throw FileFlaw{line, "the comment does not end with a line feed"};
    } else if (text[0] == '"' && text.find('"', 1) != text.npos) {
      taken = text.find('"', 1) + 1;
      values.back() += text.substr(1, taken - 2);
    } else if (text[0] == ',') {
      values.emplace_back();
    } else if (text[0] != ' ' && text[0] != '\t' && text[0] != '\n') {
      const std::string& own = entries.back().keyword;
      if (line == line_of_names && own.find_first_of(":,") != own.npos && !takes_names(own) &&
          own != "node-type:") {
        throw FileFlaw{line, "a number cannot follow a name on one line"};
      }
      values.back() += text[0];
    }
    line += std::ranges::count(text.substr(0, taken), '\n');
    text.remove_prefix(taken);
  }
  return entries;
}

class BlockReader {
 public:
  void read(PolicyEntry entry) {
    const std::string inside(open_.empty() ? "" : open_.back()->name);
    if (inside == "qos-setup" && entry.keyword != "end-qos-setup") return;
    if (!open_.empty() &&
        std::ranges::count(parts_of(open_.back()->keywords, " "), entry.keyword)) {
      if (entry.keyword.ends_with(':')) entry.keyword.pop_back();
      blocks.back().entries.push_back(std::move(entry));
      is_empty_ = false;
      return;
    }
    const auto* kind = std::ranges::find(block_kinds, entry.keyword, &BlockKind::name);
    if (kind != std::end(block_kinds) && kind->parent == inside) {
      open(*kind, entry.line);
    } else if (entry.keyword == "end-" + inside) {
      close(entry.line);
    } else if (!entry.keyword.empty()) {
      throw FileFlaw{entry.line, "`" + entry.keyword + "` is out of place"};
    }
    if (entry.values != std::vector<std::string>{""} && entry.keyword != "qos-setup") {
      throw FileFlaw{entry.line, "what follows here is no keyword"};
    }
  }

  void finish(size_t line) const {
    if (!open_.empty()) throw FileFlaw{line, std::string(open_.back()->name) + " has no end"};
  }

  std::vector<PolicyBlock> blocks;

 private:
  void open(const BlockKind& kind, size_t line) {
    open_.push_back(&kind);
    is_empty_ = true;
    if (!kind.keywords.empty()) blocks.push_back({line, std::string(kind.name)});
  }

  void close(size_t line) {
    const std::string name(open_.back()->name);
    if (is_empty_ && (name == "port-groups" || name == "qos-ulps")) {
      throw FileFlaw{line, name + " is empty"};
    }
    open_.pop_back();
    is_empty_ = false;
  }

  std::vector<const BlockKind*> open_;
  bool is_empty_ = false;
};

}  // namespace

std::vector<PolicyBlock> policy_blocks_in(std::string_view content) {
  BlockReader reader;
  const std::vector<PolicyEntry> entries = policy_entries_in(content);
  for (const PolicyEntry& entry : entries) reader.read(entry);
  reader.finish(entries.back().line);
  return std::move(reader.blocks);
}

}  // namespace ibconform
