#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "harness/base/file_roles.h"
#include "harness/base/files.h"
#include "harness/base/hostlist.h"
#include "harness/base/json_file.h"
#include "harness/base/terminal.h"
#include "harness/base/text.h"
#include "harness/merge/merger.h"
#include "reports/json/results_file.h"
#include "reports/json/results_json.h"
#include "tools/ibconform/cli/report_flags.h"

namespace ibconform {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> result_files_in(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const std::string name = lower_case(entry.path().filename().string());
    if (name.ends_with(".json") && !name.starts_with('.')) paths.push_back(entry.path());
  }
  if (error) throw UsageError(fmt::format("cannot read {}: {}", folder, error.message()));
  std::ranges::sort(paths);
  return paths;
}

// Without making it an input, since a merge may replace the one before it.
bool is_merged_report(const std::string& path) {
  const TextFile stored = peek_text_file(path, 256 * mebibyte);
  const JsonFile file(stored, results_format, results_version);
  return lower_case(trim(file.root()["command"].text())) == "merge";
}

std::vector<std::string> hosts_in_file(const std::string& path) {
  const TextFile file = read_text_file(path, 16 * mebibyte);
  std::vector<std::string> hosts;
  for (const Line& line : file.lines()) {
    try {
      const auto more = expand_hostlist(line.text.substr(0, line.text.find('#')));
      hosts.insert(hosts.end(), more.begin(), more.end());
    } catch (const UsageError& error) {
      throw file.error_at(line.number, error.what());
    }
    if (hosts.size() > most_hosts) {
      throw file.error_at(line.number, fmt::format("more than {} hosts", most_hosts));
    }
  }
  if (hosts.empty()) throw UsageError(path + " names no host");
  return hosts;
}

PKey parse_partition(const std::string& text) {
  const auto number = parse_hex(trim(text));
  if (!number || *number > 0xffff || !is_valid(static_cast<PKey>(*number))) {
    throw UsageError("--partition " + text + ": expected a P_Key such as 0x8001");
  }
  return static_cast<PKey>(*number);
}

struct Merge {
  std::vector<std::string> inputs;
  std::vector<std::string> host_lists;
  std::string host_file;
  std::vector<std::string> partitions;
  bool strict = false;
  ReportFlags reports;

  void declare(Flags& flags) {
    flags.add("results", inputs, "Result files, or folders of them").value_name("FILE").required();
    flags.add("--expect", host_lists, "The hosts that should have reported, as in node[01-64]")
        .value_name("HOSTS");
    flags.add("--expect-file", host_file, "Read those hosts from a file").value_name("FILE");
    flags.add("--partition", partitions, "Fail the hosts that lack this P_Key; may be repeated")
        .value_name("PKEY");
    flags.add("--strict", strict, "Count warnings as failures");
    reports.declare(flags);
  }

  MergeOptions options() const {
    MergeOptions options{.strict = strict};
    if (!host_file.empty()) options.expected_hosts = hosts_in_file(host_file);
    for (const std::string& list : host_lists) {
      const std::vector<std::string> more = expand_hostlist(list);
      if (more.empty()) throw UsageError("--expect names no host");
      options.expected_hosts.insert(options.expected_hosts.end(), more.begin(), more.end());
    }
    for (const std::string& key : partitions) options.partitions.push_back(parse_partition(key));
    return options;
  }

  Report merged() const {
    Merger merger(options());
    ProgressLine progress;
    size_t count = 0;
    for (const std::string& input : inputs) {
      std::error_code absent;
      const bool is_folder = fs::is_directory(input, absent);
      for (const std::string& path : is_folder ? result_files_in(input) : std::vector{input}) {
        if (is_folder && is_reserved_output(path) && is_merged_report(path)) continue;
        const Report report = read_report(path);
        if (report.command == "merge") {
          if (is_folder) continue;  // An earlier merge, written beside its inputs.
          throw UsageError(path + " is a merged report; give the hosts' own files");
        }
        merger.add(path, report);
        progress.show(count_of(++count, "file"));
      }
    }
    if (count == 0 && host_lists.empty() && host_file.empty()) {
      throw UsageError("no result files in " + list_of(inputs, 3));
    }
    return std::move(merger).finish();
  }

  ExitStatus operator()() const { return reports.publish(merged()); }
};

const CommandRegistration merge_command(
    {"merge", "Fold the results of many hosts into one report",
     "  srun -N64 --ntasks-per-node=1 ibconform run --light --results-dir results\n"
     "  ibconform merge results --expect 'node[01-64]' --html hosts.html",
     action_of<Merge>, Job::strain});

}  // namespace
}  // namespace ibconform
