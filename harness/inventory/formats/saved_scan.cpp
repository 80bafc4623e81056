#include "harness/inventory/formats/saved_scan.h"

#include <algorithm>
#include <utility>

#include "harness/base/text.h"

namespace ibconform {
namespace {

constexpr size_t npos = std::string_view::npos;

// libibnetdisc starts a message with its source file, as in "src/query_smp.c:197; ". The folder
// depends on the build, and may be stuck to the end of our data.
size_t start_of_source_path(std::string_view line) {
  for (const std::string_view name : {"query_smp.c:", "ibnetdisc.c:", "chassis.c:"}) {
    const size_t found = line.find(name);
    if (found == npos || line.find("; ", found) == npos) continue;
    const size_t word = line.find_last_of(" \t\"'#[]()=", found) + 1;
    size_t start = found;
    for (const std::string_view folder : {"src/", "libibnetdisc/", ".", "/"}) {
      start = std::min(start, line.find(folder, word));
    }
    return start;
  }
  return npos;
}

// Standard output is written in blocks, so a message can start in the middle of one of its lines.
size_t start_of_message(std::string_view line) {
  size_t start = start_of_source_path(line);
  for (const std::string_view mark : {"ibwarn: [", "ibpanic: [", "ibnetdiscover: iberror: "}) {
    start = std::min(start, line.find(mark));
  }
  if (start == npos) return npos;
  // A node may be named like a message, but then a closing quote follows.
  const std::string_view rest = trim(line.substr(start));
  const bool is_name = rest.find('"') != npos || rest.ends_with('\'') || rest.ends_with("' )");
  return is_name && !trim(line.substr(0, start)).empty() ? npos : start;
}

}  // namespace

SavedScan split_off_messages(const TextFile& file) {
  SavedScan scan{.output = {.path = file.path}};
  std::string& output = scan.output.content;
  output.reserve(file.content.size());
  size_t breaks_owed = 0;
  std::string_view rest = file.content;
  for (size_t number = 1; !rest.empty(); ++number) {
    const std::string_view line = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
    rest.remove_prefix(line.size());
    const size_t message = start_of_message(line);
    if (message == npos) {
      output.append(line).append(std::exchange(breaks_owed, 0), '\n');
      continue;
    }
    scan.message_lines.push_back(number);
    output += line.substr(0, message);
    if (output.empty() || output.back() == '\n') {
      output += '\n';
    } else {
      ++breaks_owed;
    }
  }
  return scan;
}

std::vector<Line> data_lines(const TextFile& file, bool (*is_data)(std::string_view)) {
  std::vector<Line> lines = file.lines();
  while (!lines.empty() && !is_data(lines.back().text)) lines.pop_back();
  lines.erase(lines.begin(), std::ranges::find_if(lines, is_data, &Line::text));
  return lines;
}

}  // namespace ibconform
