#include "harness/watch/roster.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "harness/base/text.h"
#include "harness/wire/records.h"

namespace ibconform::watching {
namespace {

using Fate = Absence::Fate;
using Member = McMemberRecord;
using Subscriber = InformInfoRecord;

constexpr double no_end = std::numeric_limits<double>::infinity();
// By then every table has been read again, and any trouble at that time is known.
constexpr double passers_by_kept = 900;
constexpr double short_life = 10;
// OpenSM looks at its leases once a second.
constexpr double lease_slack = 2;

// What stays the same when an owner registers again with another SM: no LID, MLID or QPN.
std::vector<const Field*> identifying_fields(Watched kind) {
  switch (kind) {
    case Watched::nodes: return {&NodeRecord::port_guid};
    case Watched::groups: return {&Member::mgid};
    case Watched::memberships: return {&Member::mgid, &Member::port_gid};
    case Watched::services:
      return {&ServiceRecord::service_id, &ServiceRecord::service_gid, &ServiceRecord::name};
    case Watched::subscriptions: break;
  }
  return {&Subscriber::subscriber_gid, &Subscriber::gid, &Subscriber::type,
          &Subscriber::trap_number, &Subscriber::producer_type};
}

std::string identity_of(const std::vector<const Field*>& fields, ByteView record) {
  std::string identity;
  for (const Field* field : fields) {
    const ByteView value = record.subspan(field->offset / 8, field->value_size());
    identity.append(value.begin(), value.end());
  }
  return identity;
}

// Zero for a group.
Guid owner_of(Watched kind, ByteView record) {
  switch (kind) {
    case Watched::nodes: return NodeRecord::port_guid.read(record);
    case Watched::groups: return {};
    case Watched::memberships: return Member::port_gid.read(record).guid;
    case Watched::services: return ServiceRecord::service_gid.read(record).guid;
    case Watched::subscriptions: break;
  }
  return Subscriber::subscriber_gid.read(record).guid;
}

// No owner takes these away in the course of its work.
bool is_a_fixture(Watched kind, ByteView record) {
  return kind == Watched::nodes ||
         (kind == Watched::groups && is_ipoib_broadcast(Member::mgid.read(record)));
}

bool overlap(Span one, Span other) { return one.from <= other.to && other.from <= one.to; }

}  // namespace

std::vector<TimelineEvent> Roster::take(Watched kind, const Table& table, Span reading) {
  Shelf& shelf = shelves_.at(raw(kind));
  const std::vector<const Field*> fields = identifying_fields(kind);
  std::vector<const Item*> came;
  std::vector<const Item*> returned;
  for (size_t index = 0; index < table.size(); ++index) {
    const auto [entry, is_new] = shelf.items.try_emplace(identity_of(fields, table[index]));
    Item& item = entry->second;
    if (is_new) item.original = !shelf.read;
    if (is_new && shelf.read && kind == Watched::nodes) came.push_back(&item);
    if (item.missed && fate_of(kind, item, reading.to)) returned.push_back(&item);
    if (is_new || item.missed) item.first_seen = reading.from;
    item.record.assign(table[index].begin(), table[index].end());
    item.last_seen = reading.from;
    item.missed.reset();
    item.went_in_trouble = false;
  }
  std::erase_if(shelf.items, [&](const auto& entry) {
    const Item& item = entry.second;
    return item.missed && reading.to - *item.missed > passers_by_kept &&
           !fate_of(kind, item, reading.to);
  });

  // No job takes every host out of every group, so that is a restart, seen or not.
  if (kind == Watched::memberships && table.empty() && shelf.present > 1) {
    const bool had_hosts = std::ranges::any_of(shelf.items, [](const auto& entry) {
      return !entry.second.missed && is_ipoib_broadcast(Member::mgid.read(entry.second.record));
    });
    if (had_hosts) disturbed_within({shelf.last_read, reading.to});
  }

  std::vector<const Item*> went;
  shelf.present = 0;
  for (auto& [identity, item] : shelf.items) {
    shelf.present += item.last_seen == reading.from ? 1 : 0;
    if (item.last_seen == reading.from) continue;
    const bool just_now = !item.missed;
    if (just_now) item.missed = reading.to;
    item.went_in_trouble = went_in_trouble(kind, item);
    if (just_now && (kind == Watched::nodes || fate_of(kind, item, reading.to)))
      went.push_back(&item);
  }
  shelf.read = true;
  shelf.last_read = reading.from;
  const auto moved =
      kind == Watched::nodes ? learn_ports(shelf, reading.to) : std::vector<const Item*>();

  std::vector<TimelineEvent> news;
  const auto tell = [&](const std::vector<const Item*>& items, const char* suffix, const char* verb,
                        Verdict tone) {
    if (items.empty()) return;
    news.push_back({reading.to, to_text(kind) + suffix, news_of(kind, items, verb), tone});
  };
  tell(went, "_left", kind == Watched::nodes ? "left" : "went", Verdict::warning);
  tell(returned, "_returned", "returned", Verdict::pass);
  tell(came, "_appeared", "appeared", Verdict::known);
  tell(moved, "_readdressed", "got another LID", Verdict::warning);
  return news;
}

// Returns the nodes whose LID has changed.
std::vector<const Roster::Item*> Roster::learn_ports(const Shelf& nodes, double now) {
  std::vector<const Item*> moved;
  for (const auto& [identity, item] : nodes.items) {
    const NodeRecord node = NodeRecord::from(item.record);
    KnownPort& known = ports_[node[NodeRecord::port_guid]];
    if (item.missed) {
      known.away = {item.last_seen, no_end};
      continue;
    }
    if (known.away && known.away->to == no_end) known.away->to = now;
    // A port that the SM has only just found has no LID yet.
    if (node[NodeRecord::lid] == Lid{} && known.name.lid) continue;
    if (known.name.lid.value_or(Lid{}) != Lid{} && known.name.lid != node[NodeRecord::lid]) {
      moved.push_back(&item);
    }
    const auto mapped = names_.find(node[NodeRecord::node_guid]);
    known.name = {
        printable(mapped == names_.end() ? node[NodeRecord::description] : mapped->second),
        node[NodeRecord::port_guid], node[NodeRecord::local_port_num], node[NodeRecord::lid]};
    if (node[NodeRecord::node_type] == NodeType::switch_node) known.name.number.reset();
  }
  return moved;
}

bool Roster::was_disturbed_in(Span span) const {
  const auto first = std::ranges::lower_bound(disturbances_, span.from, {}, &Span::to);
  return std::any_of(first, disturbances_.end(), [&](Span each) { return overlap(each, span); });
}

void Roster::disturbed_within(Span span) {
  if (!was_disturbed_in(span)) disturbed(span);
}

bool Roster::went_in_trouble(Watched kind, const Item& item) const {
  if (item.went_in_trouble) return true;
  const Span going{item.last_seen, *item.missed};
  if (was_disturbed_in(going)) return true;
  const auto owner = ports_.find(owner_of(kind, item.record));
  return kind != Watched::nodes && owner != ports_.end() && owner->second.away &&
         overlap(*owner->second.away, going);
}

// Nothing for one that came and went while all was well, as a job's group does.
std::optional<Fate> Roster::fate_of(Watched kind, const Item& item, double now) const {
  const bool in_trouble = went_in_trouble(kind, item);
  if (!in_trouble && !item.original) return std::nullopt;
  if (is_a_fixture(kind, item.record)) return Fate::lost;
  if (kind == Watched::services) {
    // The SA gives the lease as it was granted, so any part of it may have been left.
    const uint32_t lease = ServiceRecord::lease.read(item.record);
    const double due = item.first_seen + lease;
    const bool was_renewed = item.last_seen > due + lease_slack;
    if (lease != ServiceRecord::endless_lease && (!in_trouble || (due <= now && !was_renewed))) {
      return Fate::expired;
    }
  }
  if (!in_trouble) return Fate::left;
  if (!item.original && item.last_seen - item.first_seen < short_life) return Fate::short_lived;
  const auto owner = ports_.find(owner_of(kind, item.record));
  if (kind != Watched::nodes && owner != ports_.end() && owner->second.away &&
      owner->second.away->to == no_end) {
    return Fate::with_its_port;
  }
  constexpr uint8_t receives = join_state::full | join_state::non_member;
  if (kind == Watched::memberships && (Member::join_state.read(item.record) & receives) == 0) {
    return Fate::on_demand;
  }
  return Fate::lost;
}

Absence Roster::absence_of(Watched kind, const Item& item, Fate fate) const {
  Absence absence{.kind = kind, .fate = fate, .since = item.missed.value_or(0)};
  const ByteView record = item.record;
  const Subject owner = port(owner_of(kind, record));
  if (kind == Watched::nodes) {
    absence.what = owner;
  } else if (kind == Watched::services) {
    absence.what =
        fmt::format("service \"{}\" ({:#018x}) of ", printable(ServiceRecord::name.read(record)),
                    ServiceRecord::service_id.read(record)) +
        owner;
  } else if (kind == Watched::subscriptions) {
    const uint16_t trap = Subscriber::trap_number.read(record);
    absence.what = (trap == InformInfo::any ? "subscription to all traps by "
                                            : fmt::format("subscription to trap {} by ", trap)) +
                   owner;
  } else {
    absence.what = "group " + to_text(Member::mgid.read(record));
    if (kind == Watched::memberships) absence.member = owner;
  }
  return absence;
}

std::string Roster::news_of(Watched kind, const std::vector<const Item*>& items,
                            const char* verb) const {
  const size_t most_named = kind == Watched::memberships ? 1 : 3;
  std::vector<std::string> names;
  for (const Item* item : std::span(items).first(std::min(items.size(), most_named))) {
    names.push_back(absence_of(kind, *item, Fate::lost).name().text());
  }
  const std::string plural = to_text(kind);
  return fmt::format(
      "{} {}: {}{}", count_of(items.size(), plural.substr(0, plural.size() - 1)), verb,
      fmt::join(names, ", "),
      items.size() > most_named ? fmt::format(" and {} more", items.size() - most_named) : "");
}

std::vector<Absence> Roster::absences(double now) const {
  std::vector<Absence> all;
  for (const Watched kind : all_watched) {
    for (const auto& [identity, item] : shelves_.at(raw(kind)).items) {
      if (!item.missed) continue;
      if (const auto fate = fate_of(kind, item, now)) all.push_back(absence_of(kind, item, *fate));
    }
  }
  return all;
}

Subject Roster::port(Guid guid) const {
  const auto known = ports_.find(guid);
  return known == ports_.end() ? Subject("port " + to_text(guid)) : known->second.name;
}

Subject Roster::port(Lid lid) const {
  for (const auto& [guid, known] : ports_) {
    if (known.name.lid == lid && !(known.away && known.away->to == no_end)) return known.name;
  }
  return NamedPort{.lid = lid};
}

}  // namespace ibconform::watching
