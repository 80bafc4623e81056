// An SM program, running at one port of the lab. It must take OpenSM's options file by -F, and may
// be a script that starts the SM.
#pragma once

#include <csignal>
#include <mutex>
#include <set>

#include "harness/configuration/sm_configuration.h"
#include "tools/lab/model/names.h"
#include "tools/lab/model/sm_config.h"
#include "tools/lab/sm/log_reader.h"
#include "tools/lab/sm/sm_watch.h"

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

class SubnetManager {
 public:
  // Without a server, as on stock ibsim, nothing is known of it but whether it runs.
  SubnetManager(SmSetup initial, const Path& folder, MadServer* server);

  SmSetup setup;  // A change counts from the next start.

  // `launch` puts a program at the SM's port. `this_once` goes on top of its settings.
  void start(Launch launch, const SmOptions& this_once);
  void stop();
  // Asks it to end. Returns what was wrong with the way that it did, or nothing.
  std::optional<std::string> shut_down();
  // Has each read its `setup` as it is now.
  static void reconfigure(const std::vector<SubnetManager*>& sms);
  // Gives the other the higher of their two priorities.
  void hand_over_to(SubnetManager& heir);
  void forget_caches() const;
  bool started() const { return process_.has_value(); }
  // That of the SM itself, once it has opened its port.
  pid_t pid() const;
  bool has_opened_port() const { return facts().process != 0; }
  // Its options as they now are in its file, but for those that it has no need to read again.
  SmConfiguration configuration() const;
  // Runs its program with these options, to have them written out.
  OptionsEcho echo(const std::string& options) const;
  // What its program says to --version, as banner_in() reads that.
  std::string banner() const;
  // For remarks_in(): what it has said since it started, or since forget_what_it_said().
  std::string said() const;
  void forget_what_it_said();

  uint8_t own_priority() const;
  uint8_t priority() const { return std::max(own_priority(), setup.raised_to); }
  SmPhase phase();
  // How often it has become master, and how many sweeps it has begun.
  unsigned terms() const { return facts().terms; }
  unsigned sweeps() const { return facts().sweeps; }
  Takeover takeover() const { return facts().takeover; }
  OtherKey other_key() const { return facts().other_key; }
  // How it ended, or else what it is doing; and the last lines that it wrote.
  std::string last_state();

  // Call when an SM begins to discover the fabric; from any thread.
  void note_sweep(PortAddress from);
  // Whether a sweep that began after that many has left it in this phase, `up` or `standby`. Throws
  // CouldNotTest if there is no hope of that.
  bool has_reached(SmPhase wanted, unsigned sweeps_before);
  void require_alive();
  // Both wait for that: since its start, and for a sweep that it is told to make.
  void await_start(SmPhase wanted) { await(wanted, sweeps_at_start_, false); }
  void sweep_again() { await(SmPhase::up, sweeps(), true); }
  void prompt_sweep() { send_signal(SIGHUP); }

 private:
  SmFacts facts() const { return watch_ ? watch_->facts() : SmFacts{}; }
  void send_signal(int number);
  void await(SmPhase wanted, unsigned sweeps_before, bool prompts);
  void require_hope(unsigned sweeps_before);
  std::string write_options(const SmOptions& this_once) const;
  Launch launch_with(std::vector<std::string> arguments, const Descriptor& output) const;
  int write_out(const std::string& options, const Path& output) const;

  Path folder_;
  Path log_;
  Path output_;
  Launch launch_;  // Of its program, without arguments.
  SmOptions at_start_;
  std::map<Path, uintmax_t> forgotten_;  // How much of those two files.
  unsigned sweeps_at_start_ = 0;
  std::recursive_mutex following_;  // Guards the next three.
  std::optional<SmWatch> watch_;
  LogReader reader_;
  std::set<unsigned> failed_sweeps_;  // Their numbers.
  std::optional<Process> process_;
};

}  // namespace ibconform::lab
