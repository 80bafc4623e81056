#include "tools/lab/behaviour/askers.h"

#include "tools/lab/behaviour/queries.h"

namespace ibconform::lab {
namespace {

constexpr size_t subscribers = 2;
constexpr size_t writes_of_each_asker = 30;
constexpr size_t alias_writes_of_each_asker = 2;
constexpr size_t queries_after_writes = 30;

}  // namespace

void Askers::choose() {
  if (observer_.known().ports().empty()) return;
  const Blueprint& blueprint = lab_.blueprint();
  const auto ends = end_ports_reached_from(lab_.fabric(), blueprint.sm);
  for (const PortAddress port :
       {blueprint.sm, blueprint.client, dice_.pick(ends), dice_.pick(ends)}) {
    all_.push_back(observer_.asker_at(port));
  }
  all_.back().uses_grh = true;
}

void Askers::ask_some(SubnetManager& sm, const Asker& asker, size_t count,
                      const std::function<Request(Dice)>& draw) {
  std::vector<Request> requests;
  while (requests.size() < count) requests.push_back(draw(dice_.fork()));
  observer_.ask(sm, asker, requests);
}

void Askers::ask_as_others(SubnetManager& sm, const std::vector<Request>& tables) {
  std::vector<Request> untrusted = tables;
  for (Request& table : untrusted) table.trust = Trust::untrusted;
  for (const Asker& asker : all_) {
    if (asker.port != sm.setup.port) observer_.ask(sm, asker, tables);
    observer_.ask(sm, asker, untrusted);
  }
}

void Askers::ask_anything(SubnetManager& sm, size_t count) {
  const KnownRecords& known = observer_.known();
  if (known.ports().empty()) return;
  for (const Asker& asker : all_)
    ask_some(sm, asker, count, [&](Dice dice) { return any_query(known, dice); });
}

void Askers::subscribe(SubnetManager& sm) {
  for (const Asker& asker : std::span(all_).first(std::min(all_.size(), subscribers))) {
    observer_.ask(sm, asker,
                  {Writes::subscription_to_all(true), Writes::subscription_to_all(false)});
  }
}

// The SM goes on with a write after it has answered, so the next waits for that.
void Askers::write(SubnetManager& sm) {
  KnownRecords& known = observer_.known();
  for (const Asker& asker : all_) {
    const PortStatus port = lab_.status(asker.port);
    const KnownPort from{{port.gid_prefix, Guid{port.port_guid}}, static_cast<Lid>(port.lid)};
    ask_some(sm, asker, writes_of_each_asker, [&](Dice dice) { return writes_.any(from, dice); });
    for (size_t count = 0; count < alias_writes_of_each_asker; ++count) {
      observer_.await_rest();
      ask_some(sm, asker, 1, [&](Dice dice) { return writes_.of_alias_guids(from, dice); });
    }
    observer_.await_rest();
    known.learn(observer_.ask(sm, all_[0], tables_of_registrations()));
  }
  ask_as_others(sm, tables_of_registrations());
  for (const Asker& asker : all_) {
    ask_some(sm, asker, queries_after_writes,
             [&](Dice dice) { return query_of_registrations(known, dice); });
  }
}

}  // namespace ibconform::lab
