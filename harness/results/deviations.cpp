#include "harness/results/deviations.h"

#include <algorithm>

#include "harness/base/json_file.h"
#include "harness/base/text.h"

namespace ibconform {
namespace {

constexpr size_t largest_file = 4 * mebibyte;

const std::vector<EmbeddedFile> built_in = {
#include "deviations.inc"
};

std::string words(const JsonValue& value) {
  const std::string_view text = trim(value.text());
  if (text.empty()) throw value.error("must not be empty");
  return printable(text);
}

const Deviation* listing(const Finding& finding, const CaseResult& result,
                         const std::vector<Deviation>& deviations) {
  const auto listed = std::ranges::find_if(
      deviations, [&](const Deviation& deviation) { return deviation.explains(result, finding); });
  return listed == deviations.end() ? nullptr : &*listed;
}

}  // namespace

bool Deviation::applies_to(const CaseResult& result) const {
  return check == result.check.id &&
         (variants.empty() || std::ranges::any_of(variants, [&](const std::string& glob) {
            return glob_matches(glob, result.variant);
          }));
}

bool Deviation::explains(const CaseResult& result, const Finding& finding) const {
  return applies_to(result) && lower_case(symptom) == lower_case(finding.symptom);
}

Verdict weight_of(const Finding& finding, const CaseResult& result,
                  const std::vector<Deviation>& deviations) {
  if (listing(finding, result, deviations)) return Verdict::known;
  const bool mild = finding.advisory || result.check.basis >= Basis::convention;
  return mild ? Verdict::warning : Verdict::fail;
}

void judge(CaseResult& result, const std::vector<Deviation>& deviations) {
  if (result.findings.empty()) return;
  Verdict worst = Verdict::known;
  for (const Finding& finding : result.findings) {
    worst = std::max(worst, weight_of(finding, result, deviations));
  }
  if (result.verdict == Verdict::error && !result.abandoned && worst != Verdict::fail) return;
  result.verdict = worst;
  result.reason =
      worst == Verdict::known ? listing(result.findings.back(), result, deviations)->summary : "";
}

std::vector<Deviation> parse_deviations(const TextFile& file, const std::vector<Check>& checks) {
  const JsonFile json(file, "ibconform-deviations", 1);
  std::vector<Deviation> deviations;
  for (const JsonValue& entry : json.root()["deviations"].items()) {
    entry.allow_only({"check", "variants", "symptom", "summary", "evidence", "only_when"});
    Deviation deviation{.check = lower_case(words(entry["check"])),
                        .symptom = words(entry["symptom"]),
                        .summary = words(entry["summary"]),
                        .evidence = words(entry["evidence"]),
                        .source = printable(file.path)};
    if (std::ranges::find(checks, deviation.check, &Check::id) == checks.end()) {
      throw entry["check"].error("there is no check " + deviation.check + "; see ibconform list");
    }
    for (const JsonValue& variant : entry.items_of("variants"))
      deviation.variants.push_back(words(variant));
    if (const auto condition = entry.find("only_when")) deviation.only_when = words(*condition);
    deviations.push_back(std::move(deviation));
  }
  return deviations;
}

std::vector<Deviation> load_deviations(const std::vector<std::string>& paths,
                                       const std::vector<Check>& checks) {
  std::vector<Deviation> all;
  const auto add = [&](const TextFile& file) {
    std::ranges::move(parse_deviations(file, checks), std::back_inserter(all));
  };
  for (const EmbeddedFile& file : built_in)
    add({"built-in " + std::string(file.name), std::string(file.content)});
  for (const std::string& path : paths) add(read_text_file(path, largest_file));
  return all;
}

}  // namespace ibconform
