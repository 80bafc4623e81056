#include "tools/lab/behaviour/visit.h"

#include <fmt/core.h>

#include <thread>

#include "harness/base/interrupt.h"
#include "tools/lab/behaviour/askers.h"
#include "tools/lab/behaviour/queries.h"
#include "tools/lab/drills/stage.h"
#include "tools/lab/network/traps.h"

namespace ibconform::lab {
namespace {

constexpr size_t ports_surveyed = 24;
constexpr size_t ports_surveyed_again = 4;
constexpr size_t queries_of_each_asker = 250;
constexpr size_t rounds_of_writes = 2;
constexpr size_t queries_after_a_step = 10;
constexpr uint64_t log_routing_tables = 0x40;

constexpr const char* no_subnet = "the subnet does not come up";

// A port's news, errors and violations, and with 0 one that only its vendor knows.
constexpr std::array<uint16_t, 11> traps_of_ports = {128, 129, 130, 131, 144, 145,
                                                     256, 257, 258, 259, 0};

// With no modifier it is a Get. Otherwise it is an order, of which a master must obey none.
Packet sm_info_request(const PortStatus& port, uint32_t modifier, const SmOptions& keys) {
  Packet smp = trap_of_capabilities(port);
  smp.header().method = modifier == 0 ? UMAD_METHOD_GET : UMAD_METHOD_SET;
  smp.header().attr_id = htobe16(UMAD_SM_ATTR_SM_INFO);
  smp.header().attr_mod = htobe32(modifier);
  smp.smp().mkey = htobe64(keys.number("m_key"));
  SmInfoRecord info;
  info.set(SmInfoRecord::guid, Guid{port.port_guid})
      .set(SmInfoRecord::sm_key, keys.number("sm_key"));
  info.set(SmInfoRecord::state, SmState::master);
  std::ranges::fill(smp.smp().data, 0);
  std::ranges::copy(ByteView(info.bytes).subspan(SmInfoRecord::guid.offset / 8), smp.smp().data);
  return smp;
}

// Queries, writes and traps, on a fabric that stays as it is.
class QuietVisit {
 public:
  QuietVisit(Blueprint blueprint, const LabOptions& options, const Script& script)
      : script_(script),
        lab_(std::move(blueprint), options),
        observer_(lab_, script.numbers, script.narrowed),
        dice_(script.dice),
        askers_(lab_, observer_, dice_.fork()) {}

  Transcript run() && {
    observer_.tell_repeated_sets();
    bool goes_on = step("at the start", &QuietVisit::start);
    for (size_t round = 1; goes_on && !askers_.empty() && round <= rounds_of_writes; ++round) {
      goes_on = step(fmt::format("in round {} of writes", round), &QuietVisit::write);
    }
    if (script_.dawdles) std::this_thread::sleep_for(std::chrono::milliseconds(2200));
    goes_on = goes_on && step("after traps from ports", &QuietVisit::send_traps) &&
              step("after SIGHUP, with some ports' settings changed", &QuietVisit::repair);
    for (size_t count = 1; goes_on && count <= script_.revisions.size(); ++count) {
      goes_on = observer_.step(fmt::format("after change {} of the SM's files", count),
                               [&] { return reread(script_.revisions[count - 1]); });
    }
    goes_on = goes_on && script_.with_dumps && step("after SIGTERM", &QuietVisit::end);
    if (goes_on) step("after a restart from the SA database", &QuietVisit::restore);
    return observer_.take();
  }

 private:
  bool step(std::string when, std::string (QuietVisit::*work)()) {
    return observer_.step(std::move(when), std::bind_front(work, this));
  }

  SubnetManager& sm() {
    if (lab_.master() == nullptr) throw SmGone();
    return *lab_.master();
  }

  std::string start() {
    if (lab_.try_to_start()) return no_subnet;
    observer_.survey(sm(), ports_surveyed, dice_.fork());
    askers_.choose();
    if (askers_.empty()) return "";
    askers_.ask_as_others(sm(), whole_tables());
    askers_.ask_anything(sm(), queries_of_each_asker);
    observer_.ask(sm(), askers_[1], unlikely_requests());
    askers_.subscribe(sm());
    ask_for_sm_info(askers_[1].port, sm().setup.settings);
    ask_for_sm_info(askers_[2].port, {{"sm_key", "0"}});
    if (script_.with_dumps) note_options();
    return "";
  }

  void ask_for_sm_info(PortAddress from, const SmOptions& keys) {
    constexpr std::array<uint32_t, 5> get_disable_standby_discover_and_none = {0, 3, 4, 5, 9};
    lab_.network().with_layer([&](MadLayer& layer) {
      for (const uint32_t modifier : get_disable_standby_discover_and_none) {
        layer.send_for_driver(from, sm_info_request(layer.hardware().status(from), modifier, keys));
      }
    });
  }

  void note_options() {
    const std::string given = peek_text_file(lab_.folder() / "sm.conf", mebibyte).content;
    std::string written = sm().echo(given).text;
    const std::string folder = lab_.folder().path();
    for (size_t at = 0; (at = written.find(folder, at)) != written.npos;) {
      written.replace(at, folder.size(), ".");
    }
    observer_.note({.channel = Channel::file,
                    .attribute = "opensm.conf",
                    .object = "what `opensm -c` writes",
                    .value = written});
  }

  std::string write() {
    askers_.write(sm());
    return "";
  }

  std::string send_traps() {
    const auto ends = end_ports_reached_from(lab_.fabric(), lab_.blueprint().sm);
    for (const uint16_t number : traps_of_ports) {
      const PortAddress from = dice_.pick(ends);
      lab_.network().with_layer([&](MadLayer& layer) {
        const PortStatus port = layer.hardware().status(from);
        if (number == local_change_trap) {
          layer.hardware().relabel(from.node, "renamed", Guid{port.system_guid});
        }
        layer.send_for_driver(from, trap_of_event(port, number, from.port));
      });
      observer_.await_rest();
    }
    observer_.ask(sm(), observer_.asker_at(sm().setup.port), whole_tables());
    return "";
  }

  // One field of a port, so that each must bring a Set by itself.
  std::string repair() {
    lab_.network().with_layer([&](MadLayer& layer) {
      for (const RecordedNode& node : lab_.fabric().nodes) {
        for (const RecordedPort& port : node.ports) {
          const PortAddress address{node.guid, port.number};
          if (has_cable(lab_.fabric(), address) && address != lab_.blueprint().sm &&
              dice_.percent(60))
            layer.hardware().unsettle(address, dice_.bits());
        }
      }
    });
    return reread({});
  }

  std::string reread(const Revision& revision) {
    for (const auto& [name, content] : revision) write_file(lab_.folder() / name, content);
    if (trouble_in([&] { lab_.sweep_again(); })) return "it ends no sweep";
    observer_.survey(sm(), ports_surveyed_again, dice_.fork());
    askers_.ask_anything(sm(), queries_after_a_step);
    return "";
  }

  // The standbys go first, so that none takes over.
  std::string end() {
    for (auto each = lab_.managers().rbegin(); each != lab_.managers().rend(); ++each) {
      if (each->started() && each->shut_down()) return "it does not end cleanly";
    }
    return "";
  }

  std::string restore() {
    if (lab_.try_to_start(
            overlaid(script_.restart_options, {{"sa_db_file", "sm-files/opensm-sa.dump"}})))
      return no_subnet;
    observer_.survey(sm(), ports_surveyed_again, dice_.fork());
    return "";
  }

  const Script& script_;
  Lab lab_;
  Observer observer_;
  Dice dice_;
  Askers askers_;
};

Transcript observe_drill(const Blueprint& blueprint, const LabOptions& options,
                         const Script& script) {
  Stage stage(blueprint, *script.drill, options,
              {find_opensm(options.opensm), blueprint.settings, blueprint.site});
  Observer observer(stage.lab(), script.numbers, script.narrowed);
  Dice dice = script.dice;
  Askers askers(stage.lab(), observer, dice.fork());
  const auto start = [&]() -> std::string {
    if (stage.start()) return no_subnet;
    if (stage.master() == nullptr) return "";
    observer.survey(*stage.master(), ports_surveyed_again, dice.fork());
    if (script.with_writes) askers.choose();
    askers.subscribe(*stage.master());
    askers.write(*stage.master());
    return "";
  };
  const auto look = [&](const std::optional<Unrest>& unrest) -> std::string {
    if (unrest) return "the subnet does not settle: expected " + unrest->expected;
    if (stage.master() == nullptr) return "";
    observer.survey(*stage.master(), ports_surveyed_again, dice.fork());
    askers.ask_anything(*stage.master(), queries_after_a_step);
    return "";
  };
  size_t number = 0;
  const auto perform = [&](const Step& step) {
    return observer.step(fmt::format("after step {} ({})", ++number, step.text()),
                         [&] { return look(stage.perform(step).unrest); });
  };
  if (observer.step("at the start", start) && std::ranges::all_of(script.drill->steps, perform) &&
      !stage.is_as_at_first()) {
    perform(parse_step("undo"));
  }
  return observer.take();
}

}  // namespace

Transcript observe(Blueprint blueprint, const LabOptions& options, const Script& script) {
  SmOptions& settings = blueprint.settings;
  settings["single_thread"] = "TRUE";
  settings["max_msg_fifo_timeout"] = "0";  // Or a busy machine would have it drop requests.
  if (script.drill) return observe_drill(blueprint, options, script);
  if (script.with_dumps) {
    settings["sa_db_dump"] = "TRUE";
    settings["log_flags"] = std::to_string(settings.number("log_flags") | log_routing_tables);
  }
  return QuietVisit(std::move(blueprint), options, script).run();
}

}  // namespace ibconform::lab
