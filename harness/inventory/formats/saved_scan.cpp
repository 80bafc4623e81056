#include "harness/inventory/formats/saved_scan.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "harness/base/text.h"

namespace ibconform {
namespace {

constexpr size_t max_scanned_nodes = 100'000;
constexpr size_t max_scanned_ports = 4'000'000;

// libibnetdisc starts a message with its source file, as in "src/query_smp.c:197; ". The folder
// depends on the build, and may be stuck to the end of our data.
size_t start_of_source_path(std::string_view line) {
  for (const std::string_view name : {"query_smp.c:", "ibnetdisc.c:", "chassis.c:"}) {
    const size_t found = line.find(name);
    if (found == std::string::npos || line.find("; ", found) == std::string::npos) continue;
    const size_t word = line.find_last_of(" \t\"'#[]()=", found) + 1;
    size_t start = found;
    for (const std::string_view folder : {"src/", "libibnetdisc/", ".", "/"}) {
      start = std::min(start, line.find(folder, word));
    }
    return start;
  }
  return std::string::npos;
}

// Standard output is written in blocks, so a message can start in the middle of one of its lines.
size_t start_of_message(std::string_view line) {
  size_t start = start_of_source_path(line);
  for (const std::string_view mark : {"ibwarn: [", "ibpanic: [", "ibnetdiscover: iberror: "}) {
    start = std::min(start, line.find(mark));
  }
  if (start == std::string::npos) return std::string::npos;
  // A node may be named like a message, but then a closing quote follows.
  const std::string_view rest = trim(line.substr(start));
  const bool is_name =
      rest.find('"') != std::string::npos || rest.ends_with('\'') || rest.ends_with("' )");
  return is_name && !trim(line.substr(0, start)).empty() ? std::string::npos : start;
}

}  // namespace

ScanReader::ScanReader(const TextFile& saved) : file_{.path = saved.path} {
  std::string& output = file_.content;
  output.reserve(saved.content.size());
  std::vector<size_t> messages;
  size_t breaks_owed = 0;
  std::string_view rest = saved.content;
  for (size_t number = 1; !rest.empty(); ++number) {
    const std::string_view line = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
    rest.remove_prefix(line.size());
    const size_t message = start_of_message(line);
    if (message == std::string::npos) {
      output.append(line).append(std::exchange(breaks_owed, 0), '\n');
      continue;
    }
    messages.push_back(number);
    output += line.substr(0, message);
    if (output.empty() || output.back() == '\n') {
      output += '\n';
    } else {
      ++breaks_owed;
    }
  }
  if (messages.empty()) return;
  result_.doubts.push_back(
      fmt::format("the scan may be incomplete: ibnetdiscover printed {}, starting on line {}",
                  count_of(messages.size(), "error"), messages.front()));
}

std::vector<Line> ScanReader::data_lines(bool (*is_data)(std::string_view)) const {
  std::vector<Line> lines = file_.lines();
  while (!lines.empty() && !is_data(lines.back().text)) lines.pop_back();
  lines.erase(lines.begin(), std::ranges::find_if(lines, is_data, &Line::text));
  return lines;
}

void ScanReader::fail_for_one_end() const {
  fail("no line gives this cable from its other end: is the file cut short?");
}

void ScanReader::raise_port_count(RecordedNode& node, uint8_t count) {
  if (count > node.port_count) port_total_ += count - std::exchange(node.port_count, count);
  if (result_.nodes.size() > max_scanned_nodes || port_total_ > max_scanned_ports) {
    fail(fmt::format("more than {} nodes or {} ports", max_scanned_nodes, max_scanned_ports));
  }
}

void ScanReader::connect(RecordedNode& one, uint8_t port, RecordedNode& other, uint8_t other_port,
                         std::optional<LinkMode> link) const {
  if (&one == &other && port == other_port) fail("a port is cabled to itself");
  const auto plug = [&](RecordedPort& end, PortAddress peer) {
    if (end.peer.value_or(peer) != peer) {
      fail("another line puts a different cable in one of these two ports");
    }
    end.peer = peer;
    if (link) end.set_link(*link);
  };
  plug(one.add_port(port), {other.guid, other_port});
  plug(other.add_port(other_port), {one.guid, port});
}

}  // namespace ibconform
