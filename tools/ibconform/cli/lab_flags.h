// The flags that choose the SM of a lab, for `lab` and `rehearse`.
#pragma once

#include "tools/ibconform/cli/command.h"
#include "tools/lab/lab_options.h"
#include "tools/lab/model/blueprint.h"

namespace ibconform {

struct LabFlags {
  lab::LabOptions options;
  std::string config;
  std::string partitions;

  void declare(Flags& flags);
  // Puts the user's files on top of the blueprint's own configuration.
  void apply_to(lab::Blueprint& blueprint) const;
};

// Reads an OpenSM options file, and says on stderr which options a lab leaves out.
lab::SmSettings read_site_settings(const std::string& path);
std::string read_partitions(const std::string& path);

}  // namespace ibconform
