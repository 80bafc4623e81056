// Why each check matters, and what to do when it finds something: a file for each subject.
#pragma once

#include "harness/diagnosis/advice.h"

namespace ibconform {

constexpr std::string_view report_the_bug =
    "Report it to the SM's maker, with the file that `--trace FILE` writes. If you can live with "
    "it, list it in a file for `--deviations`.";

std::span<const Advice> run_advice();
std::span<const Advice> fabric_advice();
std::span<const Advice> peers_advice();
std::span<const Advice> intent_advice();
std::span<const Advice> configuration_advice();
std::span<const Advice> drills_advice();
std::span<const Advice> watch_advice();
std::span<const Advice> hosts_advice();
std::span<const Advice> sa_advice();

}  // namespace ibconform
