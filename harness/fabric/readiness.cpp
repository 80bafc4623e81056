#include "harness/fabric/readiness.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/text.h"

namespace ibconform {
namespace {

std::optional<std::string> why_unsettled(const SurveyedSm& sm, const Subject& name) {
  if (sm.is_rival()) {
    return fmt::format("{} {}\n{}", name,
                       sm.state
                           ? "is a second master"
                           : "runs an SM that the master does not list, and may be a second master",
                       rival_sm_remedy);
  }
  if (!sm.listed && sm.state) {
    return fmt::format("the master does not list the SM at {}\n{}", name, rival_sm_remedy);
  }
  // Any program can set IsSM, so silence counts only against an SM that the master knows.
  const bool silent = sm.listed && sm.word == SurveyedSm::Word::silent;
  if (!silent && sm.state != SmState::discovering) return std::nullopt;
  return fmt::format("the SM at {} {}\nIt could not take over. Read its log, and restart it.", name,
                     silent ? "does not answer" : "is still discovering");
}

}  // namespace

std::optional<std::string> why_sms_are_not_ready(Fabric& fabric,
                                                 const std::vector<SurveyedSm>& sms) {
  const size_t masters = std::ranges::count_if(
      sms, [](const SurveyedSm& sm) { return sm.listed && sm.state == SmState::master; });
  if (masters != 1) return fmt::format("the SA lists {}", count_of(masters, "master SM"));
  for (const SurveyedSm& sm : sms) {
    if (auto reason = why_unsettled(sm, fabric.label(sm.lid))) return reason;
  }
  return std::nullopt;
}

}  // namespace ibconform
