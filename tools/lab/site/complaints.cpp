#include "tools/lab/site/complaints.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "harness/base/text.h"
#include "harness/configuration/partition_file.h"
#include "harness/configuration/vendor_options.h"

namespace ibconform::lab {
namespace {

using Names = std::set<std::string>;

constexpr const char* mark_cause =
    "The file begins with a byte-order mark (BOM), which OpenSM takes for text: save it without "
    "one";

constexpr const char* bare_return_problem =
    "OpenSM takes all this for one line, as the line ends are CR: save the file with LF";

// OpenSM takes every word but TRUE for FALSE.
bool is_misread_as_false(const OptionLine& line) {
  const std::string word = lower_case(line.value);
  if (line.value == "TRUE" || Names{"false", "no", "off", "0"}.contains(word)) return false;
  return is_boolean_option(line.name) || word == "true" || word == "yes";
}

bool is_unknown(const OptionLine& line, const std::vector<Remark>& remarks) {
  const std::string quoted = without_keys('"' + line.token + '"');
  return std::ranges::any_of(remarks, [&](const Remark& remark) {
    return remark.topic == Topic::unknown_option && remark.text.ends_with(quoted);
  });
}

bool is_unknown_but_vendors(const OptionLine& line, const std::vector<Remark>& remarks) {
  return is_vendors_option(line.token) && is_unknown(line, remarks);
}

// The engine of NVIDIA's that the remark says there is not; empty for any other remark.
std::string vendors_engine_in(const Remark& remark) {
  const std::string_view text = remark.text;
  if (text.find("cannot find or setup routing engine") == text.npos) return "";
  const std::vector<std::string_view> parts = parts_of(text, "'");
  return parts.size() > 1 && is_vendors_engine(parts[1]) ? std::string(parts[1]) : "";
}

// The text of a line is never shown, as it may hold a key.
std::string problem_of(const OptionLine& line, const std::vector<Remark>& remarks) {
  const std::string name = without_keys(line.name.substr(0, 64));
  if (line.runs_on) return bare_return_problem;
  if (line.cut) {
    return fmt::format("OpenSM reads {} bytes of a line, and takes the rest for another option",
                       longest_option_line);
  }
  std::string_view token = line.token;
  const bool has_mark = token.starts_with(byte_order_mark);
  if (has_mark) token.remove_prefix(byte_order_mark.size());
  // OpenSM calls these unknown too, but the line says nothing.
  if (trim(token).empty() && line.value.empty()) return "";
  if (has_mark) return fmt::format("OpenSM ignores the option {}. {}", name, mark_cause);
  if (line.token != line.name || line.name.size() > 64) {
    return "OpenSM ignores this line, which is not an option, a space and a value" +
           (name.empty() ? "" : ": " + name);
  }
  if (is_unknown(line, remarks)) {
    return fmt::format("OpenSM knows no option {}, and ignores it{}", name,
                       name == lower_case(name) ? "" : ". Its options are in lower case");
  }
  if (is_misread_as_false(line)) {
    return fmt::format("OpenSM sets {} to FALSE, as it does for every word but TRUE in capitals",
                       name);
  }
  return "";
}

std::string cause_in(const SiteFile& file) {
  if (file.role == options_role) return "";
  std::string cause =
      file.content.starts_with(byte_order_mark) ? fmt::format(". {}", mark_cause) : "";
  const Names cannot_read_crlf{partitions_role, "qos_policy_file", "prefix_routes_file"};
  if (cannot_read_crlf.contains(file.role) && file.content.find('\r') != std::string::npos) {
    cause += ". The file has Windows line ends (CRLF), which OpenSM cannot read: save it with LF";
  }
  return cause;
}

// Empty if the SM has a use for the option, or if it has a routing engine that we do not know.
std::string why_unused(const Site& site, const std::string& option) {
  if (option.starts_with("qos_")) return site.config.settings.is_on("qos") ? "" : "qos is not TRUE";
  static const std::map<std::string, Names> readers{{"root_guid_file", {"updn", "ftree"}},
                                                    {"cn_guid_file", {"ftree", "dfsssp", "sssp"}},
                                                    {"io_guid_file", {"ftree", "dfsssp", "sssp"}},
                                                    {"ids_guid_file", {"updn"}},
                                                    {"lfts_file", {"file"}},
                                                    {"lid_matrix_dump_file", {"file"}},
                                                    {"torus_config", {"torus-2QoS"}}};
  static const Names upstream{"minhop", "updn",       "dnup", "file",   "ftree", "lash",
                              "dor",    "torus-2QoS", "nue",  "dfsssp", "sssp"};
  const auto users = readers.find(option);
  if (users == readers.end() ||
      std::ranges::any_of(site.config.settings.engines(), [&](const auto& engine) {
        return users->second.contains(engine) || !upstream.contains(engine);
      })) {
    return "";
  }
  return fmt::format("routing_engine is not {}", fmt::join(users->second, " or "));
}

void add_options(const Site& site, const SiteFile& file, const std::vector<Remark>& remarks,
                 std::vector<Complaint>& found) {
  for (const OptionLine& line : site.config.lines) {
    if (!line.runs_on && !line.cut && is_unknown_but_vendors(line, remarks)) continue;
    std::string problem = problem_of(line, remarks);
    const bool is_set = !Names{"", "0"}.contains(line.value) && !is_default_path(line.value) &&
                        site.config.settings.text(line.token) == line.value;
    auto kind = Complaint::Kind::not_followed;
    if (const std::string why = is_set ? why_unused(site, line.token) : "";
        problem.empty() && !why.empty()) {
      problem = fmt::format("OpenSM ignores {}, because {}", line.name, why);
      // Beside an engine that was chosen, the file of another is only a leftover.
      if (!line.token.starts_with("qos_") && !site.config.settings.engines().empty())
        kind = Complaint::Kind::caution;
    }
    if (!problem.empty())
      found.push_back({fmt::format("{}:{}", file.path, line.number), problem, kind});
  }
}

// Empty unless the first engine is NVIDIA's, and the candidate is not known to have it.
std::string fall_back_from_vendor(const Site& site, const std::vector<Remark>& remarks) {
  const std::string first = site.config.settings.first_engine();
  const std::string ran = routing_engine_that_ran(site, remarks);
  if (ran.empty() && is_vendors_engine(first)) {
    return fmt::format("{} may have fallen back to an engine that the log does not name", first);
  }
  const bool is_lacking = std::ranges::count(remarks, first, vendors_engine_in) > 0;
  return is_lacking ? fmt::format("{} fell back to {}", first, ran) : "";
}

// One complaint for all that only NVIDIA's SM has.
void add_vendors(const Site& site, const SiteFile& options, const std::vector<Remark>& remarks,
                 std::vector<Complaint>& found) {
  constexpr size_t most_named = 8;
  std::vector<std::string> names;
  for (const Remark& remark : remarks) {
    const std::string engine = vendors_engine_in(remark);
    if (!engine.empty()) names.push_back("the engine " + engine);
  }
  const bool lacks_engine = !names.empty();
  size_t first_line = SIZE_MAX;
  for (const OptionLine& line : site.config.lines) {
    const bool is_lacking = is_unknown_but_vendors(line, remarks);
    if (is_lacking && std::ranges::count(names, line.token) == 0) names.push_back(line.token);
    if (is_lacking || (lacks_engine && line.token == "routing_engine")) {
      first_line = std::min(first_line, line.number);
    }
  }
  if (first_line == SIZE_MAX) return;
  if (const size_t count = names.size(); count > most_named + 1) {
    names.resize(most_named);
    names.push_back(fmt::format("and {} more", count - most_named));
  }
  const std::string fall_back = fall_back_from_vendor(site, remarks);
  found.push_back(
      {fmt::format("{}:{}", options.path, first_line),
       fmt::format("{} file is for NVIDIA's SM. The candidate lacks {}",
                   fall_back.empty() ? "The" : fall_back + ", as the", fmt::join(names, ", ")),
       Complaint::Kind::other_sm});
}

void add_routing(const Site& site, const SiteFile& options, const std::vector<Remark>& remarks,
                 std::vector<Complaint>& found) {
  const std::vector<std::string> engines = site.config.settings.engines();
  const std::string ran = routing_engine_that_ran(site, remarks);
  if (engines.empty() || ran.empty() || ran == engines[0]) return;
  if (!fall_back_from_vendor(site, remarks).empty()) return;
  std::string problem =
      fmt::format("OpenSM could not route with {}, and fell back to {}", engines[0], ran);
  const auto reason = std::ranges::find(remarks, Topic::gave_way, &Remark::topic);
  if (reason != remarks.end()) problem += ". It says: " + reason->text;
  found.push_back({options.path, problem});
}

// A piece that ends in a comma, and outside a comment, reads as a line of its own would.
bool splits_harmlessly(std::string_view line, size_t piece) {
  for (size_t end = piece; end < line.size(); end += piece) {
    if (line[end - 1] != ',' || line.find('#') < end) return false;
  }
  return true;
}

void add_long_lines(const SiteFile& file, std::vector<Complaint>& found) {
  constexpr size_t piece = PartitionFile::longest_line;
  std::istringstream lines(file.content);
  size_t number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    if (line.size() <= piece || trim(line.substr(piece)).empty()) continue;
    found.push_back(
        {fmt::format("{}:{}", file.path, number),
         fmt::format("The line is too long: it has {} bytes, and OpenSM reads {} at a time, into a "
                     "buffer of 4096. Where that splits a GUID, it drops the whole file or loses a "
                     "member. Break the line after commas",
                     line.size(), piece),
         splits_harmlessly(line, piece) ? Complaint::Kind::caution
                                        : Complaint::Kind::not_followed});
  }
}

}  // namespace

std::string routing_engine_that_ran(const Site& site, const std::vector<Remark>& remarks) {
  const std::string named = routing_engine_in(remarks);
  // Without a file, that engine leaves the work to minhop and takes the credit.
  const bool has_file =
      site.file("lfts_file") != nullptr || site.file("lid_matrix_dump_file") != nullptr;
  return named == "file" && !has_file ? "minhop" : named;
}

std::vector<Complaint> complaints_about(const Site& site, const std::vector<Remark>& remarks) {
  std::vector<Complaint> found;
  if (const SiteFile* options = site.file(options_role)) {
    add_vendors(site, *options, remarks, found);
    add_options(site, *options, remarks, found);
    add_routing(site, *options, remarks, found);
  }
  for (const SiteFile& file : site.files) {
    if (!file.unreadable.empty()) {
      found.push_back(
          {file.path, fmt::format("OpenSM cannot read this {}: {}", file.role, file.unreadable)});
    } else if (file.role == partitions_role && file.content.empty()) {
      found.push_back({file.path, "The file is empty, so OpenSM uses its default partitions"});
    } else if (file.role != options_role && has_bare_carriage_return(file.content)) {
      found.push_back({file.path, bare_return_problem});
    } else if (file.role == partitions_role) {
      add_long_lines(file, found);
    }
  }
  for (const Remark& remark : remarks) {
    if (remark.topic != Topic::objection && remark.topic != Topic::caution) continue;
    if (!vendors_engine_in(remark).empty()) continue;
    const SiteFile* file = site.file(remark.role.empty() ? options_role : remark.role);
    if (file == nullptr && remark.role == "port_search_ordering_file")
      file = site.file("dimn_ports_file");
    if (file == nullptr || !file->unreadable.empty()) continue;
    found.push_back({file->path, "OpenSM says: " + remark.text + cause_in(*file),
                     remark.topic == Topic::caution ? Complaint::Kind::caution
                                                    : Complaint::Kind::not_followed});
  }
  return found;
}

}  // namespace ibconform::lab
