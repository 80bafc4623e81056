#include "tools/ibconform/rehearsal/candidate.h"

#include <fmt/core.h>

#include "harness/base/text.h"
#include "harness/results/report.h"
#include "tools/lab/process/checksum.h"

namespace ibconform {

CaseResult configuration_case(const std::vector<lab::Complaint>& complaints,
                              const std::string& why_absent, std::vector<Note>& notes) {
  using Kind = lab::Complaint::Kind;
  CaseResult result{.check = configuration_check, .verdict = Verdict::pass};
  std::vector<std::string> excused;
  for (const auto& [place, problem, kind] : complaints) {
    const bool may_be_off = kind == Kind::unknown_port;
    if (may_be_off && !why_absent.empty()) {
      excused.push_back(printable(fmt::format("{} ({})", problem, place)));
      continue;
    }
    const char* advice = may_be_off
                             ? ". If it is of a host that was off, record the fabric again or give "
                               "--allow-hosts-off; if not, correct or remove it"
                             : "";
    result.findings.push_back({.symptom = "configuration not followed",
                               .object = printable(place),
                               .expected = "that the candidate follows it",
                               .actual = printable(problem + advice),
                               .advisory = kind == Kind::caution});
  }
  if (!excused.empty())
    notes.push_back(fmt::format("Accepted, as {}: {}", why_absent, list_of(excused, 10)));
  return result;
}

Candidate candidate_of(const lab::SubnetManager& sm, const lab::Site& site) {
  const std::vector<lab::Remark> remarks = lab::remarks_in(sm.said());
  const lab::Path& program = sm.setup.opensm.program;
  Candidate candidate{.path = printable(program.string()),
                      .version = printable(lab::version_in(remarks)),
                      .sha256 = lab::sha256_of_file(program),
                      .routing_engine = printable(lab::routing_engine_that_ran(site, remarks))};
  for (const lab::SiteFile& file : site.files) {
    candidate.files.push_back({file.role, printable(file.path),
                               file.unreadable.empty() ? lab::sha256_of(file.content) : ""});
  }
  return candidate;
}

}  // namespace ibconform
