#include "tools/ibconform/cli/lab_flags.h"

#include <fmt/format.h>

#include "harness/base/file_roles.h"
#include "harness/base/text.h"

namespace ibconform {

void LabFlags::declare(Flags& flags) {
  flags.add("--opensm", options.opensm, "The OpenSM program to run").value_name("PATH");
  flags.add("--opensm-config", config, "OpenSM options, on top of the fabric's own")
      .value_name("FILE");
  flags.add("--partitions", partitions, "An OpenSM partition file, in place of the fabric's own")
      .value_name("FILE");
  flags.add("--keep", options.keep, "Copy the lab's logs and files to this folder in the end")
      .value_name("DIR");
}

void LabFlags::apply_to(lab::Blueprint& blueprint) const {
  if (!config.empty()) {
    blueprint.settings = lab::overlaid(blueprint.settings, read_site_settings(config));
  }
  if (partitions.empty()) return;
  blueprint.partitions = read_partitions(partitions);
  blueprint.sa_database.clear();
}

lab::SmSettings read_site_settings(const std::string& path) {
  const lab::SiteConfig config = lab::read_sm_config(path);
  if (!config.ignored.empty()) {
    fmt::print(stderr, "lab: these options of {} reach outside the lab, and are left out: {}\n",
               printable(path), fmt::join(config.ignored, ", "));
  }
  // The only paths left are those of files that OpenSM reads.
  for (const auto& [option, value] : config.settings) {
    if (value.starts_with('/')) protect_input(value);
  }
  return config.settings;
}

std::string read_partitions(const std::string& path) {
  std::string text = read_text_file(path, 64 * mebibyte).content;
  std::erase(text, '\r');
  return text + '\n';
}

}  // namespace ibconform
