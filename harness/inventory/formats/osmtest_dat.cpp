#include "harness/inventory/formats/osmtest_dat.h"

#include <fmt/core.h>

#include <charconv>
#include <set>

#include "harness/base/known_files.h"
#include "harness/base/text.h"

namespace ibconform {
namespace {

using Form = DatKeyword::Form;

constexpr DatKeyword keyword(std::string_view name, const Field& field, Form form = Form::number) {
  return {name, field.offset, field.width, form};
}

// A keyword for the whole bytes that start with a field.
constexpr DatKeyword packed(std::string_view name, const Field& first, uint16_t width = 8) {
  return {name, static_cast<uint16_t>(first.offset / 8 * 8), width};
}

constexpr DatKeyword commented(DatKeyword plain) {
  plain.commented = true;
  return plain;
}

using Node = NodeRecord;
constexpr std::array node_keywords = {
    keyword("lid", Node::lid),
    keyword("base_version", Node::base_version),
    keyword("class_version", Node::class_version),
    keyword("node_type", Node::node_type),
    keyword("num_ports", Node::num_ports),
    keyword("sys_guid", Node::system_image_guid),
    keyword("node_guid", Node::node_guid),
    keyword("port_guid", Node::port_guid),
    keyword("partition_cap", Node::partition_cap),
    keyword("device_id", Node::device_id),
    keyword("revision", Node::revision),
    commented(keyword("port_num", Node::local_port_num)),
    commented(keyword("vendor_id", Node::vendor_id)),
};

using Port = PortInfoRecord;
constexpr std::array port_keywords = {
    keyword("lid", Port::lid),
    keyword("port_num", Port::port_num),
    keyword("m_key", Port::mkey),
    keyword("subnet_prefix", Port::gid_prefix),
    keyword("base_lid", Port::base_lid),
    keyword("master_sm_base_lid", Port::master_sm_lid),
    keyword("capability_mask", Port::capability_mask),
    keyword("diag_code", Port::diag_code),
    keyword("m_key_lease_period", Port::mkey_lease_period),
    keyword("local_port_num", Port::local_port_num),
    keyword("link_width_enabled", Port::link_width_enabled),
    keyword("link_width_supported", Port::link_width_supported),
    keyword("link_width_active", Port::link_width_active),
    keyword("link_speed_supported", Port::link_speed_supported),
    keyword("port_state", Port::port_state, Form::port_state),
    packed("state_info2", Port::port_physical_state),
    keyword("mpb", Port::mkey_protect_bits),
    keyword("lmc", Port::lmc),
    packed("link_speed", Port::link_speed_active),
    packed("mtu_smsl", Port::neighbor_mtu),
    packed("vl_cap", Port::vl_cap),
    keyword("vl_high_limit", Port::vl_high_limit),
    keyword("vl_arb_high_cap", Port::vl_arbitration_high_cap),
    keyword("vl_arb_low_cap", Port::vl_arbitration_low_cap),
    packed("mtu_cap", Port::mtu_cap),
    packed("vl_stall_life", Port::vl_stall_count),
    packed("vl_enforce", Port::operational_vls),
    keyword("m_key_violations", Port::mkey_violations),
    keyword("p_key_violations", Port::pkey_violations),
    keyword("q_key_violations", Port::qkey_violations),
    keyword("guid_cap", Port::guid_cap),
    keyword("subnet_timeout", Port::subnet_timeout),
    packed("resp_time_value", Port::resp_time_value),
    packed("error_threshold", Port::local_phy_errors),
};

using Path = PathRecord;
constexpr std::array path_keywords = {
    keyword("dgid", Path::dgid, Form::gid),
    keyword("sgid", Path::sgid, Form::gid),
    keyword("dlid", Path::dlid),
    keyword("slid", Path::slid),
    commented(packed("hop_flow_raw", Path::raw_traffic, 32)),
    commented(keyword("tclass", Path::tclass)),
    commented(packed("num_path", Path::reversible)),
    keyword("pkey", Path::pkey),
    commented(keyword("sl", Path::sl)),
    commented(keyword("qos_class", Path::qos_class)),
    commented(packed("mtu", Path::mtu)),
    commented(packed("rate", Path::rate)),
    commented(packed("pkt_life", Path::lifetime)),
    commented(keyword("preference", Path::preference)),
};

constexpr std::array link_keywords = {
    keyword("from_lid", LinkRecord::from_lid),
    keyword("from_port_num", LinkRecord::from_port),
    keyword("to_port_num", LinkRecord::to_port),
    keyword("to_lid", LinkRecord::to_lid),
};

// By the rules of C, as osmtest reads them: a leading 0 means octal.
std::optional<uint64_t> parse_c_number(std::string_view text) {
  if (text.size() < 2 || text[0] != '0' || text[1] == 'x' || text[1] == 'X')
    return parse_number(text);
  uint64_t value = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), value, 8);
  if (error != std::errc{} || stop != text.end()) return std::nullopt;
  return value;
}

// An SA hides the link of a limited member, but such a port has no path to itself either.
bool lacks_links(const OsmtestDat& dat) {
  std::set<Lid> linked;
  std::set<Guid> full_members;
  for (const auto& link : dat.links) linked.insert(link.record[LinkRecord::from_lid]);
  for (const auto& path : dat.paths) {
    const Guid source = path.record[Path::sgid].guid;
    if (path.has(Path::sgid) && source == path.record[Path::dgid].guid) full_members.insert(source);
  }
  return std::ranges::any_of(dat.nodes, [&](const DatBlock<Node>& block) {
    const Node& node = block.record;
    if (node[Node::node_type] == NodeType::switch_node) return linked.empty();
    return full_members.contains(node[Node::port_guid]) && !linked.contains(node[Node::lid]);
  });
}

class Parser {
 public:
  explicit Parser(const TextFile& file) : file_(file), rest_(file.content) {}

  OsmtestDat parse() {
    OsmtestDat dat;
    while (next_line()) {
      if (line_[0] == '#') {
        note_heading(lower_case(trim(line_.substr(1))));
        continue;
      }
      const std::string word = lower_case(take_word(line_));
      if (word == "define_node") {
        dat.nodes.push_back(block<Node>({&Node::lid}));
      } else if (word == "define_port") {
        dat.ports.push_back(block<Port>({&Port::lid}));
        Port::layout.blank_secrets(dat.ports.back().record.bytes);
      } else if (word == "define_path") {
        dat.paths.push_back(block<Path>({&Path::slid, &Path::dlid}));
      } else if (word == "define_link") {
        dat.links.push_back(block<LinkRecord>(LinkRecord::layout.fields));
      } else {
        throw error("expected DEFINE_NODE, DEFINE_PORT, DEFINE_PATH or DEFINE_LINK");
      }
    }
    if (dat.nodes.empty()) throw file_.error_at(1, "the file has no DEFINE_NODE block");
    if (has_first_heading_ && (!has_last_heading_ || lacks_links(dat))) {
      throw error("the file ends before its last DEFINE_LINK block: is it cut short?");
    }
    return dat;
  }

 private:
  // osmtest puts a heading above each kind of block. A file without them was made by hand.
  void note_heading(const std::string& comment) {
    has_first_heading_ |= comment == "node records";
    has_last_heading_ |= comment == "link records";
  }

  // TextFile::lines() would drop the comments, some of which hold values.
  bool next_line() {
    for (line_ = {}; line_.empty() && !rest_.empty(); ++number_) {
      const auto ends_line = [](char letter) { return letter == '\n' || letter == '\r'; };
      const size_t end = std::ranges::find_if(rest_, ends_line) - rest_.begin();
      line_ = trim(rest_.substr(0, end));
      rest_.remove_prefix(end);
      rest_.remove_prefix(std::min<size_t>(rest_.starts_with("\r\n") ? 2 : 1, rest_.size()));
    }
    return !line_.empty();
  }

  UsageError error(std::string_view problem) const { return file_.error_at(number_, problem); }

  template <class R>
  DatBlock<R> block(const std::vector<const Field*>& required) {
    DatBlock<R> found{.line = number_};
    while (next_line()) {
      const bool comment = line_[0] == '#';
      if (comment) line_ = trim(line_.substr(1));
      const std::string word = lower_case(take_word(line_));
      if (!comment && word.starts_with("define_")) break;
      if (comment || word != "end") {
        read_keyword(found, word, comment);
        continue;
      }
      for (const Field* field : required) {
        if (found.has(*field)) continue;
        throw file_.error_at(found.line, fmt::format("the block has no {}", field->name));
      }
      return found;
    }
    throw file_.error_at(found.line, "the block has no END");
  }

  template <class R>
  void read_keyword(DatBlock<R>& found, const std::string& word, bool comment) {
    if constexpr (std::is_same_v<R, Node>) {
      if (word == "node_desc") {
        found.record.set(Node::description, without_escapes(line_));
        found.given.set(Node::description, std::string(Node::description.value_size(), '\xff'));
        return;
      }
    }
    const std::span<const DatKeyword> keywords = dat_keywords(R::layout);
    const auto known = std::ranges::find(keywords, word, &DatKeyword::name);
    // People comment a keyword out to stop it from being compared.
    if (comment && (known == keywords.end() || !known->commented)) return;
    if (known == keywords.end()) {
      throw error(fmt::format("unknown keyword \"{}\"", printable(word.substr(0, 40))));
    }
    const uint16_t width = std::min<uint16_t>(known->width, 64);
    for (size_t offset = known->offset; offset < known->offset + known->width; offset += width) {
      const uint64_t value = known->form == Form::port_state ? port_state() : number(*known, width);
      write_bits(found.record.bytes, offset, width, value);
      write_bits(found.given.bytes, offset, width, UINT64_MAX);
    }
  }

  uint64_t number(const DatKeyword& of, uint16_t width) {
    const auto value = parse_c_number(take_word(line_));
    if (value && *value <= UINT64_MAX >> (64 - width)) return *value;
    throw error(fmt::format("{} needs {} of at most {} bits", of.name,
                            of.form == Form::gid ? "two numbers" : "a number", width));
  }

  uint64_t port_state() {
    constexpr std::array<std::string_view, 7> names = {"no",     "down",     "init",   "armed",
                                                       "active", "actdefer", "unknown"};
    const auto found = std::ranges::find(names, lower_case(take_word(line_)));
    if (found == names.end()) throw error("port_state must be DOWN, INIT, ARMED or ACTIVE");
    return found - names.begin();
  }

  const TextFile& file_;
  std::string_view rest_;
  std::string_view line_;
  size_t number_ = 0;
  bool has_first_heading_ = false;
  bool has_last_heading_ = false;
};

}  // namespace

std::span<const DatKeyword> dat_keywords(const Layout& layout) {
  if (&layout == &Node::layout) return node_keywords;
  if (&layout == &Port::layout) return port_keywords;
  if (&layout == &Path::layout) return path_keywords;
  return link_keywords;
}

std::string without_escapes(std::string_view name) {
  std::string bytes;
  while (!name.empty()) {
    const uint64_t byte =
        name.size() >= 4 && name.starts_with("\\x") ? parse_hex(name.substr(2, 2)).value_or(0) : 0;
    const bool escape = byte != 0 && (byte < ' ' || byte > '~');
    bytes += escape ? static_cast<char>(byte) : name[0];
    name.remove_prefix(escape ? 4 : 1);
  }
  return bytes;
}

OsmtestDat parse_osmtest_dat(const TextFile& file) {
  if (lower_case(file.content.substr(0, mebibyte)).find("define_") == std::string::npos)
    refuse_by_name(file, Wanted::osmtest_dat);
  return Parser(file).parse();
}

}  // namespace ibconform
