#include "harness/results/migration.h"

#include <algorithm>
#include <span>

#include "harness/base/text.h"
#include "harness/results/run_steps.h"

namespace ibconform {
namespace {

template <class T>
struct OldWording {
  const char* glob;
  T meaning;
};

constexpr OldWording<Lack> old_lacks[] = {
    {"*--smkey-file*", Lack::key},        {"*--inventory*", Lack::inventory},
    {"*--writes", Lack::writes},          {"*--disruptive", Lack::disruptive},
    {"*--hardware", Lack::hardware},      {"needs *--*", Lack::option},
    {"*the run ended *", Lack::time},     {"no answer *", Lack::answer},
    {"the SA's *tables *", Lack::tables}, {"needs * see*", Lack::sight},
    {"needs *view*", Lack::sight},        {"needs *lab*", Lack::other},
    {"needs *", Lack::subject},           {"this fabric has nothing*", Lack::subject}};

constexpr OldWording<Note::Kind> old_gaps[] = {
    {"the twin *", Note::Kind::twin_limit},    {"not checked*", Note::Kind::limit},
    {"*not compared*", Note::Kind::limit},     {"*could not be told*", Note::Kind::limit},
    {"* judged without *", Note::Kind::limit}, {"* left out *", Note::Kind::limit}};

constexpr OldWording<Nuance> old_nuances[] = {
    {"The recording port, *limited member*", Nuance::lost_sight},
    {"Missing switch*", Nuance::whole_switch},
    {"*left partition*", Nuance::left_partition},
    {"*became a limited member*", Nuance::made_limited},
    {"SL *", Nuance::known_sl}};

template <class T, size_t Count>
T meaning_in(const std::string& words, const OldWording<T> (&wordings)[Count]) {
  const auto fits = [&](const OldWording<T>& each) { return glob_matches(each.glob, words); };
  const auto found = std::ranges::find_if(wordings, fits);
  return found == std::end(wordings) ? T{} : found->meaning;
}

// Takes a number that follows `start` off the front of `text`.
std::optional<uint64_t> take_number(std::string_view& text, std::string_view start) {
  if (!text.starts_with(start)) return std::nullopt;
  const size_t end = std::min(text.find_first_of(" ,:;)", start.size()), text.size());
  const auto number = parse_number(text.substr(start.size(), end - start.size()));
  if (number) text.remove_prefix(end);
  return number;
}

// Takes a port off the front of `text`, if one is there.
std::optional<NamedPort> take_port(std::string_view& text) {
  std::string_view rest = text;
  NamedPort port;
  if (const auto lid = take_number(rest, "LID ")) {
    port.lid = static_cast<Lid>(*lid);
  } else if (text.starts_with('"')) {
    // A description has 64 bytes, each of which may be escaped, and may hold quotes itself.
    const std::string_view start = text.substr(0, 512);
    const size_t close = start.substr(0, start.find(" (0x")).rfind('"');
    port.name = text.substr(1, close - 1);
    rest.remove_prefix(close + 1);
    port.number = take_number(rest, " port ");
    port.guid = Guid{take_number(rest, " (").value_or(0)};
    if (const auto own = take_number(rest, ", LID ")) port.lid = static_cast<Lid>(*own);
    rest.remove_prefix(std::min<size_t>(rest.size(), 1));
  }
  if (rest.size() == text.size() ||
      Subject(port).text() != text.substr(0, text.size() - rest.size())) {
    return std::nullopt;
  }
  text = rest;
  return port;
}

// The first release names a partition by its full member's key.
std::string without_membership_bits(std::string words) {
  constexpr std::string_view start = "partition 0x";
  for (size_t at = 0; (at = words.find(start, at)) != std::string::npos;) {
    at += start.size();
    if (const auto digit = parse_hex(words.substr(at, 1)))
      words[at] = static_cast<char>('0' + *digit % 8);
  }
  return words;
}

// A port that could not connect was named with its GUID, which gave each host a reason of its own.
std::string without_port_guids(std::string reason) {
  constexpr size_t length = std::string_view(" (0x0123456789abcdef)").size();
  for (size_t at = 0; (at = reason.find(" (0x", at)) != reason.npos; ++at) {
    if (reason.find(')', at) == at + length - 1) reason.erase(at, length);
  }
  return reason;
}

// The number of a switch's port stood in the words before or after the switch.
Subject with_numbered_ports(const Subject& old) {
  std::vector<Subject::Part> parts = old.parts();
  for (size_t at = 0; at < parts.size(); ++at) {
    auto* words = std::get_if<std::string>(&parts[at]);
    if (!words) continue;
    std::string_view rest = *words;
    auto* before = at > 0 ? std::get_if<NamedPort>(&parts[at - 1]) : nullptr;
    if (const auto number = before ? take_number(rest, " port ") : std::nullopt)
      before->number = *number;
    const size_t last = std::min(rest.rfind("port "), rest.size());
    std::string_view end = rest.substr(last);
    auto* after = at + 1 < parts.size() ? std::get_if<NamedPort>(&parts[at + 1]) : nullptr;
    if (const auto number = take_number(end, "port "); after && number && end == " of ") {
      after->number = *number;
      rest = rest.substr(0, last);
    }
    *words = without_membership_bits(std::string(rest));
  }
  Subject subject;
  for (const Subject::Part& part : parts) subject += Subject::of(part);
  return subject;
}

// A drill put "step 2 (event): " or "before the first step: " before the object.
void split_off_step(Finding& finding) {
  const std::vector<Subject::Part> parts = finding.object.parts();
  const auto* words = parts.empty() ? nullptr : std::get_if<std::string>(&parts.front());
  if (!words) return;
  std::string_view rest = *words;
  DrillStep step{take_number(rest, "step ").value_or(0)};
  if (step.number > 0 && rest.starts_with(" (")) step.event = rest.substr(2, rest.find("): ") - 2);
  if (!words->starts_with(step.text() + ": ")) return;
  finding.object = words->substr(step.text().size() + 2);
  for (const Subject::Part& part : std::span(parts).subspan(1)) finding.object += Subject::of(part);
  finding.step = step;
}

void migrate(Finding& finding, Scope scope) {
  split_off_step(finding);
  finding.object = with_numbered_ports(finding.object);
  for (Subject& other : finding.affected) other = with_numbered_ports(other);
  finding.nuance = meaning_in(finding.object.text(), old_nuances);
  finding.known = finding.remedy.starts_with("None, as this is a known deviation");
  if (scope == Scope::changes)
    finding.field = finding.expected.substr(0, finding.expected.find(": "));
  Asked& asked = finding.request;
  const std::string call = asked.text.substr(0, asked.text.find(' '));
  if (const size_t open = call.find('('); open != call.npos && call.ends_with(')')) {
    asked.method = call.substr(0, open);
    asked.record = call.substr(open + 1, call.size() - open - 2);
  }
}

}  // namespace

Subject subject_in(std::string_view text) {
  Subject subject;
  while (!text.empty()) {
    if (const auto port = take_port(text)) {
      subject += *port;
      continue;
    }
    const std::string word(text.substr(0, std::max<size_t>(text.find(' '), 1)));
    const size_t equals = word.find('=');
    subject += equals == word.npos ? Subject(word)
                                   : RecordKey{word.substr(0, equals), word.substr(equals + 1)};
    text.remove_prefix(word.size());
  }
  return subject;
}

void migrate(const std::vector<std::string>& notes, Results& stored) {
  for (const std::string& note : notes) stored.notes.emplace_back(note, meaning_in(note, old_gaps));
  for (CaseResult& result : stored.cases) {
    result.lack = meaning_in(result.reason, old_lacks);
    if (result.check.id == run_step::connect.id) result.reason = without_port_guids(result.reason);
    result.required = result.reason.starts_with("required, but skipped");
    for (Finding& finding : result.findings) migrate(finding, result.check.scope);
  }
}

}  // namespace ibconform
