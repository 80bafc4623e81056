// Random results of a run, for property tests. Every seed gives the same cases.
#pragma once

#include <random>
#include <string>

#include "harness/results/results.h"

namespace ibconform {

inline Results random_results(unsigned seed) {
  std::mt19937 random(seed);
  Results results{.facts = {.started = "2025-01-01T00:00:0" + std::to_string(random() % 10) + 'Z',
                            .host = "node" + std::to_string(seed),
                            .port = "mlx5_0/1",
                            .requests = random() % 1000}};
  for (const char* id : {"link.ends", "node.table", "path.mtu", "path.rate"}) {
    for (const char* variant : {"less", "greater"}) {
      CaseResult result{.check = {.id = id}, .variant = variant};
      result.verdict = static_cast<Verdict>(random() % (raw(Verdict::fail) + 1));
      if (result.verdict == Verdict::skipped || result.verdict == Verdict::error) {
        result.reason = "reason " + std::to_string(random() % 2);
      } else if (result.verdict != Verdict::pass) {
        for (size_t left = 1 + random() % 3; left > 0; --left) {
          const NamedPort port{"node", Guid{1 + random() % 99}, 1, static_cast<Lid>(left)};
          result.findings.push_back(
              {.symptom = "symptom " + std::to_string(random() % 2), .object = port});
        }
      }
      results.cases.push_back(result);
    }
  }
  return results;
}

}  // namespace ibconform
