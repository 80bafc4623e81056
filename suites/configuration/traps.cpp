// What the SM does with the traps of ports: it represses them, reports them, sweeps, and shuts out
// a port that sends too many.
#include "harness/runner/patience.h"
#include "suites/configuration/ways.h"
#include "suites/support/subscriptions.h"

namespace ibconform {
namespace {

constexpr uint16_t notice_attribute = 2;
// Places in an SMP, in bytes.
constexpr size_t tid_at = 8, m_key_at = 24, notice_at = 64, notice_size = 64;

Patience& patience_with_traps() {
  return per_run().get([] { return Patience(std::chrono::seconds(10)); });
}

bool comes_about(const std::function<bool()>& has_come) {
  return patience_with_traps().poll(world(), has_come);
}

About about_trap(const WiredPort& issuer, PortTrap trap) {
  return about(issuer.info)
      .in(trap == PortTrap::vendors ? "a vendor's trap" : fmt::format("trap {}", raw(trap)));
}

// Returns its notice, as a Report must have it. Abandons the case unless it is repressed.
Notice send_trap(const WiredPort& issuer, PortTrap trap, uint8_t switch_port = 0) {
  const Bytes sent = the_lab().announce(issuer.guid(), trap, switch_port);
  std::optional<Bytes> repress;
  const bool is_repressed = comes_about([&] {
    repress = the_lab().last_received(issuer.guid(), {routed_smps, notice_attribute});
    return repress && read_bits(*repress, 8 * tid_at, 64) == read_bits(sent, 8 * tid_at, 64);
  });
  if (!about_trap(issuer, trap).expect(is_repressed, "it is not repressed")) abandon();
  about_trap(issuer, trap)
      .expect(read_bits(*repress, 8 * m_key_at, 64) == given().number("m_key"),
              "TrapRepress lacks the M_Key");
  Notice notice;
  std::copy_n(sent.begin() + notice_at, notice_size, notice.bytes.begin());
  return notice.set(Notice::issuer_gid, issuer.gid());
}

const WiredPort& issuer_of(PortTrap trap) {
  const WiredPort& host = Programmed::now().spare_host();
  const bool is_of_switch = (trap >= PortTrap::link && trap <= PortTrap::flow_control) ||
                            trap == PortTrap::bad_p_key_at_switch;
  const WiredPort& issuer =
      is_of_switch ? *need(Programmed::now().find({host.peer->id.lid, 0}), "a switch") : host;
  need_visible(fabric().find(issuer.guid()), "a partition in common with the trap's issuer");
  return issuer;
}

void listen_to(const Subscription& subscription) {
  need_key();
  need(sa().listen_for_reports(), "a port where no other program holds the Report method");
  sa().forget_reports();
  subscribe(subscription);
}

Subscription subscription_for(PortTrap trap) {
  if (trap != PortTrap::vendors) return subscription_to(raw(trap));
  return subscription_to(InformInfo::any).unmasked(InformInfo::is_generic, 0);
}

void expect_report(const WiredPort& issuer, PortTrap trap, const Notice& sent) {
  const auto is_of_its_kind = [&](const Notice& notice) {
    return Notice::trap_number.equal_in(notice.bytes, sent.bytes);
  };
  const auto report = sa().await_report(is_of_its_kind, patience_with_traps().allowed());
  const About it = about_trap(issuer, trap);
  if (!it.expect(report, "no Report")) return patience_with_traps().stayed_away();
  bool fields_agree = true;
  for (const Field* field : Notice::layout.fields) {
    fields_agree &= it.expect(field->equal_in(report->notice.bytes, sent.bytes),
                              words("{} is wrong", field->name), field->text_in(sent.bytes),
                              field->text_in(report->notice.bytes));
  }
  it.expect(!fields_agree || report->notice.bytes == sent.bytes, "DataDetails is wrong");
}

SUITE(ReportedTraps, std::vector<NamedValue<PortTrap>>{{"128", PortTrap::link},
                                                       {"144", PortTrap::description},
                                                       {"145", PortTrap::system_guid},
                                                       {"256", PortTrap::bad_m_key},
                                                       {"257", PortTrap::bad_p_key},
                                                       {"258", PortTrap::bad_q_key},
                                                       {"259", PortTrap::bad_p_key_at_switch},
                                                       {"vendor", PortTrap::vendors}});

CHECK_P(ReportedTraps, Reported, .id = "startup.traps.reported", .level = Level::disruptive,
        .scope = Scope::configuration, .needs = {Need::sm_files, Need::own_lab},
        .statement =
            "A port's trap is repressed, and reported unchanged with that port as its issuer") {
  const WiredPort& issuer = issuer_of(param.value);
  listen_to(subscription_for(param.value));
  expect_report(issuer, param.value, send_trap(issuer, param.value));
  if (param.value == PortTrap::link)
    one_more_sweep();  // So that no other check meets the one that it began.
}

SUITE(IssuerFilters,
      std::vector<NamedValue<Subscription (*)(const Subscription&, const WiredPort&)>>{
          {"gid", [](const Subscription& all,
                     const WiredPort& port) { return from_gid(all, port.gid()); }},
          {"lid", [](const Subscription& all, const WiredPort& port) {
             return from_lids(all, port.id.lid, port.id.lid);
           }}});

CHECK_P(IssuerFilters, Matched, .id = "startup.traps.matched", .level = Level::disruptive,
        .scope = Scope::configuration, .needs = {Need::sm_files, Need::own_lab},
        .statement = "A subscription to one port's traps gets those, and not another port's") {
  constexpr PortTrap trap = PortTrap::bad_q_key;
  const WiredPort& issuer = issuer_of(trap);
  listen_to(param.value(subscription_for(trap), issuer));
  send_trap(issuer_of(PortTrap::link), trap);
  expect_report(issuer, trap, send_trap(issuer, trap));
}

// Only a heavy sweep puts a port's MasterSMLID right.
SUITE(SweepingTraps,
      std::vector<NamedValue<PortTrap>>{{"128", PortTrap::link}, {"257", PortTrap::bad_p_key}});

CHECK_P(SweepingTraps, Swept, .id = "startup.traps.sweep", .level = Level::disruptive,
        .scope = Scope::configuration, .needs = {Need::sm_files, Need::own_lab},
        .statement =
            "Trap 128 brings a heavy sweep, as any trap does with force_heavy_sweep, unless "
            "sweep_on_trap is off") {
  const bool is_heavy = param.value == PortTrap::link || given().is_on("force_heavy_sweep");
  need(is_heavy && given().number("sweep_interval") == 0,
       "a trap that asks for a heavy sweep, and no timer that would begin one");
  const WiredPort& host = Programmed::now().spare_host();
  const WiredPort& issuer = issuer_of(PortTrap::link);
  const auto is_put_right = [&] {
    return Programmed::now().read_again(host)[PortInfoRecord::master_sm_lid] == sa().local().sm_lid;
  };
  one_more_sweep();
  the_lab().misdirect(host.guid());
  send_trap(issuer, param.value);
  if (given().is_on("sweep_on_trap")) {
    about_trap(issuer, param.value).expect(comes_about(is_put_right), "no sweep follows");
  } else {
    about_trap(issuer, param.value)
        .expect(!Patience(Milliseconds(300)).poll(world(), is_put_right), "a sweep follows");
  }
  one_more_sweep();
}

void babble(const WiredPort& port, PortTrap trap, unsigned times) {
  const WiredPort& issuer = *Programmed::now().find({port.id.lid, 0});
  for (unsigned each = 0; each < times; ++each) send_trap(issuer, trap, port.id.port);
}

// The SM remembers a babbling port for a minute, so a scenario must ask for this by the option.
void need_leave_to_babble() {
  need(given().contains("babbling_port_policy"), "options that speak of babbling ports");
}

SUITE(LinkTraps, std::vector<NamedValue<PortTrap>>{{"129", PortTrap::link_integrity},
                                                   {"130", PortTrap::buffer_overrun},
                                                   {"131", PortTrap::flow_control}});

CHECK_P(LinkTraps, Avoided, .id = "startup.traps.unhealthy", .level = Level::disruptive,
        .scope = Scope::configuration, .needs = {Need::sm_files, Need::own_lab},
        .statement =
            "minhop keeps its routes on a link that has a few errors, and takes them off one that "
            "has many") {
  need_leave_to_babble();
  need(engine_in_use() == "minhop", "the routing engine minhop");
  std::vector<const WiredPort*> trunks;
  for (const WiredPort& port : Programmed::now().ports()) {
    const bool is_trunk =
        port.id.lid == issuer_of(param.value).id.lid && port.peer && port.peer->on_switch();
    if (is_trunk && carries_routes(port)) trunks.push_back(&port);
  }
  need(trunks.size() > 1, "two ways up from the spare host's switch");
  const WiredPort& trunk = *trunks.front();
  babble(trunk, param.value, 5);
  one_more_sweep();
  about_trap(trunk, param.value).expect(carries_routes(trunk), "a few traps take its routes away");
  babble(trunk, param.value, 15);
  about_trap(trunk, param.value)
      .expect(comes_about([&] { return !carries_routes(trunk); }), "it keeps its routes");
  one_more_sweep();
}

CHECK(Startup, Babbling, .id = "startup.traps.babbling", .level = Level::disruptive,
      .scope = Scope::configuration, .needs = {Need::sm_files, Need::own_lab},
      .statement =
          "A port that sends over 250 traps of errors is disabled if the options say so, and only "
          "then") {
  constexpr PortTrap trap = PortTrap::link_integrity;
  constexpr uint64_t disabled = 3;
  need_leave_to_babble();
  const WiredPort& port = *Programmed::now().spare_host().peer;
  const auto is_disabled = [&] {
    return raw(Programmed::now().read_again(port)[PortInfoRecord::port_physical_state]) == disabled;
  };
  const bool is_to_be = given().is_on("babbling_port_policy");
  babble(port, trap, is_to_be ? 240 : 270);
  if (!is_to_be) one_more_sweep();
  about_trap(port, trap)
      .expect(!is_disabled(), is_to_be ? "it is disabled too soon" : "it is disabled");
  if (is_to_be) {
    babble(port, trap, 30);
    about_trap(port, trap).expect(comes_about(is_disabled), "it is not disabled");
  }
  if (is_disabled()) const Unplugged to_enable_it;
}

}  // namespace
}  // namespace ibconform
