#include "harness/inventory/capture/capture.h"

#include <fmt/core.h>

#include "harness/base/text.h"
#include "harness/fabric/sm_survey.h"
#include "harness/fabric/weather_watch.h"
#include "harness/fabric/whole_tables.h"
#include "harness/inventory/capture/assembly.h"
#include "harness/inventory/capture/configured_groups.h"
#include "harness/inventory/capture/extras.h"
#include "harness/inventory/capture/hidden_cables.h"
#include "harness/inventory/capture/partitions.h"

namespace ibconform {
namespace {

constexpr unsigned attempts = 3;
constexpr unsigned attempts_amid_changes = 6;
constexpr Milliseconds pause_between_attempts{500};

InconsistentTables inconsistent(const std::string& detail) {
  return InconsistentTables("the SA's tables are cut short or contradict each other: " + detail);
}

class Recorder {
 public:
  explicit Recorder(Fabric& fabric)
      : fabric_(fabric),
        inventory_{.origin = fabric.world().name(), .recorded_by = viewpoint_of(fabric.client())},
        assembly_(inventory_, inventory_.recorded_by->sees_every_port()) {}

  Inventory record(CaptureScope scope) && {
    record_topology();
    require_consistency();
    std::optional<RoutingSummary> routing;
    if (scope.routing) routing.emplace(fabric_);
    const ClassPortInfo& sa = fabric_.client().class_port_info();
    inventory_.sa = {sa[ClassPortInfo::capability_mask], sa[ClassPortInfo::capability_mask2]};
    inventory_.subnet_prefix = fabric_.self().gid().prefix;
    if_served("Switch settings", [&] { record_switches(); });
    if_served("SMs", [&] { record_sms(); });
    if_served("P_Key tables", [&] { record_pkeys(); });
    if_served("Multicast groups", [&] { record_groups(fabric_, inventory_); });
    if_served("Paths", [&] { record_paths(scope.probes); });
    require_consistency();
    if (fabric_.client().trusted()) {
      if_served("Partitions", [&] { record_partitions(fabric_, inventory_); });
    }
    recover_hidden_cables(fabric_, inventory_, assembly_);
    if (scope.probes) probe();
    if (!sees_every_port()) {
      inventory_.not_recorded.emplace_back(
          "Ports that share no partition with the recording port, which is not a full member of "
          "the default partition");
    }
    if (const size_t count = fabric_.virtual_ports().count()) {
      inventory_.not_recorded.push_back(count_of(count, "virtual port") + ": VMs come and go");
    }
    inventory_.sort();
    if (routing) std::move(*routing).record_in(inventory_);
    return std::move(inventory_);
  }

 private:
  bool sees_every_port() const { return inventory_.recorded_by->sees_every_port(); }

  void require_consistency() const {
    const std::vector<std::string>& found = assembly_.contradictions();
    if (found.empty()) return;
    throw inconsistent(
        found.size() == 1 ? found[0] : fmt::format("{} (and {} more)", found[0], found.size() - 1));
  }

  void if_served(std::string_view what, const std::function<void()>& record) {
    try {
      record();
    } catch (const TableRefused& refusal) {
      inventory_.not_recorded.push_back(
          fmt::format("{}: the SA answered {}", what, to_text(refusal.status)));
    }
  }

  void probe() {
    if_served("Which hosts have IPoIB",
              [&] { record_ipoib_ports(fabric_, inventory_, assembly_); });
    if (!record_qos_sample(fabric_.client(), inventory_, assembly_)) {
      inventory_.not_recorded.emplace_back("QoS tables: the SA gave none");
    }
  }

  void record_topology() {
    assembly_.add_nodes(fabric_.all<NodeRecord>());
    const LocalPort& local = fabric_.client().local();
    if (!assembly_.node(local.lid)) {
      assembly_.contradiction(
          fmt::format("this port is not among the {}",
                      count_of(fabric_.all<NodeRecord>().size(), "NodeRecord")));
    }
    assembly_.add_ports(fabric_.all<PortInfoRecord>());
    assembly_.add_links(fabric_.all<LinkRecord>());
    for (const RecordedNode& node : inventory_.nodes) require_port_records(node);
    if (sees_every_port()) require_cabled_switches();
  }

  void require_port_records(const RecordedNode& node) {
    for (const RecordedPort& port : node.ports) {
      // A base port 0 has a record without a state.
      const bool listed =
          port.state != PortState{} || (port.number == 0 && port.settings.known != 0);
      if (port.lid == Lid{} || listed) continue;
      assembly_.contradiction(fmt::format("LID {} has no PortInfoRecord", to_text(port.lid)));
    }
  }

  // The SM found each switch through some link.
  void require_cabled_switches() {
    const auto cabled = [](const RecordedPort& port) { return port.peer.has_value(); };
    if (std::ranges::count_if(inventory_.nodes, &RecordedNode::is_switch) < 2) return;
    for (const RecordedNode& node : inventory_.nodes) {
      if (!node.is_switch() || std::ranges::any_of(node.ports, cabled)) continue;
      assembly_.contradiction(fmt::format("switch {} has no LinkRecord", to_text(node.guid)));
    }
  }

  void record_switches() {
    for (const SwitchInfoRecord& record : fabric_.all<SwitchInfoRecord>()) {
      const Lid lid = record[SwitchInfoRecord::lid];
      if (RecordedNode* node = assembly_.node(lid)) {
        node->switch_settings = Settings<SwitchInfoRecord>::of(record);
      } else {
        assembly_.unknown_lid(SwitchInfoRecord::layout, lid);
      }
    }
    for (const RecordedNode& node : inventory_.nodes) {
      if (!node.is_switch() || node.switch_settings.known != 0) continue;
      assembly_.contradiction(fmt::format("switch {} has no SwitchInfoRecord", to_text(node.guid)));
    }
  }

  void record_sms() {
    std::vector<RecordedSm> sms;
    for (const SurveyedSm& sm : survey_sms(fabric_, AskSms::doubtful)) {
      // One that the master ignores and that cannot be asked is taken for the worst that it can be.
      if (sm.is_rival()) sms.push_back({sm.guid, sm.priority, SmState::master});
      if (sm.listed) sms.push_back({sm.guid, sm.priority, *sm.state});
    }
    inventory_.sms = std::move(sms);
    if (!inventory_.master()) assembly_.contradiction("no SMInfoRecord is the master's");
  }

  void require_pkey_tables() {
    std::vector<bool> listed(UINT16_MAX + 1);
    for (const PKeyTableRecord& block : fabric_.all<PKeyTableRecord>()) {
      listed[raw(block[PKeyTableRecord::lid])] = true;
    }
    for (const EndPort& end : fabric_.end_ports()) {
      if (end.is_switch() || end.lid() == Lid{} || listed[raw(end.lid())]) continue;
      assembly_.contradiction(fmt::format("LID {} has no PKeyTableRecord", to_text(end.lid())));
    }
  }

  void record_pkeys() {
    const bool trusted = fabric_.client().trusted();
    if (!trusted) {
      inventory_.not_recorded.emplace_back("The P_Key tables of other ports: needs the SA key");
      inventory_.not_recorded.emplace_back(
          "Partitions that the recording port is not in: needs the SA key");
    }
    if (trusted) require_pkey_tables();
    for (const EndPort& end : fabric_.end_ports()) {
      RecordedPort* port = assembly_.port(end.lid());
      if (port && (trusted || &end == &fabric_.self())) port->pkeys = fabric_.pkeys(end);
    }
  }

  void record_paths(bool with_sls) {
    inventory_.has_path_sls = with_sls;
    if (with_sls && path_sls_vary()) {
      inventory_.has_path_sls = false;
      inventory_.not_recorded.emplace_back("The SLs of paths: they differ from query to query");
    }
    for (const PathRecord& path : fabric_.paths_from_here()) {
      const EndPort* end = fabric_.find(path[PathRecord::dlid]);
      RecordedPort* port = end ? assembly_.port(end->lid()) : nullptr;
      if (!port) {
        assembly_.unknown_lid(PathRecord::layout, path[PathRecord::dlid]);
      } else if (!port->path) {
        port->path = parameters_of(path);
      }
    }
    inventory_.has_paths = true;
  }

  // dfsssp draws a path's SL at random for each query, with QoS on or off.
  bool path_sls_vary() {
    const auto has_sl = [](const PathRecord& path) { return path[PathRecord::sl] != 0; };
    if ((inventory_.sa->mask2 & sa_capability2::qos) == 0 &&
        std::ranges::none_of(fabric_.paths_from_here(), has_sl)) {
      return false;
    }
    const Table again = fabric_.virtual_ports().without(fetch_paths_from_here(fabric_.client()));
    std::unordered_map<Lid, uint8_t> sls;
    for (const auto paths : {fabric_.paths_from_here(), again.as<PathRecord>()}) {
      for (const PathRecord& path : paths) {
        const uint8_t sl = path[PathRecord::sl];
        if (sls.emplace(path[PathRecord::dlid], sl).first->second != sl) return true;
      }
    }
    return false;
  }

  Fabric& fabric_;
  Inventory inventory_;
  Assembly assembly_;
};

bool has_port_short_of_active(Fabric& fabric) {
  return std::ranges::any_of(fabric.all<PortInfoRecord>(), [](const PortInfoRecord& port) {
    return port[PortInfoRecord::port_num] != 0 &&
           is_short_of_active(port[PortInfoRecord::port_state]);
  });
}

// Tables that agree may still show a host on its way up, without its keys and paths. If it returns
// false, the tables have been renewed.
bool held_still(Fabric& fabric, WeatherWatch& watch, bool is_first_attempt) {
  Weather weather = watch.look();
  if (has_port_short_of_active(fabric))
    weather = watch.await_quiet(Weather::longest_lull,
                                is_first_attempt ? weather.patience : Weather::longest_lull);
  if (!weather.sm_was_busy) return true;
  watch.await_quiet(Weather::settling_time, Weather::longest_lull);
  weather = watch.renew();
  return !weather.sa_was_away && watch.motion().last_move() < weather.since;
}

}  // namespace

Viewpoint viewpoint_of(const Client& client) {
  Viewpoint viewpoint{client.local().gid.guid, client.trusted(), client.local().pkeys};
  std::erase_if(viewpoint.pkeys, [](PKey key) { return !is_valid(key); });
  std::sort(viewpoint.pkeys.begin(), viewpoint.pkeys.end());
  return viewpoint;
}

Inventory inventory_of(Fabric& fabric, CaptureScope scope) {
  try {
    return Recorder(fabric).record(scope);
  } catch (const MalformedReply& malformed) {
    if (malformed.defect.kind != ReplyDefect::Kind::length) throw;
    throw inconsistent(malformed.what());
  }
}

Inventory capture_inventory(Fabric& fabric, CaptureScope scope) {
  WeatherWatch watch(fabric);
  for (unsigned attempt = 1;; ++attempt) {
    const bool changing = watch.motion().last_move() != Motion::never;
    try {
      Inventory inventory = inventory_of(fabric, scope);
      if (attempt >= attempts || held_still(fabric, watch, attempt == 1)) return inventory;
    } catch (const InconsistentTables& problem) {
      if (attempt >= (changing ? attempts_amid_changes : attempts)) {
        throw InconsistentTables(fmt::format(
            "{}. Tried {} times. If the fabric is still changing, use --wait-ready; under a "
            "simulator without RMPP, use `ibconform lab`",
            problem.what(), attempt));
      }
      fabric.world().sleep_for(pause_between_attempts);
      watch.await_quiet(Weather::settling_time, Weather::longest_lull);
      watch.renew();
    }
  }
}

}  // namespace ibconform
