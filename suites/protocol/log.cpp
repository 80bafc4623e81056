// An operator looks for trouble in the SM's log, so requests that are in order must add none.
#include "harness/runner/check.h"
#include "suites/support/aliases.h"
#include "suites/support/groups.h"
#include "suites/support/lab.h"
#include "suites/support/paths.h"
#include "suites/support/services.h"
#include "suites/support/subscriptions.h"

namespace ibconform {
namespace {

// Hosts repeat a request whose answer they have missed.
void set_twice_and_undo(const AnyQuery& write) {
  for (int i = 0; i < 2; ++i) require_ok(sa().exchange(write.request(Method::set)));
  sa().undo_writes();
}

SUITE(OrdinaryUse,
      std::vector<NamedValue<void (*)()>>{
          {"path",
           [] {
             for (int i = 0; i < 2; ++i) path_to(*peers(1)[0]);
           }},
          {"group_query",
           [] {
             existing_groups();
             require_ok(sa().table(any_group().where(Member::qkey, sa().run_tag() + 1)));
           }},
          {"group", [] { set_twice_and_undo(marked_creation(fresh_mgid())); }},
          {"service", [] { set_twice_and_undo(new_service(own_gid())); }},
          {"subscription", [] { set_twice_and_undo(subscription_to(trap::port_up)); }},
          {"alias", [] { set_twice_and_undo(FreeSlot().holding(fresh_alias())); }}});

CHECK_P(
    OrdinaryUse, IsQuiet, .id = "reply.logs_no_error", .level = Level::disruptive,
    .basis = Basis::convention, .needs = {Need::lab},
    .statement = "A request that is in order, even if repeated, puts no error in the SM's log") {
  need_log();
  const LabAccess& lab = the_lab();
  // Other hosts cause errors too, but not each time.
  constexpr int tries = 4;
  std::vector<std::string> errors;
  for (int i = 0; i < tries; ++i) {
    const size_t earlier = lab.logged_errors().size();
    param.value();
    errors = lab.logged_errors();
    if (errors.size() <= earlier) return held();
  }
  about(param.name).in("the SM's log").fail("an error is logged", "no error", errors.back());
}

}  // namespace
}  // namespace ibconform
