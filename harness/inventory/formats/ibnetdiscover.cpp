#include "harness/inventory/formats/ibnetdiscover.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "harness/base/known_files.h"
#include "harness/base/text.h"
#include "harness/inventory/formats/port_list.h"
#include "harness/inventory/formats/saved_scan.h"

namespace ibconform {
namespace {

// Takes "[...]", or the like, off the front.
std::optional<std::string_view> take_enclosed(std::string_view& text, char open, char close) {
  const size_t end = text.find(close, 1);
  if (!text.starts_with(open) || end == std::string::npos) return std::nullopt;
  const std::string_view inside = text.substr(1, end - 1);
  text = trim(text.substr(end + 1));
  return inside;
}

std::optional<std::string_view> word_after(std::string_view text, std::string_view label) {
  for (text = trim(text); !text.empty();) {
    if (lower_case(take_word(text)) == label) return take_word(text);
  }
  return std::nullopt;
}

std::optional<NodeType> kind_named(std::string_view word) {
  const std::string name = lower_case(word);
  if (name == "switch") return NodeType::switch_node;
  if (name == "ca" || name == "hca") return NodeType::adapter;
  if (name == "rt") return NodeType::router;
  return std::nullopt;
}

bool is_node_line(std::string_view text) {
  return kind_named(take_word(text)) && parse_number(take_word(text)) && text.starts_with('"');
}

// Whether a line is meant as part of a topology, even if it is damaged or of a kind that we refuse:
// ibsim's includes, and the marked lines of `ibnetdiscover --diff`.
bool is_data(std::string_view text) {
  if (text.starts_with("< ") || text.starts_with("> ")) text = trim(text.substr(2));
  if (const auto port = take_enclosed(text, '[', ']')) {
    return text.find('"') != std::string::npos ||
           (parse_number(trim(*port)) && !text.starts_with('+'));
  }
  const std::string name = lower_case(trim(text.substr(0, text.find('='))));
  if (text.find('=') != std::string::npos && name.ends_with("id") &&
      name.find(' ') == std::string::npos)
    return true;
  const std::string word = lower_case(take_word(text));
  return (kind_named(word) || word == "include") && text.find('"') != std::string::npos;
}

// A description is printed raw and may hold quotes, so it runs from the first quote to the last.
struct Comment {
  std::string_view before;
  std::optional<std::string_view> description;
  std::string_view after;

  explicit Comment(std::string_view text) : before(text), after(text) {
    const size_t first = text.find('"');
    const size_t last = text.rfind('"');
    if (first == last) return;
    before = text.substr(0, first);
    description = text.substr(first + 1, last - first - 1);
    after = text.substr(last + 1);
  }
};

bool is_same_mode(std::optional<LinkMode> one, std::optional<LinkMode> other) {
  if (!one || !other) return !one && !other;
  return one->width == other->width && one->speed == other->speed && one->fdr10 == other->fdr10;
}

class Reader : ScanReader {
 public:
  explicit Reader(const TextFile& file) : ScanReader(file) {}

  Inventory read() && {
    std::string_view head;  // What comes before the first node.
    for (const Line& line : data_lines(is_data)) {
      if (line_ == 0) head = {file_.content.c_str(), line.text.data()};
      line_ = line.number;
      read_line(line.text);
    }
    if (result_.nodes.empty()) {
      throw UsageError(file_.path +
                       ": has no Switch or Ca line, so it is not ibnetdiscover's; "
                       "nor is it an inventory or an osmtest.dat");
    }
    for (RecordedNode& node : result_.nodes) {
      node.guid_is_made_up = node.guid == Guid{};
      if (node.guid_is_made_up) node.guid = guids_.take();
    }
    for (const Cable& cable : cables_) lay(cable);
    require_both_ends();
    find_origin(lower_case(head));
    result_.sort();
    return std::move(result_);
  }

 private:
  struct End {
    uint8_t port;
    Guid guid;
  };
  struct Cable {
    size_t line;
    size_t from_node;
    uint8_t from_port;
    std::string to_id;
    End to;
    std::optional<LinkMode> link;
    bool is_printed = false;  // By ibnetdiscover. A file written for ibsim may list a cable once.
  };

  uint64_t number(std::string_view text, uint64_t most, std::string_view what) const {
    const auto value = parse_number(trim(text));
    if (!value || *value > most) fail(fmt::format("the {} must be a number up to {}", what, most));
    return *value;
  }

  uint64_t hex(std::string_view text) const {
    const auto value = parse_hex(trim(text));
    if (!value) fail(fmt::format("'{}' is not a hexadecimal number", text.substr(0, 40)));
    return *value;
  }

  void read_line(std::string_view text) {
    if (text.starts_with('[')) return read_cable(text);
    std::string_view rest = text;
    const std::string word = lower_case(take_word(rest));
    if (const auto kind = kind_named(word)) return read_node(*kind, rest);
    // These head the groups of `ibnetdiscover -g`.
    if (word == "chassis" || word == "non-chassis" || word == "hostname:") return;
    if (word == "<" || word == ">")
      fail("the output of `ibnetdiscover --diff` is no topology\n" + how_to_make(Wanted::record));
    const size_t equals = text.find('=');
    if (equals == std::string::npos) fail("expected a node, a port or a setting such as caguid=");
    read_setting(lower_case(trim(text.substr(0, equals))), text.substr(equals + 1));
  }

  void read_setting(const std::string& name, std::string_view text) {
    const std::string_view value = text.substr(0, text.find_first_of("(#"));
    text.remove_prefix(value.size());
    const auto set_id = [&](const Field& field) {
      if (hex(value) != 0) next_.settings.set(field, hex(value));
    };
    if (name == "vendid") set_id(NodeRecord::vendor_id);
    if (name == "devid") set_id(NodeRecord::device_id);
    if (name == "sysimgguid") next_.system_guid = Guid{hex(value)};
    if (name == "switchguid" || name == "caguid" || name == "rtguid") next_.guid = Guid{hex(value)};
    if (const auto guid = take_enclosed(text, '(', ')')) next_port0_guid_ = port_guid(*guid);
  }

  Guid port_guid(std::string_view text) { return *guids_.taken.insert(Guid{hex(text)}).first; }

  void read_node(NodeType type, std::string_view text) {
    RecordedNode& node = result_.nodes.emplace_back(std::exchange(next_, {}));
    node.type = type;
    raise_port_count(node, number(take_word(text), max_port_number, "port count"));
    if (node.port_count == 0) fail("a node needs at least one port");
    const auto id = take_enclosed(text, '"', '"');
    if (!id) fail("expected the node's id in quotes");
    if (node.guid == Guid{} && id->size() == 18 && (*id)[1] == '-') {
      node.guid = Guid{parse_hex(id->substr(2)).value_or(0)};
    }
    if (!index_.emplace(lower_case(*id), result_.nodes.size() - 1).second ||
        (node.guid != Guid{} && !node_guids_.insert(node.guid).second)) {
      fail(fmt::format("node {} is described twice", *id));
    }
    guids_.taken.insert(node.guid);
    const Comment comment(text);
    node.description = comment.description.value_or(*id);
    const Guid port0_guid = std::exchange(next_port0_guid_, {});
    if (!node.is_switch()) return;
    if (word_after(comment.after, "enhanced")) {
      node.switch_settings.set(SwitchInfoRecord::enhanced_port0, 1);
    }
    node.add_port(0).guid = port0_guid != Guid{} ? port0_guid : node.guid;
    read_address(comment.after, node.ports[0]);
  }

  void read_address(std::string_view text, RecordedPort& port) const {
    if (const auto lid = word_after(text, "lid")) {
      port.lid = unicast_or_none(number(*lid, UINT16_MAX, "LID"));
    }
    if (const auto lmc = word_after(text, "lmc")) port.lmc = number(*lmc, 7, "LMC");
  }

  End take_end(std::string_view& text) {
    const auto port = take_enclosed(text, '[', ']');
    if (!port) fail("expected a port number in square brackets");
    take_enclosed(text, '[', ']');  // The number on a chassis's panel.
    const auto guid = take_enclosed(text, '(', ')');
    return {static_cast<uint8_t>(number(*port, max_port_number, "port")),
            guid ? port_guid(*guid) : Guid{}};
  }

  RecordedPort& port_of(RecordedNode& node, End end) const {
    if (end.port == 0 || end.port > node.port_count) {
      fail(fmt::format("there is no port {} on a node with {}", end.port,
                       count_of(node.port_count, "port")));
    }
    RecordedPort& port = node.add_port(end.port);
    if (end.guid != Guid{} && !node.is_switch()) port.guid = end.guid;
    return port;
  }

  void read_cable(std::string_view text) {
    if (result_.nodes.empty()) fail("a port comes before any node");
    RecordedPort& from = port_of(result_.nodes.back(), take_end(text));
    const auto id = take_enclosed(text, '"', '"');
    if (!id) fail("expected the id of the node at the other end, in quotes");
    Cable cable{line_, result_.nodes.size() - 1, from.number, lower_case(*id), take_end(text)};
    const Comment comment(text);
    if (!result_.nodes.back().is_switch()) read_address(comment.before, from);
    for (std::string_view rest = trim(comment.after); !rest.empty() && !cable.link;) {
      cable.link = parse_link_mode(take_word(rest));
    }
    cable.is_printed = comment.description && word_after(comment.after, "lid");
    cables_.push_back(std::move(cable));
  }

  void lay(const Cable& cable) {
    line_ = cable.line;
    const auto node = index_.find(cable.to_id);
    if (node == index_.end()) {
      fail(fmt::format("node {} is not described: is the file cut short?", cable.to_id));
    }
    RecordedNode& to = result_.nodes[node->second];
    connect(result_.nodes[cable.from_node], cable.from_port, to, port_of(to, cable.to).number,
            cable.link);
  }

  void require_both_ends() {
    std::map<std::pair<size_t, uint8_t>, const Cable*> listed;
    for (const Cable& cable : cables_) listed[{cable.from_node, cable.from_port}] = &cable;
    for (const Cable& cable : cables_) {
      if (!cable.is_printed) continue;
      line_ = cable.line;
      const auto back = listed.find({index_.at(cable.to_id), cable.to.port});
      if (back == listed.end()) fail_for_one_end();
      const Cable& answer = *back->second;
      if (&answer != &cables_.back() || file_.content.ends_with('\n')) continue;
      // The width and the speed come last on a line.
      line_ = answer.line;
      if (!answer.is_printed || !is_same_mode(answer.link, cable.link)) {
        fail("the line is unfinished: is the file cut short?");
      }
    }
  }

  void find_origin(const std::string& head) {
    const size_t start = head.find("initiated from");
    if (start == std::string::npos) return;
    const std::string line = head.substr(start, head.find_first_of("\r\n", start) - start);
    const uint64_t guid = parse_hex(word_after(line, "port").value_or("")).value_or(0);
    if (guid == 0) return;
    result_.scanned_from = result_.address_of(Guid{guid});
    // The switches come first, and the first few may be cabled only to each other.
    if (!result_.scanned_from && std::ranges::all_of(result_.nodes, &RecordedNode::is_switch)) {
      fail("the port that the scan began at is not described: is the file cut short?");
    }
  }

  RecordedNode next_;  // Gathers the settings that come before a node's own line.
  Guid next_port0_guid_{};
  std::unordered_map<std::string, size_t> index_;
  std::unordered_set<Guid> node_guids_;
  GuidPool guids_;
  std::vector<Cable> cables_;
};

}  // namespace

ScanForm form_of_scan(const TextFile& file) {
  for (std::string_view rest = file.content; !rest.empty();) {
    const std::string_view line = trim(take_line(rest));
    if (is_node_line(line)) return ScanForm::topology;
    if (is_port_list_line(line) && line.find('\'') != std::string::npos) return ScanForm::port_list;
  }
  return ScanForm::none;
}

Inventory parse_ibnetdiscover(const TextFile& file) { return Reader(file).read(); }

}  // namespace ibconform
