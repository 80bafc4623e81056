// Since 2025 Linux lets an agent await only so many SA answers. It holds further
// requests back without a word, and their timeouts start only when they leave.
#pragma once

#include <cstddef>

namespace ibconform {

// A 32nd of the port's receive queue, which has 512 entries by default.
constexpr size_t requests_per_agent = 16;
// A descriptor holds 32 agents, and one is kept for Reports.
constexpr size_t most_sending_agents = 31;
// A MadPort sends at once while it awaits fewer answers than this. They all fit the receive queue.
constexpr size_t most_requests_in_flight = requests_per_agent * most_sending_agents;

}  // namespace ibconform
