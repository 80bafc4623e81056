#include "harness/diagnosis/clue.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "harness/base/hostlist.h"
#include "harness/base/screen.h"
#include "harness/base/text.h"
#include "harness/diagnosis/advice.h"
#include "harness/results/baseline.h"
#include "harness/results/fleet.h"

namespace ibconform {
namespace {

constexpr size_t longest_value = 160;

class ClueFinder {
 public:
  explicit ClueFinder(const Report& report) : report_(report) {
    if (!report.fleet) return;
    for (const HostGroup& group : report.fleet->groups)
      groups_.try_emplace({group.case_name, group.symptom}, &group);
  }

  std::vector<Clue> all() && {
    for (const CaseResult& result : report_.results.cases) add_case(result);
    return std::move(clues_);
  }

 private:
  void add_case(const CaseResult& result) {
    const bool fails = fails_the_run(report_, result);
    if (result.verdict <= Verdict::known) {
      // Only a baseline in which it passed makes such a case fail the run.
      if (fails) add({.seen = {&result, nullptr}, .weight = Verdict::fail, .fails_the_run = true});
      return;
    }
    if (result.findings.empty() || (result.verdict == Verdict::error && !report_.fleet))
      add({.seen = {&result, nullptr}, .weight = result.verdict, .fails_the_run = fails});
    for (const Finding& finding : result.findings) add_finding(result, finding, fails);
  }

  void add_finding(const CaseResult& result, const Finding& finding, bool case_fails) {
    if (finding.known) return;
    const bool mild = finding.advisory || result.verdict != Verdict::fail;
    Clue clue{.seen = {&result, &finding},
              .weight = mild ? Verdict::warning : Verdict::fail,
              .in_baseline = report_.baseline && report_.baseline->findings.has(result, finding),
              .object = finding.object};
    if (report_.fleet) {
      const auto found = groups_.find({result.name(), finding.symptom});
      if (found == groups_.end()) return;  // A known deviation.
      const HostGroup& group = *found->second;
      if (!finding.advisory) clue.weight = group.verdict;
      if (group.hosts != report_.fleet->reported || group.verdict == Verdict::error)
        clue.hosts = describe_hosts(group.hosts);
    }
    const bool counts = counts_as_failure(clue.weight, report_.results.facts.strict) ||
                        (report_.baseline && result.verdict == Verdict::warning);
    clue.fails_the_run = case_fails && counts;
    // A case can be worse with the same findings, as when a deviation is no longer listed.
    if (clue.fails_the_run && clue.in_baseline) {
      clue.in_baseline = has_news(result);
      clue.fails_the_run = !clue.in_baseline;
    }
    if (finding.step) clue.step = finding.step->number == 0 ? "the start" : finding.step->text();
    add(std::move(clue));
  }

  bool has_news(const CaseResult& result) {
    const auto [place, is_new] = news_.try_emplace(&result);
    if (is_new) {
      place->second = std::ranges::any_of(result.findings, [&](const Finding& finding) {
        return !report_.baseline->findings.has(result, finding);
      });
    }
    return place->second;
  }

  void add(Clue clue) {
    clue.ports = clue.object.guids();
    std::erase(clue.ports, own_port_);
    const Advice advice = advice_for(clue.check(), clue.seen.finding);
    clue.rank = advice.rank;
    clue.cuts_off = clue.seen.finding && advice.cuts_off;
    clues_.push_back(std::move(clue));
  }

  const Report& report_;
  Guid own_port_{parse_number(report_.results.facts.port_guid).value_or(0)};
  std::map<std::pair<std::string, std::string>, const HostGroup*> groups_;
  std::map<const CaseResult*, bool> news_;
  std::vector<Clue> clues_;
};

// From the first port that a subject names to the last; the whole of one that names none.
Subject ports_of(const Subject& subject) {
  const std::vector<Subject::Part>& parts = subject.parts();
  const auto is_port = [](const Subject::Part& part) {
    return std::holds_alternative<NamedPort>(part);
  };
  const auto first = std::ranges::find_if(parts, is_port);
  if (first == parts.end()) return subject;
  const auto last = std::find_if(parts.rbegin(), parts.rend(), is_port).base();
  Subject ports;
  for (auto part = first; part != last; ++part) ports += Subject::of(*part);
  return ports;
}

std::string mismatch_in(const Finding& finding) {
  if (finding.expected.empty()) return finding.actual.empty() ? "" : ": " + finding.actual;
  if (finding.symptom == finding.actual + " instead of " + finding.expected) return "";
  const std::string expected = "; expected " + shortened(finding.expected, longest_value);
  return finding.actual.empty() ? expected
                                : expected + ", got " + shortened(finding.actual, longest_value);
}

std::string plain_sentence(const Clue& clue) {
  const Finding& finding = *clue.seen.finding;
  const bool names_hosts = clue.object.text() == clue.hosts;
  const std::string object = names_hosts ? "" : clue.object.text();
  if (!clue.blames_the_sa() || clue.record().empty()) {
    return (object.empty() ? "" : shortened(object, 2 * longest_value) + ": ") + finding.symptom +
           mismatch_in(finding);
  }
  return fmt::format(
      "the SA's answer to {}{} is at fault: {}{}", finding.request.call(),
      object.empty() ? "" : " about " + shortened(ports_of(clue.object).text(), longest_value),
      finding.symptom, mismatch_in(finding));
}

std::string sentence_of_finding(const Clue& clue) {
  const Finding& finding = *clue.seen.finding;
  const std::string_view form = advice_for(clue.check(), &finding).sentence;
  const bool lacks_request = finding.request.text.empty() && form.find("{request}") != form.npos;
  if (form.empty() || lacks_request || clue.weight == Verdict::error) return plain_sentence(clue);
  const std::string expected = shortened(finding.expected, longest_value);
  const std::string actual = shortened(finding.actual, 2 * longest_value);
  const auto without_field = [&](const std::string& value) {
    return value.substr(finding.field.empty() ? 0
                                              : std::min(finding.field.size() + 2, value.size()));
  };
  return fmt::format(fmt::runtime(form), fmt::arg("object", clue.object.text()),
                     fmt::arg("symptom", finding.symptom),
                     fmt::arg("request", finding.request.text), fmt::arg("expected", expected),
                     fmt::arg("actual", actual), fmt::arg("before", without_field(expected)),
                     fmt::arg("after", without_field(actual)));
}

std::string sentence_of_case(const CaseResult& result) {
  const std::string reason = printable(result.reason);
  if (result.check.scope == Scope::run || result.verdict > Verdict::error) return reason;
  if (result.verdict == Verdict::error) return "a check could not tell: " + reason;
  if (result.verdict == Verdict::warning) return reason;
  return fmt::format("what passed in the baseline {}: {}",
                     result.verdict == Verdict::skipped ? "was skipped" : "is a known deviation",
                     reason);
}

}  // namespace

bool Clue::blames_the_sa() const {
  const Scope scope = seen.result->check.scope;
  return seen.finding && weight != Verdict::error &&
         (scope == Scope::sa || scope == Scope::host || seen.finding->is_an_unusable_reply());
}

std::vector<Clue> clues_in(const Report& report) { return ClueFinder(report).all(); }

Subject culprit_in(const Finding& finding) {
  if (!finding.culprit.empty()) return finding.culprit;
  const Subject ports = ports_of(finding.object);
  // The summary of a change is a sentence, and no name of anything.
  if (ports == finding.object)
    return finding.field.empty() || finding.rests_on.empty() ? ports : finding.rests_on;
  return finding.partition ? Subject::partition(*finding.partition) + ", at " + ports : ports;
}

std::string sentence_of(const Clue& clue) {
  std::string text =
      clue.seen.finding ? sentence_of_finding(clue) : sentence_of_case(*clue.seen.result);
  if (!clue.step.empty())
    text = fmt::format("after {} of {}: {}", clue.step, clue.seen.result->variant, text);
  if (!clue.scenario().empty() && clue.step.empty())
    text = fmt::format("in scenario {}: {}", clue.scenario(), text);
  if (!clue.hosts.empty()) text = fmt::format("on {}: {}", clue.hosts, text);
  if (text.ends_with('.')) text.pop_back();
  // A file's name, and any other word that is not all letters, keeps its spelling.
  const size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz");
  if (end != std::string::npos && text[end] == ' ')
    text[0] = static_cast<char>(std::toupper(text[0]));
  return text;
}

std::string short_text(const Subject& subject) {
  std::string text;
  for (const Subject::Part& part : subject.parts()) {
    const auto* port = std::get_if<NamedPort>(&part);
    if (port && !port->name.empty()) {
      text += '"' + port->name + '"' + (port->number ? fmt::format(" port {}", *port->number) : "");
    } else {
      text += Subject::of(part).text();
    }
  }
  return text;
}

std::string headline_of(const Clue& clue) {
  Clue brief = clue;
  brief.object = short_text(clue.object);
  if (!clue.blames_the_sa() || clue.symptom() == "table refused") return sentence_of(brief);
  const std::string record = clue.record();
  return (record.empty() ? clue.check() : record) + ": " + clue.symptom() +
         (clue.object.empty() ? "" : ", for " + short_text(ports_of(clue.object)));
}

Subject culprit_of(const Clue& clue) {
  if (!clue.hosts.empty()) return clue.hosts;
  const Subject ports = clue.seen.finding ? culprit_in(*clue.seen.finding) : Subject();
  if (!clue.step.empty()) {
    return fmt::format("{} of {}", clue.step, clue.seen.result->variant) +
           (ports.empty() ? "" : ", at " + ports);
  }
  if (!clue.blames_the_sa() && !clue.scenario().empty())
    return "scenario " + clue.scenario() + (ports.guids().empty() ? "" : ", at " + ports);
  if (!clue.blames_the_sa() || clue.record().empty()) return ports;
  const std::string answers = "the SA's answers about " + clue.record();
  return ports.guids().empty() && ports.lids().empty() ? answers : answers + ", as for " + ports;
}

}  // namespace ibconform
