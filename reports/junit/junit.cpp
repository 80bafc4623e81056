#include "reports/junit/junit.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <pugixml.hpp>
#include <sstream>

#include "harness/base/text.h"
#include "harness/diagnosis/advice.h"
#include "harness/results/run_steps.h"
#include "harness/trials/candidate.h"
#include "reports/console/console.h"

namespace ibconform {
namespace {

// GitLab refuses a file above 30 MB. The JSON report has what these leave out.
constexpr size_t most_evidence_findings = 20;
constexpr size_t most_affected = 20;
constexpr size_t most_evidence_bytes = 8192;

void set(pugi::xml_node node, const char* name, const std::string& value) {
  node.append_attribute(name) = printable(value).c_str();
}

std::string seconds_text(double seconds) { return fmt::format("{:.3f}", seconds); }

std::string message_of(const CaseResult& result) {
  if (result.findings.empty() || result.verdict == Verdict::known) return result.reason;
  const Finding& first = result.findings[0];
  std::string message = first.symptom;
  if (const Subject place = first.place(); !place.empty()) message += ": " + place.text();
  if (result.findings.size() > 1) {
    message += fmt::format(" (and {} more)", result.findings.size() - 1);
  }
  return message;
}

// At most one for a case: Jenkins lets a skip hide a failure, and GitLab does the opposite.
std::string element_for(const Report& report, const CaseResult& result) {
  if (fails_the_run(report, result)) return "failure";
  if (result.verdict == Verdict::error) return "error";
  return result.verdict == Verdict::pass ? "" : "skipped";
}

pugi::xml_node add_suite(pugi::xml_node root, const std::string& topic, const Report& report) {
  const RunFacts& facts = report.results.facts;
  pugi::xml_node suite = root.append_child("testsuite");
  set(suite, "name", "ibconform." + topic);
  set(suite, "timestamp", facts.started);
  set(suite, "hostname", facts.host);
  std::vector<std::pair<std::string, std::string>> properties{
      {"version", facts.version},
      {"port", facts.port},
      {"port_guid", facts.port_guid},
      {"sm", facts.sm},
      {"trusted", facts.trusted ? "true" : "false"},
      {"level", to_text(facts.level)},
      {"seed", std::to_string(facts.seed)}};
  if (report.candidate) {
    for (const auto& [name, value] : report.candidate->facts()) {
      properties.emplace_back("candidate." + name, value);
    }
  }
  pugi::xml_node list = suite.append_child("properties");
  for (const auto& [name, value] : properties) {
    const pugi::xml_node property = list.append_child("property");
    set(property, "name", name);
    set(property, "value", value);
  }
  return suite;
}

void add_test(pugi::xml_node suite, const CaseResult& result, const std::string& element) {
  pugi::xml_node test = suite.append_child("testcase");
  set(test, "classname", "ibconform." + result.check.id);
  // Some readers show the name alone, and GitLab drops repeated ones.
  set(test, "name", result.name());
  set(test, "time", seconds_text(result.seconds));
  if (element.empty()) return;
  const pugi::xml_node outcome = test.append_child(element.c_str());
  const bool relabelled = element == "skipped" && result.verdict != Verdict::skipped;
  set(outcome, "type", to_text(result.verdict));
  set(outcome, "message", (relabelled ? to_text(result.verdict) + ": " : "") + message_of(result));
  outcome.text() = evidence_of(result).c_str();
}

void set_count(pugi::xml_node node, const char* name, const char* xpath) {
  node.append_attribute(name) = node.select_nodes(xpath).size();
}

void set_totals(pugi::xml_node node, double seconds) {
  set_count(node, "tests", ".//testcase");
  set_count(node, "failures", ".//failure");
  set_count(node, "errors", ".//error");
  set(node, "time", seconds_text(seconds));
}

// Without this case, a run that was cut short or checked nothing would read as green.
std::optional<CaseResult> unexplained_gap(const Report& report) {
  const Results& results = report.results;
  const Conclusion conclusion = conclude(report);
  const bool has_gap =
      !results.incomplete.empty() || conclusion.status == ExitStatus::could_not_test;
  const auto explains = [&](const CaseResult& result) {
    return element_for(report, result) == "error";
  };
  if (!has_gap || std::ranges::any_of(results.cases, explains)) return std::nullopt;
  return CaseResult{.check = run_step::complete,
                    .reason = results.incomplete.empty()
                                  ? "nothing was checked: " + conclusion.counts
                                  : results.incomplete};
}

}  // namespace

std::string evidence_of(const CaseResult& result) {
  std::string text = printable(rule_of(result.check)) + '\n';
  if (!result.reason.empty()) text += printable(result.reason) + '\n';
  if (result.findings.empty() && result.verdict >= Verdict::warning)
    text += "remedy: " + printable(remedy_for(result)) + '\n';
  size_t shown = 0;
  for (const Finding& finding : result.findings) {
    if (shown == most_evidence_findings || text.size() > most_evidence_bytes) {
      return text + fmt::format("\n... and {} more\n", result.findings.size() - shown);
    }
    text += '\n' + printable(finding.symptom) + '\n' + finding_text(finding, "  ", most_affected);
    if (const std::string remedy = remedy_for(result, finding); !remedy.empty())
      text += "  remedy    " + printable(remedy) + '\n';
    ++shown;
  }
  return text;
}

std::string junit_report(const Report& report) {
  pugi::xml_document document;
  pugi::xml_node declaration = document.append_child(pugi::node_declaration);
  set(declaration, "version", "1.0");
  set(declaration, "encoding", "UTF-8");
  const pugi::xml_node root = document.append_child("testsuites");
  set(root, "name", "ibconform " + report.command);

  std::map<std::string, std::pair<pugi::xml_node, double>> suites;  // Each with its seconds.
  const auto add = [&](const CaseResult& result) {
    const std::string topic = result.check.topic();
    auto& [suite, seconds] = suites[topic];
    if (!suite) suite = add_suite(root, topic, report);
    add_test(suite, result, element_for(report, result));
    seconds += result.seconds;
  };
  // A step outside the checks can go wrong twice, and GitLab drops a repeated name.
  std::map<std::string, unsigned> uses;
  for (CaseResult result : report.results.cases) {
    if (const unsigned use = ++uses[result.name()]; use > 1) result.variant += std::to_string(use);
    add(result);
  }
  if (const auto gap = unexplained_gap(report)) add(*gap);

  for (const auto& [topic, suite] : suites) {
    set_totals(suite.first, suite.second);
    set_count(suite.first, "skipped", ".//skipped");
  }
  set_totals(root, report.results.facts.seconds);

  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace ibconform
