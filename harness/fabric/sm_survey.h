// The SMs of a fabric. The master's list is not enough: it leaves out an SM that has another
// sm_key, and shows each of the others as it was at the last sweep. So an SM can be asked itself,
// with one Get(SMInfo), unless its port would count that as an M_Key violation.
#pragma once

#include "harness/fabric/fabric.h"

namespace ibconform {

struct SurveyedSm {
  enum class Word { not_needed, given, silent, out_of_reach };

  Guid guid{};
  Lid lid{};
  uint8_t priority = 0;
  std::optional<SmState> state;  // By its own word, or else by the master's list.
  bool listed = false;           // By the master. Otherwise its port has IsSM.
  Word word = Word::not_needed;

  // It says that it is master, or it could be and cannot be asked, and the master ignores it.
  bool is_rival() const {
    return !listed && (state == SmState::master || word == Word::out_of_reach);
  }
};

enum class AskSms {
  doubtful,  // Those that are not listed as standby. A healthy fabric gets no SMP.
  all,
};

// In the order of the master's list, and then of LID.
std::vector<SurveyedSm> survey_sms(Fabric& fabric, AskSms whom);

inline constexpr const char* rival_sm_remedy =
    "Give both SMs the same sm_key in opensm.conf, and restart the one that should be standby. "
    "Then send the master a SIGHUP, or the ports go on asking the other. "
    "Beside OpenSM 3.3.20 or older, a newer one needs sm_key 0.";

}  // namespace ibconform
