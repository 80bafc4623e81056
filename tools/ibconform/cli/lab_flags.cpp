#include "tools/ibconform/cli/lab_flags.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/text.h"

namespace ibconform {

void LabFlags::declare(Flags& flags) {
  flags.add("--opensm", options.opensm, "The OpenSM program to run").value_name("PATH");
  flags.add("--opensm-config", config, "An options file for OpenSM, such as your opensm.conf")
      .value_name("FILE");
  flags.add("--partitions", partitions, "An OpenSM partition file, in place of the fabric's own")
      .value_name("FILE");
  flags.add("--idle-hosts", options.idle_hosts,
            "The simulated hosts join no group, and register nothing");
  flags.add("--keep", options.keep, "Copy the lab's logs and files to this folder in the end")
      .value_name("DIR");
}

lab::Site LabFlags::apply_to(lab::Blueprint& blueprint) const {
  lab::Site site = announce_site(config, partitions);
  blueprint.site = site.config;
  blueprint.settings = overlaid(blueprint.settings, site.config.settings);
  if (const lab::SiteFile* file = site.file(lab::partitions_role)) {
    blueprint.partitions = file->content;
    blueprint.sa_database.clear();
  }
  return site;
}

lab::Site announce_site(const std::string& config, const std::string& partitions) {
  lab::Site site = lab::read_site(config, partitions);
  if (const auto names = site.config.left_out(); !names.empty()) {
    fmt::print(stderr, "lab: these options of {} reach outside the lab, and are left out: {}\n",
               printable(config), fmt::join(names, ", "));
  }
  return site;
}

void print_complaints(const std::vector<lab::Complaint>& complaints) {
  const size_t shown = std::min<size_t>(complaints.size(), 10);
  for (size_t index = 0; index < shown; ++index) {
    fmt::print(stderr, "lab: {}: {}\n", printable(complaints[index].place),
               printable(complaints[index].problem));
  }
  if (shown < complaints.size())
    fmt::print(stderr, "lab: and {} more\n", complaints.size() - shown);
}

}  // namespace ibconform
