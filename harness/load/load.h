// What a load test measured.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace ibconform {

// Counts of latencies, in buckets at most 1/32 wide. Every host uses the same buckets, so adding
// histograms loses nothing.
class Histogram {
 public:
  void add(uint64_t microseconds, uint64_t count = 1);
  void add(const Histogram& other);

  uint64_t count() const { return count_; }
  // The top of the bucket below which this share of the samples lies; 0 if there are none.
  double percentile_ms(double share) const;
  // By the highest latency that a bucket holds, in microseconds.
  const std::map<uint64_t, uint64_t>& buckets() const { return buckets_; }

 private:
  std::map<uint64_t, uint64_t> buckets_;
  uint64_t count_ = 0;
};

// One rate, held for a while.
struct LoadStep {
  double offered = 0;     // Requests a second.
  double throughput = 0;  // Answers a second.
  uint64_t lost = 0;      // Never answered, or turned away as busy.
  uint64_t wrong = 0;
  bool sustained = true;
  unsigned hosts = 1;
  Histogram latency;  // Of the answers, from when each request was due.

  uint64_t requests() const { return latency.count() + lost; }
  double loss_percent() const;
  // Adds what another host measured at the same time.
  void add(const LoadStep& other);
};

struct LoadTest {
  std::string mix;
  std::vector<LoadStep> steps;
};

// The steps as a table for people.
std::vector<std::string> load_columns();
std::vector<std::vector<std::string>> load_rows(const LoadTest& load);

}  // namespace ibconform
