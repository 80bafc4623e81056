#include "tools/ibconform/rehearsal/candidate.h"

#include <fmt/core.h>

#include "harness/base/text.h"
#include "harness/results/report.h"
#include "tools/lab/core/lab.h"
#include "tools/lab/process/checksum.h"
#include "tools/lab/process/pool.h"
#include "tools/lab/sm/banner.h"

namespace ibconform {
namespace {

// For a program whose --version does not call it OpenSM. Returns what its log calls it, if
// anything.
std::string banner_in_a_lab(const lab::Path& program, std::string_view flag,
                            lab::Clock::duration patience) {
  lab::Lab lab(lab::fat_tree(2),
               {.opensm = program,
                .patience = std::chrono::duration_cast<std::chrono::seconds>(patience / 2),
                .idle_hosts = true});
  lab.try_to_start();
  lab::SubnetManager& sm = lab.managers().front();
  if (sm.phase() == lab::SmPhase::dead && !sm.has_opened_port()) {
    throw UsageError(fmt::format("{}: {} is not OpenSM or another SM, as it opens no port: {}",
                                 flag, program.string(), sm.last_state()));
  }
  return printable(lab::version_in(lab::remarks_in(sm.said())));
}

}  // namespace

Finding finding_of(const lab::Complaint& complaint) {
  const bool is_for_another = complaint.kind == lab::Complaint::Kind::other_sm;
  return {.symptom = is_for_another ? "options for another SM" : "configuration not followed",
          .object = printable(complaint.place),
          .expected = "that the candidate follows it",
          .actual = printable(complaint.problem),
          .advisory = complaint.kind == lab::Complaint::Kind::caution};
}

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
    result.findings.push_back(finding_of({place, problem + advice, kind}));
  }
  if (!excused.empty())
    notes.push_back(fmt::format("Accepted, as {}: {}", why_absent, list_of(excused, 10)));
  return result;
}

void withhold_pass(CaseResult& result, const std::string& what, std::vector<Note>& notes) {
  if (result.verdict == Verdict::pass) result.skip(Lack::other, lab::log_not_understood);
  // First, as the screen shows only a few. A filter may hide the case itself.
  notes.emplace(notes.begin(),
                fmt::format("As {}, it is not known {}", lab::log_not_understood, what),
                Note::Kind::twin_limit);
}

Candidate::Program identified(const lab::Path& program, std::string_view flag,
                              lab::Clock::duration patience) {
  Candidate::Program sm{printable(program.string()), "", lab::sha256_of_file(program)};
  const auto banner = [&] {
    const std::string said = lab::banner_of_program(program);
    return said.empty() ? banner_in_a_lab(program, flag, patience) : said;
  };
  lab::run_jobs({{banner, patience}}, 1, [&](size_t, const lab::JobOutcome& said) {
    if (!said.failure.empty()) throw CouldNotTest(sm.path + " --version: " + said.failure);
    sm.version = said.bytes;
    return true;
  });
  return sm;
}

Candidate candidate_of(const lab::SubnetManager& sm, const lab::Site& site) {
  const std::vector<lab::Remark> remarks = lab::remarks_in(sm.said());
  const lab::Path& program = sm.setup.opensm.program;
  Candidate candidate{.path = printable(program.string()),
                      .version = printable(lab::version_in(remarks)),
                      .sha256 = lab::sha256_of_file(program),
                      .routing_engine = printable(lab::routing_engine_that_ran(site, remarks))};
  if (candidate.version.empty() && sm.has_opened_port()) candidate.version = sm.banner();
  for (const lab::SiteFile& file : site.files) {
    candidate.files.push_back({file.role, printable(file.path),
                               file.unreadable.empty() ? lab::sha256_of(file.content) : ""});
  }
  return candidate;
}

}  // namespace ibconform
