#include "tools/ibconform/cli/partition_names.h"

#include <filesystem>

#include "harness/configuration/partition_file.h"
#include "tools/lab/process/protocol.h"

namespace ibconform {

void declare_partition_names(Flags& flags, std::string& path) {
  flags.add("--partitions", path, "Take the partitions' names from this OpenSM partition file")
      .value_name("FILE");
}

PartitionNames partition_names_in(const TextFile& file) {
  const PartitionFile parsed(file, false, false);
  PartitionNames names;
  for (const auto& [number, partition] : parsed.partitions()) {
    if (!partition.name.empty()) names[number] = partition.name;
  }
  return names;
}

PartitionNames read_partition_names(const std::string& path, bool is_live) {
  constexpr size_t largest = 64 * mebibyte;
  if (!path.empty()) return partition_names_in(read_text_file(path, largest));
  const char* lab_folder = is_live ? std::getenv(lab::folder_variable) : nullptr;
  if (!lab_folder) return {};
  const std::string of_the_lab = std::string(lab_folder) + "/partitions.conf";
  if (std::error_code absent; !std::filesystem::exists(of_the_lab, absent)) return {};
  return partition_names_in(peek_text_file(of_the_lab, largest));
}

PartitionNames partition_names_of(const SmConfiguration* files, bool is_live) {
  const auto file = files ? files->file_named_by("partition_config_file") : std::nullopt;
  return file ? partition_names_in(*file) : read_partition_names("", is_live);
}

}  // namespace ibconform
