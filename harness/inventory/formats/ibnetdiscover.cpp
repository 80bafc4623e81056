#include "harness/inventory/formats/ibnetdiscover.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "harness/base/text.h"
#include "harness/inventory/formats/port_list.h"
#include "harness/inventory/formats/saved_scan.h"

namespace ibconform {
namespace {

using topology::Kind;
using topology::Node;
using topology::PortRef;

constexpr size_t npos = std::string_view::npos;

// Takes "[...]", or the like, off the front.
std::optional<std::string_view> take_enclosed(std::string_view& text, char open, char close) {
  const size_t end = text.find(close, 1);
  if (!text.starts_with(open) || end == npos) return std::nullopt;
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

std::optional<Kind> kind_named(std::string_view word) {
  const std::string name = lower_case(word);
  if (name == "switch") return Kind::switch_node;
  if (name == "ca" || name == "hca") return Kind::adapter;
  if (name == "rt") return Kind::router;
  return std::nullopt;
}

bool is_node_line(std::string_view text) {
  return kind_named(take_word(text)) && parse_number(take_word(text)) && text.starts_with('"');
}

// As in `Ca : 0x0002c90400000100 ports 1 devid 0x1017 vendid 0x2c9 "h1"`.
bool is_node_list_line(std::string_view text) {
  const std::string word = lower_case(take_word(text));
  return (kind_named(word) || word == "router") && text.starts_with(':') &&
         word_after(text, "ports");
}

// Whether a line is meant as part of a topology, even if it is damaged or of a kind that we refuse:
// ibsim's includes, and the marked lines of `ibnetdiscover --diff`.
bool is_data(std::string_view text) {
  if (text.starts_with("< ") || text.starts_with("> ")) text = trim(text.substr(2));
  if (const auto port = take_enclosed(text, '[', ']')) {
    return text.find('"') != npos || (parse_number(trim(*port)) && !text.starts_with('+'));
  }
  const std::string name = lower_case(trim(text.substr(0, text.find('='))));
  if (text.find('=') != npos && name.ends_with("id") && name.find(' ') == npos) return true;
  const std::string word = lower_case(take_word(text));
  return (kind_named(word) || word == "include") && text.find('"') != npos;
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

class Reader {
 public:
  explicit Reader(const TextFile& file) : file_(file) {}

  topology::Topology read() {
    for (const Line& line : data_lines(file_, is_data)) {
      if (line_ == 0) head_size_ = line.text.data() - file_.content.data();
      line_ = line.number;
      read_line(line.text);
    }
    if (result_.nodes.empty()) {
      throw UsageError(file_.path + ": has no Switch or Ca line, so it is not ibnetdiscover's");
    }
    for (const Cable& cable : cables_) connect(cable);
    find_origin();
    return std::move(result_);
  }

 private:
  struct End {
    uint8_t port;
    uint64_t guid;
  };
  struct Cable {
    size_t line;
    PortRef from;
    std::string to_id;
    End to;
    std::optional<topology::Link> link;
  };

  [[noreturn]] void fail(std::string_view problem) const { throw file_.error_at(line_, problem); }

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
    if (word == "<" || word == ">") fail("the output of `ibnetdiscover --diff` is no topology");
    const size_t equals = text.find('=');
    if (equals == npos) fail("expected a node, a port or a setting such as caguid=");
    read_setting(lower_case(trim(text.substr(0, equals))), text.substr(equals + 1));
  }

  void read_setting(const std::string& name, std::string_view text) {
    const std::string_view value = text.substr(0, text.find_first_of("(#"));
    text.remove_prefix(value.size());
    if (name == "vendid") next_.vendor_id = hex(value) & 0xffffff;
    if (name == "devid") next_.device_id = hex(value) & 0xffff;
    if (name == "sysimgguid") next_.system_guid = hex(value);
    if (name == "switchguid" || name == "caguid" || name == "rtguid") next_.guid = hex(value);
    if (const auto guid = take_enclosed(text, '(', ')')) next_port0_guid_ = hex(*guid);
  }

  void read_node(Kind kind, std::string_view text) {
    Node node = std::exchange(next_, {});
    node.kind = kind;
    node.ports.resize(number(take_word(text), max_topology_port, "port count") + 1);
    if (node.port_count() == 0) fail("a node needs at least one port");
    port_total_ += node.port_count();
    if (result_.nodes.size() == max_topology_nodes || port_total_ > max_topology_ports) {
      fail(fmt::format("more than {} nodes or {} ports", max_topology_nodes, max_topology_ports));
    }
    const auto id = take_enclosed(text, '"', '"');
    if (!id) fail("expected the node's id in quotes");
    if (node.guid == 0 && id->size() == 18 && (*id)[1] == '-') {
      node.guid = parse_hex(id->substr(2)).value_or(0);
    }
    if (!index_.emplace(lower_case(*id), result_.nodes.size()).second ||
        (node.guid != 0 && !guids_.insert(node.guid).second)) {
      fail(fmt::format("node {} is described twice", *id));
    }
    const Comment comment(text);
    node.description = comment.description.value_or(*id);
    const uint64_t port0_guid = std::exchange(next_port0_guid_, 0);
    if (node.is_switch()) {
      node.enhanced_port0 = word_after(comment.after, "enhanced").has_value();
      node.ports[0].guid = port0_guid != 0 ? port0_guid : node.guid;
      read_address(comment.after, node.ports[0]);
    }
    result_.nodes.push_back(std::move(node));
  }

  void read_address(std::string_view text, topology::Port& port) const {
    if (const auto lid = word_after(text, "lid")) {
      port.lid = unicast_or_none(number(*lid, UINT16_MAX, "LID"));
    }
    if (const auto lmc = word_after(text, "lmc")) port.lmc = number(*lmc, 7, "LMC");
  }

  End take_end(std::string_view& text) const {
    const auto port = take_enclosed(text, '[', ']');
    if (!port) fail("expected a port number in square brackets");
    take_enclosed(text, '[', ']');  // The number on a chassis's panel.
    const auto guid = take_enclosed(text, '(', ')');
    return {static_cast<uint8_t>(number(*port, max_topology_port, "port")), guid ? hex(*guid) : 0};
  }

  PortRef port_of(uint32_t node, End end) {
    const unsigned count = result_.nodes[node].port_count();
    if (end.port == 0 || end.port > count) {
      fail(fmt::format("there is no port {} on a node with {}", end.port, count_of(count, "port")));
    }
    const PortRef ref{node, end.port};
    if (end.guid != 0 && result_.is_end_port(ref)) result_.at(ref).guid = end.guid;
    return ref;
  }

  void read_cable(std::string_view text) {
    if (result_.nodes.empty()) fail("a port comes before any node");
    const PortRef from = port_of(result_.nodes.size() - 1, take_end(text));
    const auto id = take_enclosed(text, '"', '"');
    if (!id) fail("expected the id of the node at the other end, in quotes");
    Cable cable{line_, from, lower_case(*id), take_end(text)};
    const Comment comment(text);
    if (result_.is_end_port(from)) read_address(comment.before, result_.at(from));
    for (std::string_view rest = trim(comment.after); !rest.empty() && !cable.link;) {
      cable.link = topology::parse_link(take_word(rest));
    }
    cables_.push_back(std::move(cable));
  }

  void connect(const Cable& cable) {
    line_ = cable.line;
    const auto node = index_.find(cable.to_id);
    if (node == index_.end()) {
      fail(fmt::format("node {} is not described: is the file cut short?", cable.to_id));
    }
    const PortRef to = port_of(node->second, cable.to);
    if (to == cable.from) fail("a port is cabled to itself");
    if (result_.at(cable.from).peer.value_or(to) != to ||
        result_.at(to).peer.value_or(cable.from) != cable.from) {
      fail("another line puts a different cable in one of these two ports");
    }
    result_.connect(cable.from, to, cable.link ? cable.link : result_.at(to).link);
  }

  void find_origin() {
    const std::string head = lower_case(std::string_view(file_.content).substr(0, head_size_));
    const size_t start = head.find("initiated from");
    if (start == npos) return;
    const std::string line = head.substr(start, head.find_first_of("\r\n", start) - start);
    const uint64_t guid = parse_hex(word_after(line, "port").value_or("")).value_or(0);
    for (const PortRef ref : result_.ports()) {
      if (guid != 0 && result_.at(ref).guid == guid) result_.origin = ref;
    }
  }

  const TextFile& file_;
  size_t line_ = 0;
  size_t head_size_ = 0;  // Of what comes before the first node.
  topology::Topology result_;
  Node next_;  // Gathers the settings that come before a node's own line.
  uint64_t next_port0_guid_ = 0;
  size_t port_total_ = 0;
  std::unordered_map<std::string, uint32_t> index_;
  std::unordered_set<uint64_t> guids_;
  std::vector<Cable> cables_;
};

}  // namespace

ScanForm form_of_scan(const TextFile& file) {
  for (std::string_view rest = trim(file.content); !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    if (is_node_line(line)) return ScanForm::topology;
    if (is_port_list_line(line) && line.find('\'') != npos) return ScanForm::port_list;
    if (is_node_list_line(line)) return ScanForm::node_list;
    rest = trim(rest.substr(line.size()));
  }
  return ScanForm::none;
}

std::vector<std::string> doubts_about_scan(const TextFile& file) {
  std::vector<std::string> doubts;
  if (const std::vector<size_t> lines = split_off_messages(file).message_lines; !lines.empty()) {
    doubts.push_back(
        fmt::format("the scan may be incomplete: ibnetdiscover printed {}, starting on line {}",
                    count_of(lines.size(), "error"), lines.front()));
  }
  if (form_of_scan(file) == ScanForm::port_list) {
    doubts.emplace_back(
        "the scan is incomplete: `ibnetdiscover -p` gives no node GUIDs, device ids or LMC");
  }
  return doubts;
}

topology::Topology parse_ibnetdiscover(const TextFile& file) {
  const TextFile output = split_off_messages(file).output;
  const ScanForm form = form_of_scan(output);
  if (form == ScanForm::node_list) {
    throw UsageError(file.path +
                     ": a list from ibnetdiscover -l, -H, -S or -R has no ports and no cables; "
                     "save the output without that flag");
  }
  return form == ScanForm::port_list ? parse_port_list(output) : Reader(output).read();
}

}  // namespace ibconform
