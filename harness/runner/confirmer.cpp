#include "harness/runner/confirmer.h"

#include <algorithm>

#include "harness/runner/epilogue.h"

namespace ibconform {
namespace {

// Nodes, ports and links are read again in any case, and the forwarding tables only in part.
size_t bytes_of_other_tables(Fabric& fabric, Layouts layouts) {
  for (const Layout* layout : {&NodeRecord::layout, &PortInfoRecord::layout, &LinkRecord::layout,
                               &LinearForwardingRecord::layout})
    layouts.erase(layout);
  size_t bytes = 0;
  for (const Layout* layout : layouts) {
    if (fabric.fetched(*layout)) bytes += fabric.listed(*layout).size() * layout->size;
  }
  return bytes;
}

}  // namespace

void Confirmer::attempt(Confirmation& confirmation, const std::function<CaseResult()>& body) {
  Client& client = fabric_.client();
  const auto own_bytes = [&] { return client.traffic().reply_bytes - fabric_.bytes_fetched(); };
  const size_t bytes_before = own_bytes();
  client.consulted().clear();
  CaseResult result = body();
  confirmation.observe({std::move(result), client.consulted(), own_bytes() - bytes_before,
                        bytes_of_other_tables(fabric_, client.consulted())});
  watch_.keep_up();
  if (!confirmation.is_being_weighed()) return;
  // A warning alone is not worth a query while the SM only keeps watch.
  if (watch_.look().sm_swept || confirmation.latest().verdict != Verdict::warning)
    watch_.probe(confirmation.suspects(watch_.motion()));
}

void Confirmer::review(std::vector<Confirmation*> confirmations) {
  const Motion& motion = watch_.motion();
  const auto any_is_open = [&] {
    std::erase_if(confirmations, std::not_fn(&Confirmation::is_being_weighed));
    return !confirmations.empty();
  };
  if (!any_is_open()) return;
  for (const Clock::time_point start = fabric_.world().now();;) {
    const Weather weather = watch_.look();
    for (const Confirmation* each : confirmations) {
      if (each->wants_time()) watch_.probe(each->suspects(motion));
    }
    for (Confirmation* each : confirmations) each->weigh(motion, weather, weather.now - start);
    if (!any_is_open()) return;
    if (std::ranges::none_of(confirmations, &Confirmation::wants_time)) break;
    fabric_.world().sleep_for(WeatherWatch::pause_between_looks);
  }
  const Weather weather = watch_.renew();
  for (Confirmation* each : confirmations) {
    if (each->read_routes()) fabric_.doubt_routes(each->suspects(motion));
    each->close(motion, weather);
  }
}

void confirm_analysis(Fabric& fabric, bool strict, Results& results,
                      const std::function<void()>& analyse) {
  const std::vector<Deviation> no_deviations;
  Confirmer confirmer(fabric);
  std::vector<Confirmation> confirmations;
  do {
    analyse();
    const Layouts consulted = fabric.client().consulted();
    confirmations.resize(results.cases.size(), Confirmation(no_deviations, strict));
    std::vector<Confirmation*> open;
    for (size_t index = 0; index < confirmations.size(); ++index) {
      if (confirmations[index].settled()) continue;
      confirmer.attempt(*open.emplace_back(&confirmations[index]), [&] {
        fabric.client().consulted() = consulted;
        return results.cases[index];
      });
    }
    confirmer.review(open);
  } while (!std::ranges::all_of(confirmations, &Confirmation::settled));

  const Motion& motion = confirmer.watch().motion();
  std::vector<Forgiven> forgiven;
  for (size_t index = 0; index < confirmations.size(); ++index) {
    results.cases[index] = confirmations[index].conclusion(motion);
    for (Passing& each : confirmations[index].passing(motion))
      forgiven.push_back({results.cases[index].name(), std::move(each.finding), each.excused});
  }
  add_changes(fabric, motion, false, forgiven, results);
}

}  // namespace ibconform
