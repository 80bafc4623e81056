// Why each check matters, and what to do when it finds something: a file for each subject.
#pragma once

#include "harness/diagnosis/advice.h"

namespace ibconform {

constexpr std::string_view report_the_bug =
    "Report it to the SM's maker, with a bundle or a trace. If you can live with "
    "it, list it in a file for `--deviations`.";

extern const std::vector<Advice> run_advice;
extern const std::vector<Advice> fabric_advice;
extern const std::vector<Advice> peers_advice;
extern const std::vector<Advice> intent_advice;
extern const std::vector<Advice> configuration_advice;
extern const std::vector<Advice> drills_advice;
extern const std::vector<Advice> watch_advice;
extern const std::vector<Advice> hosts_advice;
extern const std::vector<Advice> sa_advice;

}  // namespace ibconform
