#include "harness/configuration/site_files.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/text.h"
#include "harness/configuration/partition_file.h"
#include "harness/configuration/vendor_options.h"

namespace ibconform {
namespace {

// A key that has slipped to a line of its own is no name.
bool is_option_name(std::string_view word) {
  return word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == word.npos &&
         word.size() <= 64 && !parse_hex(word);
}

// Whether OpenSM takes the line for what its writer meant.
bool is_followed(const std::string& name, const std::string& value) {
  if (!is_option_name(name)) return false;
  if (!is_boolean_option(name)) return takes_value(name, value);
  return value == "TRUE" || lower_case(value) == "false" || value == "0";
}

// Many a line of any other file has the form of an option.
bool is_well_known(const SmOptions::value_type& option) {
  const std::string& name = option.first;
  return is_boolean_option(name) || !takes_value(name, "") || !SmOptions().text(name).empty() ||
         names_input_file(name) || concerns_its_host(name) || is_read_only_at_start(name) ||
         is_vendors_option(name);
}

void read_options(const TextFile& file, SmConfiguration& given) {
  if (trim(file.content).empty()) throw file.error_at(1, "the file is empty");
  SiteFiles& site = *given.site;
  site.options_path = file.path;
  for (const Line& line : sm_lines(file.content, longest_option_line)) {
    const auto [name, value] = option_in(line.text);
    const bool is_blank = value.empty() && (trim(name).empty() || name == byte_order_mark);
    if (is_blank) continue;
    if (!is_followed(name, value)) site.misread_lines.insert(line.number);
    if (is_option_name(name) && (name == "m_key" || !name.ends_with("key")))
      given.take(name, value);
  }
  const bool has_options = std::ranges::any_of(given, is_well_known);
  if (site.misread_lines.empty() || (has_options && !has_bare_carriage_return(file.content)))
    return;
  const FileFlaw flaw{*site.misread_lines.begin(), "OpenSM cannot read this as an option"};
  throw file.error_at(flaw.line, explained(flaw, file));
}

TextFile read_partitions(const std::string& path) {
  TextFile file = read_exact_file(path, 64 * mebibyte);
  if (const std::optional<FileFlaw> flaw = PartitionFile(file, false, false).flaw()) {
    throw file.error_at(
        flaw->line,
        fmt::format("{}\nOpenSM drops such a file, and makes every port a full member of the "
                    "default partition and of no other.",
                    explained(*flaw, file)));
  }
  return file;
}

}  // namespace

SmConfiguration read_site_files(const std::string& options, const std::string& partitions) {
  SmConfiguration given{{}, std::filesystem::current_path(), SiteFiles{}};
  if (!options.empty()) read_options(read_exact_file(options, mebibyte), given);
  if (!partitions.empty()) given.site->partitions = read_partitions(partitions);
  return given;
}

}  // namespace ibconform
