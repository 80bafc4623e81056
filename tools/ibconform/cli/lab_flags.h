// The flags that choose the SM of a lab, for `lab` and `rehearse`.
#pragma once

#include "tools/ibconform/cli/command.h"
#include "tools/lab/core/lab_options.h"
#include "tools/lab/model/blueprint.h"
#include "tools/lab/site/complaints.h"

namespace ibconform {

struct LabFlags {
  lab::LabOptions options;
  std::string config;
  std::string partitions;

  void declare(Flags& flags);
  // Reads the user's files, and puts them on top of the blueprint's own configuration.
  lab::Site apply_to(lab::Blueprint& blueprint) const;
};

// Reads them, and says on stderr which options a lab leaves out.
lab::Site announce_site(const std::string& config, const std::string& partitions);
void print_complaints(const std::vector<lab::Complaint>& complaints);

}  // namespace ibconform
