// Rewording every message changes no verdict, cause or section, live or from a stored file.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "harness/diagnosis/diagnosis.h"
#include "harness/merge/merger.h"
#include "harness/results/baseline.h"
#include "harness/results/conclusion.h"
#include "harness/results/deviations.h"
#include "harness/results/migration.h"
#include "reports/json/results_file.h"
#include "reports/json/results_json.h"

namespace ibconform::wording_test {

using Rewording = std::string (*)(std::string);

std::string as_it_is(std::string words) { return words; }

// No two texts become one, and no word, flag or punctuation mark is left.
std::string scrambled(std::string words) {
  std::string other;
  for (const char letter : words) other += fmt::format("{:02x}", letter);
  return other;
}

Subject host(unsigned number) {
  return NamedPort{"node", Guid{0xa00 + number}, 1, static_cast<Lid>(number)};
}

// Cases with the real wording of each thing that the diagnosis tells apart.
std::vector<CaseResult> cases_in(Rewording say) {
  const Subject leaf = NamedPort{"leaf1", Guid{0xb00}, {}, Lid{200}};
  std::vector<CaseResult> cases;
  const auto add = [&](const std::string& id, Scope scope, Finding finding) -> CaseResult& {
    finding.request.text = say(finding.request.text + " A=1");
    finding.expected = say("node: present");
    finding.actual = say("node: absent");
    CaseResult& result = cases.emplace_back(
        CaseResult{.check = {.id = id, .scope = scope, .statement = say("A rule")},
                   .findings = {finding},
                   .abandoned = true});
    judge(result, {});
    return result;
  };
  const auto leave = [&](const std::string& id, Verdict verdict, Lack lack, const char* reason,
                         Scope scope = Scope::sa) {
    cases.push_back({.check = {.id = id, .scope = scope},
                     .verdict = verdict,
                     .reason = say(reason),
                     .lack = lack});
  };
  add("inventory.nodes", Scope::changes,
      {.symptom = "node missing",
       .object = say("The recording port, ") + host(1) + say(", is a limited member"),
       .nuance = Nuance::lost_sight,
       .field = "node"});
  add("inventory.partitions", Scope::changes,
      {.symptom = "pkey membership",
       .object = say("Left partition 0x0010: ") + host(2),
       .nuance = Nuance::left_partition,
       .partition = PKey{0x10}});
  add("inventory.links", Scope::changes,
      {.symptom = "link degraded", .object = say("Slower link at ") + leaf.at_port(3)});
  add("fabric.links.speed", Scope::fabric,
      {.symptom = "slow", .object = host(3) + say(" to ") + leaf.at_port(3), .advisory = true});
  add("fabric.links.width", Scope::fabric,
      {.symptom = "narrow", .object = host(4) + say(" to ") + leaf.at_port(4), .advisory = true});
  add("fabric.qos.lanes", Scope::fabric,
      {.symptom = "an SL in use maps to VL 15", .object = say("SL 2"), .nuance = Nuance::known_sl});
  for (const char* id : {"path.get", "path.lmc", "path.mtu"})
    add(id, Scope::sa,
        {.symptom = "no records", .request = {"GetTable", "PathRecord"}, .object = host(5)});
  for (const char* id : {"node.fields", "node.get", "node.lmc"})
    add(id, Scope::sa,
        {.symptom = "LID is wrong", .request = {"Get", "NodeRecord"}, .object = host(6)});
  for (const char* id : {"drill.lids", "drill.ports"})
    add(id, Scope::events,
        {.symptom = id, .object = host(7), .step = DrillStep{2, say("cut leaf1:11")}});
  add("service.get", Scope::sa, {.symptom = "wrong", .request = {"Get", "ServiceRecord"}})
      .findings.push_back({.symptom = "listed",
                           .remedy = say("None, as this is a known deviation: x"),
                           .known = true});
  leave("run.complete", Verdict::error, Lack::other, "the SA fell silent", Scope::run);
  leave("guidinfo.alias.set", Verdict::error, Lack::answer, "no answer to Set(GUIDInfoRecord)");
  leave("link.ends", Verdict::error, Lack::tables, "the SA's tables are cut short");
  leave("pkey.self", Verdict::skipped, Lack::key, "needs the SA key (--smkey-file)");
  leave("mcast.join", Verdict::skipped, Lack::writes, "needs --writes");
  leave("port.lmc", Verdict::skipped, Lack::subject, "needs a port with LMC above 0");
  leave("switch.get", Verdict::skipped, Lack::sight, "needs a switch that this port can see");
  std::ranges::stable_sort(cases, {}, &CaseResult::name);
  return cases;
}

Results some_results(unsigned seed, Rewording say) {
  std::mt19937 random(seed);
  Results results{.facts = {.host = "node"},
                  .notes = {say("The SA answered BUSY"), not_checked(say("the paths"), "--from"),
                            limit_note(say("The checks left out some"))}};
  for (CaseResult& result : cases_in(say)) {
    const unsigned draw = random() % 4;
    if (draw == 0) result = {.check = result.check, .verdict = Verdict::pass};
    if (draw != 1) results.cases.push_back(result);
  }
  return results;
}

// All that a report decides, without its words.
std::vector<std::string> outline_of(const Report& report) {
  const Diagnosis diagnosis = diagnose(report);
  std::vector<std::string> lines{conclude(report).word + conclude(report).detail(),
                                 fmt::format("{} {} {}", diagnosis.unchecked.size(),
                                             diagnosis.notes.size(), diagnosis.next_step.empty())};
  for (const Cause& cause : diagnosis.causes) {
    lines.push_back(fmt::format("{} {} {} {} {} {}: {}", to_text(cause.verdict),
                                cause.fails_the_run, cause.in_baseline, cause.cuts_off,
                                cause.sightings.size(), cause.culprit.guids().size(),
                                fmt::join(check_ids(cause.cases), " ")));
    lines.push_back(cause.remedy);
  }
  for (const auto* section : {&diagnosis.skipped, &diagnosis.inapplicable}) {
    lines.emplace_back("a section");
    for (const Reason& reason : *section)
      lines.push_back(list_of(check_ids(reason.cases), SIZE_MAX));
  }
  return lines;
}

Report report_of(unsigned seed, Rewording say, bool stored) {
  const auto results = [&](unsigned own_seed) {
    Results made = some_results(own_seed, say);
    if (!stored) return made;
    Results read = parse_report({"stored", json_report({.results = made})}).results;
    // The scope comes from the catalogue, and no suite is linked into these tests.
    for (size_t at = 0; at < read.cases.size(); ++at) read.cases[at].check = made.cases[at].check;
    return read;
  };
  Report report{.results = results(seed)};
  if (seed % 2 == 0)
    report.baseline =
        std::make_shared<Comparison>(compare_with_baseline(results(seed + 1), report.results));
  return report;
}

TEST(Wording, ScramblingEveryMessageChangesNoVerdictCauseOrSection) {
  std::set<std::vector<std::string>> seen;
  for (unsigned seed = 0; seed < 40; ++seed) {
    const std::vector<std::string> outline = outline_of(report_of(seed, as_it_is, false));
    ASSERT_EQ(outline_of(report_of(seed, scrambled, false)), outline) << seed;
    ASSERT_EQ(outline_of(report_of(seed, scrambled, true)), outline) << seed;
    seen.insert(outline);
  }
  EXPECT_GT(seen.size(), 30);
}

// The test above must fail for code that reads words back, as that for old files does.
TEST(Wording, ScramblingShowsUpCodeThatReadsIt) {
  const auto outline_after_reading = [](Rewording say, bool stored) {
    Report report = report_of(1, say, stored);
    migrate({}, report.results);
    return outline_of(report);
  };
  for (const bool stored : {false, true})
    EXPECT_NE(outline_after_reading(scrambled, stored), outline_after_reading(as_it_is, stored));
}

TEST(Wording, ScramblingChangesNoGroupOfMergedHosts) {
  const auto groups_in = [](Rewording say) {
    Merger merger({});
    for (unsigned seed = 0; seed < 6; ++seed) {
      Report report{.results = some_results(seed, say)};
      report.results.facts.host += std::to_string(seed);
      add_error(report.results, {.id = "run.connect"},
                say(fmt::format("mlx5_0/1 ({}) is down", to_text(Guid{seed % 2}))));
      merger.add(report.results.facts.host, report);
    }
    const Report merged = std::move(merger).finish();
    std::multiset<std::pair<std::string, std::vector<std::string>>> groups;
    for (const HostGroup& group : merged.fleet->groups)
      groups.emplace(group.case_name, group.hosts);
    return groups;
  };
  EXPECT_EQ(groups_in(scrambled), groups_in(as_it_is));
}

}  // namespace ibconform::wording_test
