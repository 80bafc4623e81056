// Each reader of a user's file, and then what the program does with what it has read.
#include <sys/mman.h>
#include <unistd.h>

#include "harness/base/known_files.h"
#include "harness/bundle/bundle_file.h"
#include "harness/bundle/replay.h"
#include "harness/cabling/work_list.h"
#include "harness/configuration/partition_file.h"
#include "harness/configuration/qos_policy.h"
#include "harness/configuration/site_files.h"
#include "harness/fabric/session.h"
#include "harness/intent/draft.h"
#include "harness/intent/judge.h"
#include "harness/inventory/capture/capture.h"
#include "harness/inventory/diff/plan_index.h"
#include "harness/inventory/diff/planned_changes.h"
#include "harness/inventory/formats/ibnetdiscover.h"
#include "harness/inventory/formats/inventory_file.h"
#include "harness/inventory/formats/routes_files.h"
#include "harness/inventory/planes.h"
#include "harness/results/baseline.h"
#include "harness/results/deviation_lists.h"
#include "harness/sa/journal.h"
#include "harness/transport/settings_files.h"
#include "harness/trials/differences.h"
#include "reports/console/console.h"
#include "reports/console/diff_report.h"
#include "reports/console/node_report.h"
#include "reports/html/html.h"
#include "reports/json/diff_json.h"
#include "reports/json/results_file.h"
#include "reports/json/results_json.h"
#include "reports/junit/junit.h"
#include "tests/fuzz/targets.h"
#include "tools/lab/drills/plan.h"
#include "tools/lab/site/complaints.h"
#include "tools/lab/twin/twin.h"

namespace ibconform::fuzz {
namespace {

template <void (*Read)(const std::string& path)>
void from_path(ByteView input) {
  static const int file = memfd_create("input", 0);
  require(ftruncate(file, 0) == 0 &&
              pwrite(file, input.data(), input.size(), 0) == static_cast<ssize_t>(input.size()),
          "the input can be stored");
  try {
    Read("/proc/self/fd/" + std::to_string(file));
  } catch (const UsageError&) {
  }
}

TextFile text_at(const std::string& path) { return read_text_file(path, mebibyte); }

void compare(const Inventory& before, const Inventory& after) {
  const Diff diff = diff_inventories(before, after, {});
  require_harmless(diff_text(diff, false, {.verbose = true}));
  diff_json(diff, false);
  diff_html(diff, before, after, {}, false);
}

// The first node, and the way from it to the last.
void show_ends(const Inventory& record) {
  if (record.nodes.empty()) return;
  const NameMap names;
  const Named first = find_node(record, to_text(record.nodes.front().guid), {});
  require_harmless(node_text({record, names, HostIndex(record)}, first));
  Journey journey{terminus_of(record, first, names),
                  terminus_of(record, {record.nodes.back().guid}, names)};
  look_up_path(record, journey);
  follow_route(record, routing::Graph(recorded_cabling(record)), journey);
  require_harmless(journey_text({record, names, HostIndex(record)}, {journey}));
}

void node_name(const std::string& path) {
  static const Inventory record = read_inventory("tests/fuzz/seeds/inventory.json");
  const Named named = find_node(record, text_at(path).content, {});
  require_harmless(node_text({record, NameMap(), HostIndex(record)}, named));
}

void foreign_file(const std::string& path) { refuse_by_name(text_at(path), Wanted::routes); }

void inventory(const std::string& path) {
  const Inventory read = read_inventory(path);
  require(diff_inventories(read, read, {}).changes.empty(), "an inventory equals itself");
  // The first that can be read is a seed, so most of the later ones are near it.
  static const Inventory first = read;
  compare(first, read);
  compare(read, first);
  show_ends(read);
}

// A list of ports takes its nodes from the other side, if that is a topology.
void port_list(const std::string& path) {
  static const Inventory nodes = parse_ibnetdiscover({"nodes", R"(
      switchguid=0x2c90400000030
      Switch 4 "S"
      [1] "H"[1](200000000100001)
      [2] "H"[2](200000000100002)
      caguid=0x10
      Ca 2 "H")"});
  inventory(path);
  compare(nodes, read_inventory(path));
}

void topology(const std::string& path) {
  const Inventory fabric = read_topology(path);
  if (has_planes(fabric)) return;
  lab::blueprint_of(fabric, fabric.scanned_from);
  lab::twin_of(fabric);
}

void results(const std::string& path) {
  Report report = read_report(path);
  static const Results first = report.results;
  report.baseline = std::make_shared<Comparison>(compare_with_baseline(first, report.results));
  require_harmless(console_report(report, {.verbose = true}));
  require_harmless(console_report(report, {}));
  json_report(report);
  junit_report(report);
  html_report(report);
}

void deviations(const std::string& path) {
  const Check check{.id = "mcast.join.mismatch"};
  for (const Deviation& deviation : parse_deviations(text_at(path), {check}, {assumed_sm})) {
    deviation.explains({.check = check, .variant = "MLID"},
                       {.symptom = deviation.symptom,
                        .object = Subject::partition(default_pkey) + NamedPort{"a b", Guid{1}},
                        .circumstances = deviation.only_when});
    require_harmless(deviation.summary);
  }
}

void journal(const std::string& path) {
  for (const auto& [number, write] : parse_journal(text_at(path)).open_writes) {
    require_harmless(write.describe());
    write.encode(1, 0);
  }
}

void planned_changes(const std::string& path) {
  const std::vector<PlannedChange> plans = parse_planned_changes(text_at(path));
  std::vector<const PlannedChange*> all;
  all.reserve(plans.size());
  for (const PlannedChange& plan : plans) all.push_back(&plan);
  if (all.empty()) return;
  require(diffing::PlanIndex(all).match({plans.back().object}) != nullptr, "a plan matches itself");
}

void meant_differences(const std::string& path) {
  for (const MeantDifference& meant : parse_meant_differences(text_at(path))) {
    require(std::ranges::count(meant.name, ' ') == 2, "a difference has three words");
  }
}

intent::Outcome outcome_of(const intent::Intent& meant, const Inventory& record) {
  intent::Inquiry inquiry(meant, record, {}, {});
  intent::Outcome outcome;
  for (const auto& rule : meant.hosts) judge(inquiry, rule, outcome);
  for (const auto& rule : meant.reach) judge(inquiry, rule, outcome);
  for (const auto& rule : meant.apart) judge(inquiry, rule, outcome);
  if (!meant.reach.empty()) judge_routes(inquiry, meant.reach, outcome);
  if (meant.sm) judge(inquiry, *meant.sm, outcome);
  if (meant.routing) judge(inquiry, *meant.routing, outcome);
  judge_unused_groups(inquiry, outcome);
  return outcome;
}

void intent_file(const std::string& path) {
  static const Inventory record = read_inventory("fixtures/releases/dab87f0/inventory.json");
  for (const Finding& finding : outcome_of(intent::read_intent(path), record).findings)
    require_harmless(finding.object.text() + finding.expected + finding.actual + finding.remedy);
}

// Whatever the hosts are called, and whatever keys they hold.
void draft(const std::string& path) {
  const Inventory record = read_inventory(path);
  const std::string text = intent::draft_of(record, {}, {});
  require_harmless(text);
  try {
    const intent::Outcome outcome = outcome_of(intent::parse_intent({"draft", text}), record);
    require(outcome.doubts.empty() && std::ranges::all_of(outcome.findings, &Finding::advisory),
            "a draft holds of its own fabric");
  } catch (const UsageError&) {
    require(false, "a draft can be read");
  }
}

void cabling_plan(const std::string& path) {
  static const Inventory record = read_inventory("fixtures/releases/dab87f0/inventory.json");
  const cabling::Plan plan = cabling::read_plan(path);
  const cabling::WorkList list = cabling::work_list(plan, record, {});
  require(list.cables_as_planned + list.jobs.size() + list.unseen.size() > 0, "a row is judged");
}

void name_map(const std::string& path) { read_name_map(path); }
void diag_config(const std::string& path) { read_diag_config(path); }
void key(const std::string& path) { parse_key_file(text_at(path)); }
// As an options file, and as each kind of file that holds GUIDs.
void sm_config(const std::string& path) {
  const TextFile file = text_at(path);
  lab::Site site{lab::parse_sm_config(file, "/site")};
  const std::string safe = lab::sm_config_text(site.config, site.config.settings, "sm");
  const lab::SiteConfig again = lab::parse_sm_config({"", safe}, "/site");
  for (const lab::OptionLine& line : again.lines) {
    require(line.token != "daemon" && line.token != "guid", "no option reaches outside");
    require(line.token != "log_file" || line.value == "sm.log", "the log is the lab's");
  }
  for (const char* role : {"options", "partitions", "qos_policy_file", "root_guid_file",
                           "prefix_routes_file", "torus_config", "lfts_file"}) {
    site.files.push_back({file, role});
  }
  lab::complaints_about(site, lab::remarks_in(file.content));
  lab::stray_guids(site, Inventory{});
}

void sm_files(const std::string& path) {
  const TextFile file = text_at(path);
  PartitionFile(file, true, true).keys_of(Guid{1}, NodeType::adapter, true);
  rows_of_numbers(file);
  parse_sm_options(file.content).number("lmc");
  parse_qos_policy(file).level_for({Guid{1}}, {Guid{2}}, {1, 2, 3});
  read_site_files(path, "").qos_numbers("ca", "sl2vl", 16);
}

void drill(const std::string& path) {
  static const lab::Blueprint fabric = lab::built_in_fabric("plain");
  const lab::Drill read = lab::parse_drill(text_at(path));
  require_harmless(file_text(read));
  try {
    require_harmless(file_text(planned(read, fabric, {})));
  } catch (const lab::Unfit&) {
  }
}

void packed_bundle(const std::string& path) { read_bundle(path); }

void bundle(const std::string& path) {
  const auto replay = std::make_shared<Replay>(parse_unverified_bundle(text_at(path)));
  const Bundle written = parse_unverified_bundle(text_at(path));
  require(checksum_of(parse_bundle({"written", bundle_json(written)})) == checksum_of(written),
          "a bundle is read as it was written");
  replay->skip_run();
  try {
    Session session(replay->open_port({}), options_to_replay(replay), {});
    require_harmless(session.describe());
    show_ends(capture_inventory(session.fabric));
  } catch (const CouldNotTest&) {
  }
}

}  // namespace

std::vector<Target> file_targets() {
  return {{"drill", "fixtures/drills/*.drill", from_path<drill>},
          {"bundle", "tests/fuzz/seeds/bundle.json", from_path<bundle>},
          {"packed-bundle", "tests/fuzz/seeds/bundle.*", from_path<packed_bundle>},
          {"sm-files", "tests/fuzz/seeds/sm-*.conf", from_path<sm_files>},
          {"inventory", "tests/fuzz/seeds/inventory.json", from_path<inventory>},
          {"osmtest", "fixtures/formats/osmtest.dat", from_path<inventory>},
          {"ibnetdiscover", "fixtures/formats/ibnetdiscover.txt", from_path<inventory>},
          {"port-list", "tests/fuzz/seeds/ports.txt", from_path<port_list>},
          {"topology", "fixtures/formats/ibnetdiscover.txt", from_path<topology>},
          {"listed-links", "fixtures/formats/routes/ring/*.lst", from_path<inventory>},
          {"listed-topology", "fixtures/formats/routes/ring/*.lst", from_path<topology>},
          {"foreign-file", "fixtures/formats/routes/ring/*", from_path<foreign_file>},
          {"node-name", "tests/fuzz/seeds/node-name*.txt", from_path<node_name>},
          {"results", "fixtures/formats/results*.json", from_path<results>},
          {"deviations", "tests/fuzz/seeds/deviations.json", from_path<deviations>},
          {"journal", "fixtures/formats/*.journal", from_path<journal>},
          {"planned-changes", "fixtures/formats/planned-*.txt", from_path<planned_changes>},
          {"meant-differences", "tests/fuzz/seeds/meant.txt", from_path<meant_differences>},
          {"intent", "fixtures/formats/intent-*.toml", from_path<intent_file>},
          {"draft", "tests/fuzz/seeds/inventory.json", from_path<draft>},
          {"cabling", "tests/fuzz/seeds/cabling*.csv", from_path<cabling_plan>},
          {"name-map", "tests/fuzz/seeds/names.txt", from_path<name_map>},
          {"ibdiag-conf", "tests/fuzz/seeds/ibdiag.conf", from_path<diag_config>},
          {"key", "tests/fuzz/seeds/key.txt", from_path<key>},
          {"opensm-conf", "tests/fuzz/seeds/opensm.conf", from_path<sm_config>}};
}

}  // namespace ibconform::fuzz
