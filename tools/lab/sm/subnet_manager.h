// An unmodified OpenSM, running at one port of the lab.
#pragma once

#include <atomic>
#include <mutex>

#include "harness/configuration/sm_configuration.h"
#include "tools/lab/model/names.h"
#include "tools/lab/model/sm_config.h"
#include "tools/lab/process/process.h"

namespace ibconform::lab {

struct OpensmInstall {
  Path program;
  std::string library_path;  // For a tree that is unpacked but not installed.

  void link_libraries(const Path& link, Launch& launch) const;
};

// The program at `path`; if that is empty, the one unpacked beside us, or else the system's.
OpensmInstall find_opensm(const std::string& path, std::string_view flag = "--opensm");

struct SmSetup {
  std::string name;  // The stem of its files in the lab's folder.
  PortAddress port;
  OpensmInstall opensm;
  SmOptions settings;
  SiteConfig site;                  // The lines that its options file begins with.
  std::optional<uint8_t> priority;  // In place of the one in `settings`.
  std::chrono::seconds patience{};  // How long a sweep may take.
  std::map<std::string, std::string> environment;
  uint8_t raised_to = 0;  // See raised_priority.h.
};

// As its log tells it. A master is `up` between sweeps, once one has succeeded.
enum class SmPhase { stopped, dead, discovering, standby, sweeping, up };

std::string to_text(SmPhase phase);

class SubnetManager {
 public:
  SubnetManager(SmSetup initial, const Path& folder);

  SmSetup setup;  // A change counts from the next start.

  // `launch` puts a program at the SM's port. `this_once` goes on top of its settings.
  void start(Launch launch, const SmOptions& this_once);
  void stop() { process_.reset(); }
  // Asks it to end. Returns what was wrong with the way that it did, or nothing.
  std::optional<std::string> shut_down();
  // Has each read its `setup` as it is now.
  static void reconfigure(const std::vector<SubnetManager*>& sms);
  // Gives the other the higher of their two priorities.
  void hand_over_to(SubnetManager& heir);
  void forget_caches() const;
  bool started() const { return process_.has_value(); }
  pid_t pid() const { return process_->pid(); }
  // Its options as they now are in its file, but for those that it has no need to read again.
  SmConfiguration configuration() const;
  // Runs its program with these options, to have them written out.
  OptionsEcho echo(const std::string& options) const;
  // For remarks_in(): what it has said since it started, or since forget_what_it_said().
  std::string said() const;
  void forget_what_it_said();

  uint8_t own_priority() const;
  uint8_t priority() const { return std::max(own_priority(), setup.raised_to); }
  SmPhase phase();
  // How often it has become master, as far as phase() has seen; and how many sweeps it has begun.
  unsigned terms() const { return terms_; }
  unsigned sweeps() const { return sweeps_; }
  // The last time that it became master, likewise.
  struct Takeover {
    Clock::time_point woke;  // It started, or stopped being standby.
    Clock::time_point up;
    bool after_silence = false;  // It had polled the master in vain.
  };
  const Takeover& takeover() const { return takeover_; }
  // Whether it has ignored another SM for its sm_key, likewise.
  enum class OtherKey { fine, different, withheld };
  OtherKey other_key() const { return other_key_; }
  // How it ended, if it has, and the last lines that it wrote.
  std::string last_state();

  // Call when an SM begins to discover the fabric; from any thread.
  void note_sweep(PortAddress from);
  // Both throw CouldNotTest if there is no hope of it. The first waits until it is `up` or is
  // `standby`; the second for a whole sweep that begins after the call.
  void await_start(SmPhase phase);
  void await_sweep(Clock::duration before_prompting);
  void prompt_sweep();

 private:
  uintmax_t log_size() const;
  void follow_log();
  void follow(std::string_view line);
  std::string write_options(const SmOptions& this_once) const;
  Launch launch_with(std::vector<std::string> arguments, const Descriptor& output) const;
  int write_out(const std::string& options, const Path& output) const;
  void await_line(const std::string& text, uintmax_t from, const uintmax_t& last_seen);

  Path folder_;
  Path log_;
  Path output_;
  Launch launch_;  // Of its program, without arguments.
  SmOptions at_start_;
  std::map<Path, uintmax_t> forgotten_;  // How much of those two files.
  std::atomic<unsigned> sweeps_ = 0;
  std::atomic<uintmax_t> last_sweep_start_ = 0;
  // What its log has told. Places in the log stand for times.
  std::mutex following_;
  uintmax_t started_at_ = 0;
  uintmax_t log_followed_ = 0;
  uintmax_t last_up_ = 0;
  uintmax_t last_standby_ = 0;
  uintmax_t last_port_down_ = 0;
  std::pair<uintmax_t, std::string> unroutable_;
  unsigned failed_sweeps_ = 0;
  SmPhase logged_ = SmPhase::discovering;
  unsigned terms_ = 0;
  Takeover takeover_;
  OtherKey other_key_ = OtherKey::fine;
  std::optional<Process> process_;
};

}  // namespace ibconform::lab
