// An unmodified OpenSM, running at one port of the lab.
#pragma once

#include <atomic>

#include "tools/lab/model/names.h"
#include "tools/lab/model/sm_config.h"
#include "tools/lab/process/process.h"

namespace ibconform::lab {

struct OpensmInstall {
  Path program;
  std::string library_path;  // For a tree that is unpacked but not installed.
};

// The program at `path`; if that is empty, the one unpacked beside us, or else the system's.
OpensmInstall find_opensm(const std::string& path);

struct SmSetup {
  std::string name;  // The stem of its files in the lab's folder.
  PortAddress port;
  OpensmInstall opensm;
  SmSettings settings;
  SiteConfig site;  // The lines that its options file begins with.
};

class SubnetManager {
 public:
  SubnetManager(SmSetup initial, const Path& folder);

  SmSetup setup;  // A change counts from the next start.

  // `launch` puts a program at the SM's port. `this_once` goes on top of its settings.
  void start(Launch launch, const SmSettings& this_once);
  void stop() { process_.reset(); }
  bool started() const { return process_.has_value(); }
  pid_t pid() const { return process_->pid(); }
  void await_log(const std::string& text);
  // For remarks_in(): what it has said since it started, or since forget_what_it_said().
  std::string said() const;
  void forget_what_it_said();

  // Call when an SM begins to discover the fabric; from any thread.
  void note_sweep(PortAddress from);
  // Call after a change, then await_sweep: it returns once a whole sweep has seen the change.
  void expect_sweep() { sweep_start_ = no_sweep; }
  void await_sweep(Clock::duration before_prompting);
  void prompt_sweep();

 private:
  static constexpr uintmax_t no_sweep = UINTMAX_MAX;

  uintmax_t log_size() const;
  void ask_about_left_out(Launch launch) const;
  bool log_gains(const std::string& text);

  Path folder_;
  Path log_;
  Path output_;
  uintmax_t log_read_ = 0;
  std::map<Path, uintmax_t> forgotten_;            // How much of those two files.
  std::atomic<uintmax_t> sweep_start_ = no_sweep;  // The log's size at that moment.
  unsigned failed_sweeps_ = 0;
  std::optional<Process> process_;
};

}  // namespace ibconform::lab
