// The connection flags that commands share, and the session that they open.
#pragma once

#include "harness/fabric/session.h"
#include "tools/ibconform/cli/command.h"
#include "tools/ibconform/cli/key_refusals.h"

namespace ibconform {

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

  void declare(Flags& flags);
  // --no-routes, for the commands that would read forwarding tables.
  void declare_no_routes(Flags& flags);
  // --write-rate and --journal, for the commands that write.
  void declare_writing(Flags& flags);

  // For what cannot go by the SA's answers: a load test, and the total of many hosts.
  double fixed_rate() const { return request_rate.value_or(1000); }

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
