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
#include "harness/results/deviations.h"
#include "harness/results/fleet.h"

namespace ibconform {
namespace {

constexpr size_t longest_value = 160;

Subject subject_of_part(const Subject::Part& part) {
  return std::visit([](const auto& each) { return Subject(each); }, part);
}

// A drill puts "step 2 (event): " or "before the first step: " before the object.
void split_off_step(Clue& clue) {
  constexpr std::string_view start = "before the first step: ";
  const std::vector<Subject::Part>& parts = clue.seen.finding->object.parts();
  const auto* words = parts.empty() ? nullptr : std::get_if<std::string>(&parts.front());
  if (!words) return;
  if (words->starts_with(start)) {
    clue.step = "the start";
    clue.object = words->substr(start.size());
  } else if (const size_t end = words->find("): ");
             words->starts_with("step ") && end != std::string::npos) {
    clue.step = words->substr(0, end + 1);
    clue.object = words->substr(end + 3);
  } else {
    return;
  }
  for (const Subject::Part& part : std::span(parts).subspan(1))
    clue.object += subject_of_part(part);
}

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
    if (finding.remedy.starts_with(no_remedy_needed)) return;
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
    split_off_step(clue);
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
    const std::string& variant = clue.seen.result->variant;
    if (report_.qualification) clue.scenario = variant.substr(0, variant.find('/'));
    clue.ports = clue.object.guids();
    std::erase(clue.ports, own_port_);
    clue.rank = rank_of(clue.check(), clue.seen.finding);
    clue.cuts_off = clue.seen.finding && advice_for(clue.check(), clue.seen.finding).cuts_off;
    clue.line = fmt::format("{}: {}: {}: {}", clue.check(), clue.symptom(), clue.object,
                            clue.seen.finding ? clue.seen.finding->request : "");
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
  // The number of a switch's port is in the words around it.
  if (const auto* words = first == parts.begin() ? nullptr : std::get_if<std::string>(&first[-1]);
      words && words->starts_with("port ") && words->ends_with(" of "))
    ports = *words;
  for (auto part = first; part != last; ++part) ports += subject_of_part(*part);
  if (const auto* words = last == parts.end() ? nullptr : std::get_if<std::string>(&*last);
      words && words->starts_with(" port "))
    ports += words->substr(0, words->find_first_not_of("0123456789", sizeof " port"));
  return ports;
}

std::string without_field(const std::string& value) {
  const size_t colon = value.find(": ");
  return colon == std::string::npos ? value : value.substr(colon + 2);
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
      "the SA's answer to {}{} is at fault: {}{}",
      finding.request.substr(0, finding.request.find(')') + 1),
      object.empty() ? "" : " about " + shortened(ports_of(clue.object).text(), longest_value),
      finding.symptom, mismatch_in(finding));
}

std::string sentence_of_finding(const Clue& clue) {
  const Finding& finding = *clue.seen.finding;
  const Finding at_its_step{.symptom = finding.symptom, .object = clue.object};
  const std::string_view form = advice_for(clue.check(), &at_its_step).sentence;
  const bool lacks_request = finding.request.empty() && form.find("{request}") != form.npos;
  if (form.empty() || lacks_request || clue.weight == Verdict::error) return plain_sentence(clue);
  const std::string expected = shortened(finding.expected, longest_value);
  const std::string actual = shortened(finding.actual, 2 * longest_value);
  return fmt::format(fmt::runtime(form), fmt::arg("object", clue.object.text()),
                     fmt::arg("symptom", finding.symptom), fmt::arg("request", finding.request),
                     fmt::arg("expected", expected), fmt::arg("actual", actual),
                     fmt::arg("before", without_field(expected)),
                     fmt::arg("after", without_field(actual)));
}

std::string sentence_of_case(const CaseResult& result) {
  const std::string reason = printable(result.reason);
  if (result.check.id.starts_with("run.") || result.verdict > Verdict::error) return reason;
  if (result.verdict == Verdict::error) return "a check could not tell: " + reason;
  if (result.verdict == Verdict::warning) return reason;
  return fmt::format("what passed in the baseline {}: {}",
                     result.verdict == Verdict::skipped ? "was skipped" : "is a known deviation",
                     reason);
}

}  // namespace

std::string Clue::record() const {
  if (!seen.finding) return {};
  const std::string_view first_word =
      std::string_view(seen.finding->request).substr(0, seen.finding->request.find(' '));
  const size_t open = first_word.find('(');
  if (open == std::string::npos || !first_word.ends_with(')')) return {};
  return std::string(first_word.substr(open + 1, first_word.size() - open - 2));
}

bool Clue::blames_the_sa() const {
  return seen.finding && weight != Verdict::error &&
         (!is_about_the_fabric(check()) || symptom() == "table refused" ||
          symptom() == "malformed reply");
}

std::vector<Clue> clues_in(const Report& report) { return ClueFinder(report).all(); }

Subject culprit_in(const Subject& subject) {
  constexpr std::string_view example = "partition 0x0000";
  const Subject ports = ports_of(subject);
  const auto* words =
      ports == subject ? nullptr : std::get_if<std::string>(&subject.parts().front());
  const size_t at = words ? words->find("partition 0x") : std::string::npos;
  return at == std::string::npos ? ports : words->substr(at, example.size()) + ", at " + ports;
}

std::string sentence_of(const Clue& clue) {
  std::string text =
      clue.seen.finding ? sentence_of_finding(clue) : sentence_of_case(*clue.seen.result);
  if (!clue.step.empty())
    text = fmt::format("after {} of {}: {}", clue.step, clue.seen.result->variant, text);
  if (!clue.scenario.empty() && clue.step.empty())
    text = fmt::format("in scenario {}: {}", clue.scenario, text);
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
      text += std::visit([](const auto& each) { return Subject(each).text(); }, part);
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
  const Subject ports = culprit_in(clue.object);
  if (!clue.step.empty()) {
    return fmt::format("{} of {}", clue.step, clue.seen.result->variant) +
           (ports.empty() ? "" : ", at " + ports);
  }
  if (!clue.blames_the_sa() && !clue.scenario.empty())
    return "scenario " + clue.scenario + (ports.guids().empty() ? "" : ", at " + ports);
  if (!clue.blames_the_sa() || clue.record().empty()) return ports;
  const std::string answers = "the SA's answers about " + clue.record();
  return ports.guids().empty() && ports.lids().empty() ? answers : answers + ", as for " + ports;
}

}  // namespace ibconform
