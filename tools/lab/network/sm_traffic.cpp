#include "tools/lab/network/sm_traffic.h"

#include <algorithm>

#include "tools/lab/network/port_info.h"
#include "tools/lab/network/traps.h"

namespace ibconform::lab {
namespace {

constexpr auto memory_for_traps = std::chrono::milliseconds(5200);
constexpr unsigned long_streak = 7;
constexpr size_t discoveries_kept = 16;

}  // namespace

void SmTraffic::note_discovery(PortAddress sm) {
  std::deque<Clock::time_point>& times = discoveries_[sm];
  times.push_front(Clock::now());
  times.resize(std::min(times.size(), discoveries_kept));
}

void SmTraffic::note_smp(Packet& request) {
  const bool is_light = !request.is_set() && (request.attribute() == UMAD_SM_ATTR_SWITCH_INFO ||
                                              request.attribute() == UMAD_SM_ATTR_NODE_DESC);
  if (!is_light) ++changes_;
}

void SmTraffic::note_sm_info(PortAddress asker, Packet& answer) {
  const uint8_t* info = answer.smp().data;
  const uint32_t state = get(info, IB_SMINFO_PRIO_F) << 4 | get(info, IB_SMINFO_STATE_F);
  uint32_t& known = sm_states_[{asker, get64(info, IB_SMINFO_GUID_F)}];
  if (known != state) ++changes_;
  known = state;
}

void SmTraffic::note_trap(Packet& trap) {
  Streak& streak = streaks_[{reinterpret_cast<char*>(trap.smp().data), UMAD_LEN_SMP_DATA}];
  const bool goes_on = streak.count > 0 && Clock::now() < streak.last + memory_for_traps;
  streak = {number_of_trap(trap), goes_on ? streak.count + 1 : 1, Clock::now()};
}

Clock::time_point SmTraffic::discovery_before(PortAddress sm, Clock::time_point time) const {
  const auto times = discoveries_.find(sm);
  if (times == discoveries_.end()) return time;
  const auto last = std::ranges::find_if(times->second, [&](auto each) { return each <= time; });
  return last == times->second.end() ? time : *last;
}

Clock::time_point SmTraffic::end_of_pause(uint16_t trap) const {
  Clock::time_point end;
  for (const auto& [notice, streak] : streaks_) {
    if (streak.trap != trap || streak.count < long_streak) continue;
    end = std::max(end, streak.last + memory_for_traps);
  }
  return end;
}

}  // namespace ibconform::lab
