// What the SM writes in its own log.
#include "harness/base/text.h"
#include "suites/configuration/programmed.h"
#include "suites/support/lab.h"

namespace ibconform {
namespace {

// OpenSM's error codes for what it is sent, and not for what it does. Every other code of the same
// modules, such as for a failed allocation or a port that it has lost track of, is its own fault.
constexpr std::string_view errors_with_outside_causes =
    // A method, an attribute or a key that it does not take, and a Get that matches too much.
    "1403 1804 1A01 1A02 1A04 1A05 1B21 1D05 1F17 2105 2604 2804 2A05 430B 4408 4510 4513 4605 "
    "4608 4A08 4C05 5105 5305 "
    // A requester that has left.
    "1805 1B02 1B03 1B04 1D04 1F16 2104 2404 2409 2603 2803 2A04 4308 4309 4407 4517 4604 4A07 "
    "5104 5304 "
    // A request for a port, a block or a group that there is not, or that is hidden.
    "1F09 1F19 2109 2405 2608 2805 2806 2809 280A 2A03 2A09 4301 4302 430D 4506 4512 451B 4603 "
    "460B 5116 5117 5118 "
    // A path that partitions, the QoS policy or the routing engine rule out.
    "1F02 1F07 1F1A 1F1B 1F1D 1F1E 1F1F 1F24 1F2A 4514 4516 4518 4519 451C 451D 451E 451F "
    // A join, a leave, a subscription or an alias that it must refuse.
    "1B01 1B10 1B11 1B12 1B13 1B14 1B18 1B19 1B1A 1B1B 1B1C 1B20 1B24 1B25 1B26 1B28 1B30 1B31 "
    "1B32 1B33 1B34 1B35 1B36 1B40 1B41 4305 4307 430A 5106 5108 "
    // An answer that never came.
    "1A06 3113 3120 5410 5411 "
    // Void entries in its caches.
    "0311 0312 0313 0314 0317 6105 610B 7507 7514 7516 7517 7518 "
    // A table too small for its P_Keys, and files that are wrong.
    "0507 0512 4C02 AA02 AB2A AB2B AC01 AC03 AC05 AC06";

bool has_outside_cause(std::string_view code) {
  static const auto listed = parts_of(errors_with_outside_causes, " ");
  // torus-2QoS says why it gives way, and qualify.routing judges whether it should have.
  if (code.starts_with("4E")) return !is_routed_by("torus-2QoS");
  return std::ranges::count(listed, code) > 0;
}

void expect_no_errors(const std::function<bool(std::string_view code)>& counts) {
  need_log();
  const TextFile log = need(given().file_named_by("log_file"), "the SM's log").value();
  std::set<std::string_view> seen;
  held();
  for (const Line& line : log.lines()) {
    const size_t at = line.text.find(" ERR ");
    if (at == line.text.npos) continue;
    const std::string_view message = line.text.substr(at + 1);
    const std::string_view code = message.substr(0, message.find_first_of(": ", 4)).substr(3);
    if (!counts(trim(code)) || !seen.insert(code).second) continue;
    const bool may_hold_key = lower_case(message).find("key") != message.npos;
    about_the_sm("its log").fail("it logs ERR" + printable(code), "",
                                 may_hold_key ? "" : printable(message.substr(0, 300)));
  }
}

CHECK(Startup, Log, .id = "startup.log", .scope = Scope::configuration,
      .needs = {Need::sm_files, Need::own_lab},
      .statement = "The SM logs no error of its own on a healthy fabric") {
  expect_no_errors(std::not_fn(has_outside_cause));
}

// Events on the fabric give rise to many errors, but never to these.
CHECK(Configured, States, .id = "config.states", .scope = Scope::configuration,
      .needs = {Need::sm_files, Need::own_lab},
      .statement =
          "The SM never logs that its state machine got a signal that it cannot take, or that it "
          "has lost track of its own port") {
  expect_no_errors(
      [](std::string_view code) { return code == "3207" || code == "3208" || code == "0308"; });
}

}  // namespace
}  // namespace ibconform
