// The connection flags that commands share, and the session that they open.
#pragma once

#include "harness/fabric/session.h"
#include "tools/ibconform/cli/command.h"
#include "tools/ibconform/cli/key_refusals.h"

namespace ibconform {

class Replay;
struct Results;

struct ConnectionFlags {
  std::string device;
  std::optional<unsigned> port;
  std::string port_guid;
  std::optional<unsigned> timeout_ms;
  std::string key;
  std::string key_file;
  std::string name_map;
  std::string config;
  std::string trace;
  std::string sa_gid;
  unsigned gid_index = 0;
  bool grh = false;
  bool no_routes = false;
  std::optional<double> request_rate;
  bool sa_is_ours = false;  // As in a twin, where nobody else needs its time.
  std::optional<unsigned> write_rate;
  std::string journal_folder;
  std::shared_ptr<World> world = real_world();
  std::string replay_file;
  std::shared_ptr<Replay> replay;  // If there is one, it is also the world.

  void declare(Flags& flags);
  // --no-routes, for the commands that would read forwarding tables.
  void declare_no_routes(Flags& flags);
  // --write-rate and --journal, for the commands that write.
  void declare_writing(Flags& flags);

  // For what cannot go by the SA's answers: a load test, and the total of many hosts.
  double fixed_rate() const { return request_rate.value_or(1000); }

  // --replay. A command that declares it calls one of the next two before it opens a session: the
  // first if it runs the checks. `has_record` says that it was given a file to read instead.
  void declare_replay(Flags& flags);
  // Whether the file is a bundle, which then counts as given to --replay.
  bool takes_as_replay(const std::string& path);
  void replay_from_start(bool has_record = false);
  void replay_after_run(bool has_record = false);
  // Under --replay, gives the results the host and the time of the visit, and a note of that.
  void note_replay(Results& results) const;

  ClientOptions client_options(Level level) const;
  // Throws UsageError for a bad flag or file, and CouldNotTest if the SA cannot be reached.
  std::unique_ptr<Session> open(Level level) const;
  // The same port without a word to the SA, for a command that must outlive its going down.
  std::pair<std::unique_ptr<MadPort>, ClientOptions> open_lasting_port() const;
  // Those of --smkey-file, by the SM that this port uses.
  KeyRefusals key_refusals(const LocalPort& local) const;
  // The M_Key from --m-key, else from its file, else from ibdiag.conf, else 0.
  uint64_t m_key(const std::string& flag, const std::string& file) const;
};

}  // namespace ibconform
