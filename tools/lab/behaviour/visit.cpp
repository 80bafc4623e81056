#include "tools/lab/behaviour/visit.h"

#include <fmt/core.h>

#include <thread>

#include "harness/base/interrupt.h"
#include "tools/lab/behaviour/observer.h"
#include "tools/lab/behaviour/queries.h"
#include "tools/lab/behaviour/writes.h"
#include "tools/lab/drills/stage.h"
#include "tools/lab/network/traps.h"

namespace ibconform::lab {
namespace {

constexpr size_t ports_surveyed = 24;
constexpr size_t ports_surveyed_again = 4;
constexpr size_t queries_of_each_asker = 250;
constexpr size_t rounds_of_writes = 2;
constexpr size_t writes_of_each_asker = 30;
constexpr size_t alias_writes_of_each_asker = 2;
constexpr size_t queries_after_writes = 30;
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
      : lab_(std::move(blueprint), options),
        observer_(lab_, script.numbers, script.narrowed),
        writes_(observer_.known()),
        dice_(script.seed),
        with_dumps_(script.with_dumps),
        dawdles_(script.dawdles) {}

  Transcript run() && {
    bool goes_on = step("at the start", &QuietVisit::start);
    for (size_t round = 1; goes_on && !askers_.empty() && round <= rounds_of_writes; ++round) {
      goes_on = step(fmt::format("in round {} of writes", round), &QuietVisit::write);
    }
    if (dawdles_) std::this_thread::sleep_for(std::chrono::milliseconds(2200));
    goes_on = goes_on && step("after traps from ports", &QuietVisit::send_traps) &&
              step("after SIGHUP", &QuietVisit::sweep) && with_dumps_ &&
              step("after SIGTERM", &QuietVisit::end);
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

  KnownPort known_as(const Asker& asker) {
    const PortStatus port = lab_.status(asker.port);
    return {{port.gid_prefix, Guid{port.port_guid}}, static_cast<Lid>(port.lid)};
  }

  // The SM's port and the command's, and then any two.
  void choose_askers() {
    const Blueprint& blueprint = lab_.blueprint();
    ends_ = end_ports_reached_from(lab_.fabric(), blueprint.sm);
    if (observer_.known().ports().empty()) return;
    for (const PortAddress port :
         {blueprint.sm, blueprint.client, dice_.pick(ends_), dice_.pick(ends_)}) {
      askers_.push_back(observer_.asker_at(port));
    }
    askers_.back().uses_grh = true;
  }

  void ask_some(const Asker& asker, size_t count, const std::function<Request(Dice)>& draw) {
    std::vector<Request> requests;
    while (requests.size() < count) requests.push_back(draw(dice_.fork()));
    observer_.ask(sm(), asker, requests);
  }

  void ask_as_others(const Asker& asker, std::vector<Request> tables) {
    if (asker.port != sm().setup.port) observer_.ask(sm(), asker, tables);
    for (Request& table : tables) table.trust = Trust::untrusted;
    observer_.ask(sm(), asker, tables);
  }

  std::string start() {
    if (lab_.try_to_start()) return no_subnet;
    observer_.survey(sm(), ports_surveyed, dice_.fork());
    choose_askers();
    const KnownRecords& known = observer_.known();
    for (const Asker& asker : askers_) {
      ask_as_others(asker, whole_tables());
      ask_some(asker, queries_of_each_asker, [&](Dice dice) { return any_query(known, dice); });
    }
    if (askers_.empty()) return "";
    observer_.ask(sm(), askers_[1], unlikely_requests());
    for (const Asker& asker : {askers_[0], askers_[1]}) {
      observer_.ask(sm(), asker,
                    {Writes::subscription_to_all(true), Writes::subscription_to_all(false)});
    }
    ask_for_sm_info(askers_[1].port, sm().setup.settings);
    ask_for_sm_info(askers_[2].port, {{"sm_key", "0"}});
    if (with_dumps_) note_options();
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

  // The SM goes on with a write after it has answered, so the next waits for that.
  std::string write() {
    KnownRecords& known = observer_.known();
    for (const Asker& asker : askers_) {
      const KnownPort from = known_as(asker);
      ask_some(asker, writes_of_each_asker, [&](Dice dice) { return writes_.any(from, dice); });
      for (size_t count = 0; count < alias_writes_of_each_asker; ++count) {
        observer_.await_rest();
        ask_some(asker, 1, [&](Dice dice) { return writes_.of_alias_guids(from, dice); });
      }
      observer_.await_rest();
      known.learn(observer_.ask(sm(), askers_[0], tables_of_registrations()));
    }
    for (const Asker& asker : askers_) {
      ask_as_others(asker, tables_of_registrations());
      ask_some(asker, queries_after_writes,
               [&](Dice dice) { return query_of_registrations(known, dice); });
    }
    return "";
  }

  std::string send_traps() {
    for (const uint16_t number : traps_of_ports) {
      const PortAddress from = dice_.pick(ends_);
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

  std::string sweep() {
    if (!succeeds([&] { lab_.sweep_again(); })) return "it ends no sweep";
    observer_.survey(sm(), ports_surveyed_again, dice_.fork());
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
    if (!succeeds([&] { lab_.start({{"sa_db_file", "sm-files/opensm-sa.dump"}}); })) {
      return no_subnet;
    }
    observer_.survey(sm(), ports_surveyed_again, dice_.fork());
    return "";
  }

  static bool succeeds(const std::function<void()>& wait) {
    try {
      wait();
    } catch (const Interrupted&) {
      throw;
    } catch (const CouldNotTest&) {
      return false;
    }
    return true;
  }

  Lab lab_;
  Observer observer_;
  Writes writes_;
  Dice dice_;
  bool with_dumps_;
  bool dawdles_;
  std::vector<PortAddress> ends_;
  std::vector<Asker> askers_;
};

Transcript observe_drill(const Blueprint& blueprint, const LabOptions& options,
                         const Script& script) {
  Stage stage(blueprint, *script.drill, options,
              {find_opensm(options.opensm), blueprint.settings, blueprint.site});
  Observer observer(stage.lab(), script.numbers, script.narrowed);
  Dice dice(script.seed);
  const auto look = [&](const std::optional<Unrest>& unrest) -> std::string {
    if (unrest) return "the subnet does not settle: expected " + unrest->expected;
    if (stage.master() != nullptr)
      observer.survey(*stage.master(), ports_surveyed_again, dice.fork());
    return "";
  };
  size_t number = 0;
  const auto perform = [&](const Step& step) {
    return observer.step(fmt::format("after step {} ({})", ++number, step.text()),
                         [&] { return look(stage.perform(step).unrest); });
  };
  if (observer.step("at the start", [&] { return stage.start() ? no_subnet : ""; }) &&
      std::ranges::all_of(script.drill->steps, perform) && !stage.is_as_at_first()) {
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
