#include "tools/ibconform/cli/site_flags.h"

#include "harness/configuration/site_files.h"
#include "harness/results/catalogue.h"
#include "harness/runner/needs.h"

namespace ibconform {

void SiteFlags::declare(Flags& flags, RunOptions& options, const std::string& hardware_help) {
  flags.add("--opensm-config", opensm_config, "Hold the fabric to these options of its SM")
      .value_name("FILE");
  flags.add("--partitions", partitions, "Hold the fabric to this partition file")
      .value_name("FILE");
  declare_hardware(flags, options, hardware_help);
}

void SiteFlags::declare_hardware(Flags& flags, RunOptions& options, const std::string& help) {
  flags.add("--hardware", options.hardware, help);
  const auto key = flags.add("--m-key", m_key, "The M_Key for --hardware").value_name("KEY");
  flags.add("--m-key-file", m_key_file, "Read the M_Key from a file")
      .value_name("FILE")
      .excludes(key);
}

void SiteFlags::read_inputs(const ConnectionFlags& connection, RunOptions& options) const {
  options.m_key = connection.m_key(m_key, m_key_file);
  if (!has_files()) return;
  if (connection.replay && options.hardware && !opensm_config.empty())
    throw UsageError(
        "a bundle holds no M_Key to compare, so --replay takes either --hardware or "
        "--opensm-config");
  options.sm = std::make_shared<SmConfiguration>(read_site_files(opensm_config, partitions));
  // A run that could not compare a file with anything must not exit 0.
  for (const auto& [file, id] :
       {std::pair(opensm_config, "config.ports"), std::pair(partitions, "config.pkeys")}) {
    if (!file.empty() && is_selected({.check = *find_check(id)}, options))
      options.required.emplace_back(id);
  }
}

}  // namespace ibconform
