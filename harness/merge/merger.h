// The results of many hosts, folded into one report.
#pragma once

#include <set>

#include "harness/load/load.h"
#include "harness/merge/subnets.h"
#include "harness/results/fleet.h"
#include "harness/results/report.h"
#include "harness/wire/types.h"

namespace ibconform {

struct MergeOptions {
  std::vector<std::string> expected_hosts;
  std::vector<PKey> partitions;  // That every host must hold.
  bool strict = false;
};

// Keeps, for each case, one example of each finding and a number for each host that has it.
class Merger {
 public:
  explicit Merger(MergeOptions options);

  // Throws UsageError if the file cannot be combined with those before it.
  void add(const std::string& path, const Report& report);
  Report finish() &&;

 private:
  struct Group {
    Finding example;
    std::vector<uint32_t> hosts;
  };
  struct MergedCase {
    CaseResult worst;  // Without findings.
    std::map<std::pair<Verdict, std::string>, Group> groups;
  };
  struct Source {
    std::string path;
    std::string host;
    std::string port;
  };

  void add_facts(const RunFacts& facts);
  void add_case(const CaseResult& result, uint32_t host);
  void add_load(const std::string& path, const LoadTest& load);
  void add_views(const Report& report, uint32_t host);
  void judge_partitions(const std::string& held, const std::string& port, uint32_t host);
  void judge_views();
  void judge_attendance(Fleet& fleet);
  std::vector<std::string> host_names() const;

  MergeOptions options_;
  std::vector<Source> sources_;
  std::vector<ReportingPort> ports_;
  std::map<std::pair<std::string, std::string>, uint32_t> by_port_;
  std::map<std::pair<std::string, std::string>, MergedCase> cases_;  // By check and variant.
  std::map<std::string, std::map<std::string, std::vector<uint32_t>>> views_;
  std::map<std::string, Note> gaps_;  // What any host could not check, by its sentence.
  Subnets subnets_;
  RunFacts facts_;
  std::string last_start_;
  std::set<std::string> versions_;
  std::shared_ptr<LoadTest> load_;
};

}  // namespace ibconform
