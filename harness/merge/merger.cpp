#include "harness/merge/merger.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "harness/base/hostlist.h"
#include "harness/base/text.h"
#include "harness/base/version.h"
#include "harness/results/catalogue.h"

namespace ibconform {
namespace {

// Reasons can name the host, which would otherwise give every host a group of its own.
constexpr size_t most_groups_of_a_case = 50;
constexpr size_t most_gaps = 20;
constexpr const char* other_symptoms = "other symptoms; see the hosts' own files";

const DeclaredCheck finished_check({.id = "hosts.finished",
                                    .scope = Scope::fleet,
                                    .statement = "Every host finished its run"});
const DeclaredCheck reported_check({.id = "hosts.reported",
                                    .scope = Scope::fleet,
                                    .statement = "Every expected host reported"});
const DeclaredCheck partition_check(
    {.id = "hosts.partition",
     .scope = Scope::fleet,
     .statement = "Every host is in the partitions that were named"});
const DeclaredCheck alike_check({.id = "hosts.alike",
                                 .basis = Basis::advice,
                                 .scope = Scope::fleet,
                                 .statement = "All hosts see the same fabric"});

ReportingPort reporting_port_of(const Report& report) {
  const RunFacts& facts = report.results.facts;
  return {facts.host, std::string(trim(facts.port + ' ' + facts.port_guid)),
          seen_in(report.view, "link"), seen_in(report.view, partitions_aspect)};
}

CaseResult completion_of(const Results& results) {
  CaseResult result{.check = finished_check, .verdict = Verdict::error};
  if (!results.incomplete.empty()) {
    result.reason = "stopped early: " + results.incomplete;
  } else if (count_with(results.cases, Verdict::skipped) == results.cases.size()) {
    result.reason = "nothing ran";
  } else {
    result.verdict = Verdict::pass;
  }
  return result;
}

}  // namespace

Merger::Merger(MergeOptions options) : options_(std::move(options)) {}

void Merger::add(const std::string& path, const Report& report) {
  const RunFacts& facts = report.results.facts;
  const auto host = static_cast<uint32_t>(sources_.size());
  const auto [earlier, is_new] = by_port_.try_emplace({lower_case(facts.host), facts.port}, host);
  if (!is_new) {
    throw UsageError(fmt::format("{} and {} are both from {} {}; give one file for each port",
                                 sources_[earlier->second].path, path, facts.host, facts.port));
  }
  sources_.push_back({path, facts.host, facts.port});
  ports_.push_back(reporting_port_of(report));
  add_facts(facts);
  for (const CaseResult& result : report.results.cases) add_case(result, host);
  add_case(completion_of(report.results), host);
  for (const Note& note : report.results.notes) {
    if (note.is_a_gap()) gaps_.emplace(note.sentence(), note);
    if (gaps_.size() > most_gaps) gaps_.erase(std::prev(gaps_.end()));
  }
  add_views(report, host);
  if (report.load) add_load(path, *report.load);
}

void Merger::add_views(const Report& report, uint32_t host) {
  const RunFacts& facts = report.results.facts;
  for (const auto& [port, view] : views_by_port(report.view)) {
    subnets_.add(host, lower_case(facts.host), view);
    for (const auto& [aspect, value] : view) {
      if (aspect == lid_aspect || aspect == master_aspect) continue;
      views_[aspect_of_port(aspect, port)][value].push_back(host);
    }
    // A port on another fabric has other partitions.
    const bool is_beside_first =
        seen_in(view, master_aspect) == seen_in(report.view, master_aspect);
    if (is_beside_first && view.contains(partitions_aspect)) {
      judge_partitions(view.at(partitions_aspect), port, host);
    }
  }
  if (!report.view.contains(partitions_aspect) && !options_.partitions.empty() &&
      !facts.port.empty()) {
    add_case({.check = partition_check, .reason = "its results do not list its partitions"}, host);
  }
}

void Merger::add_facts(const RunFacts& facts) {
  const bool first = sources_.size() == 1;
  facts_.started = first ? facts.started : std::min(facts_.started, facts.started);
  last_start_ = std::max(last_start_, facts.started);
  if (!facts.sm.empty()) {
    facts_.trusted = facts.trusted && (facts_.trusted || facts_.sm.empty());
    if (facts_.sm.empty()) facts_.sm = facts.sm;
  }
  facts_.level = std::max(facts_.level, facts.level);
  facts_.strict = facts_.strict || facts.strict || options_.strict;
  facts_.seconds = std::max(facts_.seconds, facts.seconds);
  facts_.requests += facts.requests;
  facts_.reply_bytes += facts.reply_bytes;
  facts_.membership_changes += facts.membership_changes;
  versions_.insert(facts.version);
}

void Merger::add_case(const CaseResult& result, uint32_t host) {
  const auto [place, is_new] = cases_.try_emplace({result.check.id, result.variant});
  auto& [worst, groups] = place->second;
  if (is_new) worst = {.check = result.check, .variant = result.variant};
  if (is_new || result.verdict > worst.verdict) {
    worst.verdict = result.verdict;
    worst.reason = result.reason;
    worst.lack = result.lack;
    worst.required = result.required;
  }
  worst.seconds = std::max(worst.seconds, result.seconds);
  worst.requests += result.requests;
  if (result.verdict <= Verdict::pass) return;

  const auto note = [&, &groups = groups](const Finding& finding) {
    std::pair key(result.verdict, finding.symptom);
    const bool overflows = groups.size() >= most_groups_of_a_case && !groups.contains(key);
    if (overflows) key.second = other_symptoms;
    Group& group = groups[key];
    if (group.hosts.empty()) group.example = overflows ? Finding{.symptom = key.second} : finding;
    if (group.hosts.empty() || group.hosts.back() != host) group.hosts.push_back(host);
  };
  for (const Finding& finding : result.findings) note(finding);
  if (result.findings.empty()) note({.symptom = result.reason});
}

void Merger::add_load(const std::string& path, const LoadTest& load) {
  if (!load_) load_ = std::make_shared<LoadTest>(LoadTest{.mix = load.mix});
  if (load.mix != load_->mix) {
    throw UsageError(fmt::format("{}: its mix is {}, but that of the files before it is {}", path,
                                 load.mix, load_->mix));
  }
  for (size_t index = 0; index < load.steps.size(); ++index) {
    if (index == load_->steps.size()) load_->steps.push_back({.hosts = 0});
    load_->steps[index].add(load.steps[index]);
  }
}

void Merger::judge_partitions(const std::string& held, const std::string& port, uint32_t host) {
  for (const PKey wanted : options_.partitions) {
    bool holds = false;
    std::istringstream words(held);
    for (std::string word; words >> word;) {
      const auto key = static_cast<PKey>(parse_hex(word).value_or(0));
      holds = holds || key == wanted || key == as_full_member(wanted);
    }
    CaseResult result{
        .check = partition_check, .variant = to_text(wanted), .verdict = Verdict::pass};
    if (!holds) {
      result.verdict = Verdict::fail;
      result.findings = {
          {.symptom = fmt::format("not a {}member of partition {}",
                                  is_full_member(wanted) ? "full " : "", to_text(wanted)),
           .actual = port.empty() ? held : held + " at " + port}};
    }
    add_case(result, host);
  }
}

// Hosts may differ by design, so the odd ones out get only a warning.
void Merger::judge_views() {
  for (const auto& [name, hosts_by_value] : views_) {
    const auto usual = std::ranges::max_element(hosts_by_value, {},
                                                [](const auto& own) { return own.second.size(); });
    for (const auto& [value, hosts] : hosts_by_value) {
      CaseResult result{.check = alike_check, .variant = name, .verdict = Verdict::pass};
      if (value != usual->first) {
        result.verdict = Verdict::warning;
        result.findings = {{.symptom = fmt::format("{}, where others have {}", value, usual->first),
                            .expected = fmt::format("{} ({})", usual->first,
                                                    count_of(usual->second.size(), "host")),
                            .actual = value}};
      }
      for (const uint32_t host : hosts) add_case(result, host);
    }
  }
}

void Merger::judge_attendance(Fleet& fleet) {
  std::set<std::string> seen;
  for (const Source& source : sources_) seen.insert(short_host_name(source.host));
  if (!options_.expected_hosts.empty())
    add_case({.check = reported_check, .verdict = Verdict::pass}, 0);
  for (const std::string& expected : options_.expected_hosts) {
    if (!seen.insert(short_host_name(expected)).second) continue;
    add_case({.check = reported_check, .reason = "never reported"}, sources_.size());
    sources_.push_back({.host = printable(expected)});
    fleet.missing.push_back(sources_.back().host);
  }
  std::ranges::sort(fleet.missing, in_natural_order);
}

// A host that reported from several ports is named with the port.
std::vector<std::string> Merger::host_names() const {
  std::map<std::string_view, size_t> ports;
  for (const Source& source : sources_) ++ports[source.host];
  std::vector<std::string> names;
  for (const Source& source : sources_) {
    const bool ambiguous = ports[source.host] > 1 && !source.port.empty();
    names.push_back(ambiguous ? source.host + ':' + source.port : source.host);
  }
  return names;
}

Report Merger::finish() && {
  const auto fleet = std::make_shared<Fleet>();
  fleet->reported = host_names();
  std::ranges::sort(fleet->reported, in_natural_order);
  fleet->ports = std::move(ports_);
  std::ranges::stable_sort(fleet->ports, in_natural_order, &ReportingPort::host);
  judge_views();
  for (const auto& [host, result] : subnets_.judge()) add_case(result, host);
  judge_attendance(*fleet);
  const std::vector<std::string> names = host_names();

  Report report{.command = "merge", .results = {.facts = facts_}, .load = load_, .fleet = fleet};
  for (auto& [key, merged] : cases_) {
    CaseResult& result = report.results.cases.emplace_back(std::move(merged.worst));
    for (auto place = merged.groups.rbegin(); place != merged.groups.rend(); ++place) {
      HostGroup group{result.name(), place->first.first, place->first.second, {}};
      for (const uint32_t host : place->second.hosts) group.hosts.push_back(names[host]);
      std::ranges::sort(group.hosts, in_natural_order);
      Finding& finding = result.findings.emplace_back(std::move(place->second.example));
      finding.affected = {describe_hosts(group.hosts)};
      if (finding.object.empty()) finding.object = std::exchange(finding.affected, {})[0];
      if (group.verdict != Verdict::known) fleet->groups.push_back(std::move(group));
    }
  }
  std::ranges::stable_sort(fleet->groups, std::greater{}, &HostGroup::verdict);

  report.results.facts.version = version();
  report.results.facts.host = count_of(fleet->reported.size(), "host");
  if (!last_start_.empty()) {
    report.results.notes = {fmt::format("The runs started from {} to {}, with ibconform {}.",
                                        facts_.started, last_start_,
                                        fmt::join(versions_, " and "))};
  }
  for (const auto& [sentence, gap] : gaps_) report.results.notes.push_back(gap);
  return report;
}

}  // namespace ibconform
