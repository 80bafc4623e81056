#include "harness/load/load.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace ibconform {

void Histogram::add(uint64_t microseconds, uint64_t count) {
  constexpr int kept_bits = 6;
  const int dropped_bits = std::max(0, static_cast<int>(std::bit_width(microseconds)) - kept_bits);
  buckets_[microseconds | ((uint64_t{1} << dropped_bits) - 1)] += count;
  count_ += count;
}

void Histogram::add(const Histogram& other) {
  for (const auto& [top, count] : other.buckets_) add(top, count);
}

double Histogram::percentile_ms(double share) const {
  const double rank = std::ceil(share * static_cast<double>(count_));
  uint64_t seen = 0;
  for (const auto& [top, count] : buckets_) {
    seen += count;
    if (static_cast<double>(seen) >= rank) return static_cast<double>(top) / 1000;
  }
  return 0;
}

double LoadStep::loss_percent() const {
  return lost == 0 ? 0 : 100 * static_cast<double>(lost) / static_cast<double>(requests());
}

void LoadStep::add(const LoadStep& other) {
  offered += other.offered;
  throughput += other.throughput;
  lost += other.lost;
  wrong += other.wrong;
  sustained = sustained && other.sustained;
  hosts += other.hosts;
  latency.add(other.latency);
}

std::vector<std::string> load_columns() {
  return {"offered/s", "answered/s", "requests", "lost",   "wrong",    "p50 ms",
          "p90 ms",    "p99 ms",     "p99.9 ms", "max ms", "sustained"};
}

std::vector<std::vector<std::string>> load_rows(const LoadTest& load) {
  std::vector<std::vector<std::string>> rows;
  for (const LoadStep& step : load.steps) {
    std::vector<std::string> row = {
        fmt::format("{:.1f}", step.offered), fmt::format("{:.1f}", step.throughput),
        std::to_string(step.requests()), std::to_string(step.lost), std::to_string(step.wrong)};
    for (const double share : {0.5, 0.9, 0.99, 0.999, 1.0}) {
      const bool measured = step.latency.count() > 0;
      row.push_back(measured ? fmt::format("{:.2f}", step.latency.percentile_ms(share)) : "-");
    }
    row.emplace_back(step.sustained ? "yes" : "no");
    rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace ibconform
