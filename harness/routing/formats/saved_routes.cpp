#include "harness/routing/formats/saved_routes.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/known_files.h"
#include "harness/base/text.h"
#include "harness/routing/formats/readers.h"

namespace ibconform::routing {
namespace {

bool is_own_format(const TextFile& file) {
  return trim(file.content).starts_with('{') && !is_subnet_list(file);
}

std::optional<Draft> read_cabling(const TextFile& file, const TopologyReader& read_topology) {
  if (is_subnet_list(file)) return Draft{parse_subnet_list(file)};
  if (is_own_format(file)) return parse_routes_json(file);
  if (is_table_dump(file)) return {};
  if (std::optional<Parts> parts = read_topology ? read_topology(file) : std::nullopt) {
    return Draft{std::move(*parts)};
  }
  refuse_by_name(file, Wanted::routes);
  throw UsageError(fmt::format(
      "{}: not a routes file, a dump of OpenSM's, or the output of ibnetdiscover or dump_fts\n{}",
      file.path, how_to_make(Wanted::routes)));
}

}  // namespace

SavedRoutes read_routes(std::span<const TextFile> files, const TopologyReader& read_topology,
                        const std::map<Guid, std::string>& names, const Parts* known_cables) {
  Draft draft;
  const TextFile* cabling = nullptr;
  std::vector<const TextFile*> dumps;
  for (const TextFile& file : files) {
    if (trim(file.content).empty()) {
      // That one is empty if no group has members.
      if (lower_case(file.path).find("mcfdbs") != std::string::npos) continue;
      throw UsageError(file.path + ": the file is empty");
    }
    std::optional<Draft> read = read_cabling(file, read_topology);
    if (!read) {
      dumps.push_back(&file);
      continue;
    }
    if (cabling != nullptr) {
      throw UsageError(fmt::format("{} and {} both give the cables; name only one of them",
                                   cabling->path, file.path));
    }
    cabling = &file;
    draft = std::move(*read);
  }
  // Only our own files may hold a partial view, as partitions leave one.
  const bool sees_all = cabling != nullptr && !is_own_format(*cabling);
  if (cabling == nullptr && known_cables != nullptr && !dumps.empty()) {
    draft.parts = *known_cables;
    cabling = dumps.front();
  }
  if (cabling == nullptr) {
    throw UsageError(
        "no file gives the cables; add opensm-subnet.lst or the output of ibnetdiscover");
  }
  const size_t switches = std::ranges::count_if(draft.parts.ends, &End::is_switch);
  if (switches > max_saved_switches) {
    throw UsageError(fmt::format("{}: more than {} switches", cabling->path, max_saved_switches));
  }

  for (const TextFile* dump : dumps) add_table_dump(*dump, draft);
  if (switches > 0 && draft.parts.tables.empty()) {
    throw UsageError(fmt::format(
        "{} has no forwarding tables; add opensm-lfts.dump, opensm.fdbs or the output of dump_fts",
        cabling->path));
  }
  if (sees_all) require_used_cables(draft.parts, *cabling);
  require_whole_dumps(draft);
  if (is_subnet_list(*cabling)) infer_lmc(draft.parts);
  for (End& end : draft.parts.ends) {
    if (names.contains(end.node_guid)) end.name = names.at(end.node_guid);
  }
  return {Graph(std::move(draft.parts)), std::move(draft.lanes)};
}

}  // namespace ibconform::routing
