#include "tools/ibconform/cli/connection.h"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "harness/base/text.h"
#include "harness/bundle/bundle_file.h"
#include "harness/bundle/replay.h"
#include "harness/results/results.h"
#include "harness/transport/port_wrappers.h"
#include "harness/transport/settings_files.h"

namespace ibconform {
namespace {

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

std::string lab_folder() { return environment("IBCONFORM_LAB"); }

// The device's name too, so that a variable left over cannot lift a cap on real hardware.
bool is_in_lab(const LocalPort& port) { return !lab_folder().empty() && port.device == "ibsim0"; }

// The system's file describes the real fabric, and its keys are not the lab's.
DiagConfig diag_config(const std::string& path) {
  return path.empty() && !lab_folder().empty() ? DiagConfig() : read_diag_config(path);
}

std::optional<uint64_t> given_key(const std::string& flag_name, const std::string& flag,
                                  const std::string& file) {
  if (!file.empty()) return parse_key_file(read_text_file(file, mebibyte));
  if (flag.empty()) return std::nullopt;
  if (const auto key = parse_key(trim(flag))) return key;
  throw UsageError(flag_name +
                   " takes a 64-bit key: hexadecimal after 0x, or decimal with no leading zero");
}

// Empty for a user without a home.
std::string own_state_folder(const LocalPort& port) {
  if (is_in_lab(port)) return lab_folder() + "/journal";
  if (const std::string state = environment("XDG_STATE_HOME"); !state.empty())
    return state + "/ibconform";
  const std::string home = environment("HOME");
  return home.empty() ? "" : home + "/.local/state/ibconform";
}

std::string default_journal_folder(const LocalPort& port) {
  const std::string folder = own_state_folder(port);
  return folder.empty() ? "/var/tmp" : folder;
}

PortChoice port_choice(const ConnectionFlags& flags, const DiagConfig& config) {
  PortChoice choice{
      .device = flags.device, .number = flags.port, .grh = flags.grh, .gid_index = flags.gid_index};
  if (!flags.port_guid.empty()) {
    const auto guid = parse_hex(flags.port_guid);
    if (!guid) throw UsageError("-g takes a port GUID, such as 0x0002c90300a1b2c3");
    choice.guid = Guid{*guid};
  } else {
    if (choice.device.empty()) choice.device = config.device;
    if (!choice.number) choice.number = config.port;
  }
  if (!flags.sa_gid.empty()) {
    choice.sa_gid = parse_gid(flags.sa_gid);
    if (!choice.sa_gid) throw UsageError("--sa-gid takes a GID, such as fe80::2:c903:a1:b2c3");
  }
  return choice;
}

ClientOptions live_options(const ConnectionFlags& flags, const DiagConfig& defaults, Level level) {
  ClientOptions options{.level = level,
                        .key = given_key("--smkey", flags.key, flags.key_file),
                        .read_routes = !flags.no_routes,
                        .world = flags.world};
  if (!options.key) options.key = defaults.sa_key;
  if (flags.request_rate) options.request_rate = *flags.request_rate;
  if (flags.sa_is_ours) options.share_of_time = 1;
  options.timeout = Milliseconds(
      flags.timeout_ms.value_or(defaults.timeout_ms.value_or(options.timeout.count())));
  return options;
}

// It needs no key, and nothing of this host's settings or state.
std::unique_ptr<Session> open_replay(const ConnectionFlags& flags, Level level) {
  const ClientOptions options = flags.client_options(level);
  std::unique_ptr<MadPort> port = flags.world->open_port(port_choice(flags, {}));
  if (!flags.trace.empty()) port = traced(std::move(port), flags.trace);
  return std::make_unique<Session>(std::move(port), options, read_name_map(flags.name_map));
}

}  // namespace

void ConnectionFlags::declare(Flags& flags) {
  flags
      .add("-C,--Ca", device,
           "The local adapter (default: the first with an active InfiniBand port)")
      .value_name("NAME");
  flags.add("-P,--Port", port, "The local port number").between(0, 254);
  flags.add("-g,--guid", port_guid, "The local port, by GUID").value_name("GUID");
  flags.add("-t,--timeout", timeout_ms, "Milliseconds to wait for each answer (default 1000)")
      .between(1, 600'000);
  const auto key_flag =
      flags.add("--smkey", key, "The SA key; other users can see it in the process list")
          .value_name("KEY");
  flags.add("--smkey-file", key_file, "A file that holds the SA key")
      .value_name("FILE")
      .excludes(key_flag);
  flags.add("--node-name-map", name_map, "Names for nodes, by GUID").value_name("FILE");
  flags.add("-z,--config", config, "An ibdiag.conf to use in place of the system's")
      .value_name("FILE");
  flags
      .add("--rate", request_rate,
           "The most requests a second (default 5000; 1000 for stress, and for many hosts)")
      .between(0.01, 1e6);
  flags.add("--trace", trace, "Write the exchange as a capture for Wireshark, keys blanked")
      .output();
  flags.add("--grh", grh, "Address the SA with a global route header");
  flags.add("--sa-gid", sa_gid, "Address the SA at this GID, from any active port")
      .value_name("GID");
  flags.add("--gid-index", gid_index, "The local GID for the global route header").between(0, 255);
}

void ConnectionFlags::declare_no_routes(Flags& flags) {
  flags.add("--no-routes", no_routes, "Read no forwarding table, and skip what needs one");
}

void ConnectionFlags::declare_writing(Flags& flags) {
  flags.add("--write-rate", write_rate, "The most joins and leaves in a second (default 5)")
      .between(1, 1e6);
  flags
      .add("--journal", journal_folder, "Where undo journals go (default ~/.local/state/ibconform)")
      .value_name("DIR");
}

void ConnectionFlags::declare_replay(Flags& flags) {
  flags.add("--replay", replay_file, "Ask this file from `ibconform bundle`, and not the fabric")
      .value_name("FILE")
      .not_empty();
}

bool ConnectionFlags::takes_as_replay(const std::string& path) {
  std::error_code absent;
  if (!replay_file.empty() || !std::filesystem::is_regular_file(path, absent)) return false;
  std::string start(4096, '\0');
  start.resize(std::ifstream(path).read(start.data(), std::ssize(start)).gcount());
  if (is_bundle({path, start})) replay_file = path;
  return !replay_file.empty();
}

void ConnectionFlags::replay_from_start(bool has_record) {
  if (replay_file.empty()) return;
  if (has_record) throw UsageError("give either --replay or a file to read, not both");
  world = replay = std::make_shared<Replay>(read_bundle(replay_file));
  no_routes = no_routes || !replay->visit().reads_routes;
}

void ConnectionFlags::replay_after_run(bool has_record) {
  replay_from_start(has_record);
  if (replay) replay->skip_run();
}

void ConnectionFlags::note_replay(Results& results) const {
  if (!replay) return;
  const Visit& visit = replay->visit();
  results.facts.host = visit.host;
  results.facts.started = visit.started;
  results.notes.push_back(fmt::format("This is a replay of {} visit at {}, by ibconform {}.",
                                      visit.anonymised ? "an anonymised" : "a", visit.started,
                                      visit.program));
}

ClientOptions ConnectionFlags::client_options(Level level) const {
  if (!replay) return live_options(*this, diag_config(config), level);
  if (level != Level::read)
    throw UsageError(
        "a bundle holds a read-only visit, so --replay takes no --writes or --disruptive");
  ClientOptions options = options_to_replay(replay);
  options.read_routes = !no_routes;
  return options;
}

std::unique_ptr<Session> ConnectionFlags::open(Level level) const {
  if (replay) return open_replay(*this, level);
  const DiagConfig defaults = diag_config(config);
  ClientOptions options = live_options(*this, defaults, level);
  NameMap names = read_name_map(name_map);

  std::unique_ptr<MadPort> mad_port = world->open_port(port_choice(*this, defaults));
  if (is_in_lab(mad_port->local())) {
    options.write_rate = 0;
    options.fabric_name = std::to_string(std::hash<std::string>()(lab_folder()));
  }
  if (write_rate) options.write_rate = *write_rate;
  options.journal_folder =
      journal_folder.empty() ? default_journal_folder(mad_port->local()) : journal_folder;
  if (!trace.empty()) mad_port = traced(std::move(mad_port), trace);
  const KeyRefusals refusals = key_refusals(mad_port->local());
  refusals.require_a_try_left();
  try {
    auto session = std::make_unique<Session>(std::move(mad_port), options, std::move(names));
    refusals.forget();
    return session;
  } catch (const KeyProblem&) {
    if (options.key.value_or(0) != 0) refusals.note_refusal();
    throw;
  }
}

KeyRefusals ConnectionFlags::key_refusals(const LocalPort& local) const {
  // systemd gives a unit this list of folders.
  const std::string of_unit = environment("STATE_DIRECTORY");
  return {key_file,
          of_unit.empty() ? own_state_folder(local) : of_unit.substr(0, of_unit.find(':')), local};
}

std::pair<std::unique_ptr<MadPort>, ClientOptions> ConnectionFlags::open_lasting_port() const {
  const DiagConfig defaults = diag_config(config);
  const ClientOptions options = live_options(*this, defaults, Level::read);
  PortChoice choice = port_choice(*this, defaults);
  std::unique_ptr<MadPort> mad_port = world->open_port(choice);
  // Another port of this host may be on another fabric.
  choice.guid = mad_port->local().gid.guid;
  mad_port =
      lasting(std::move(mad_port), [choice, world = world] { return world->open_port(choice); });
  if (!trace.empty()) mad_port = traced(std::move(mad_port), trace);
  return {std::move(mad_port), options};
}

uint64_t ConnectionFlags::m_key(const std::string& flag, const std::string& file) const {
  if (replay) return 0;
  if (const auto given = given_key("--m-key", flag, file)) return *given;
  return diag_config(config).m_key.value_or(0);
}

}  // namespace ibconform
