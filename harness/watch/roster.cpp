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
    case Watched::nodes:
    case Watched::pkeys: return {&NodeRecord::port_guid};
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
    case Watched::nodes:
    case Watched::pkeys: return NodeRecord::port_guid.read(record);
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

bool is_in_a_broadcast_group(Watched kind, ByteView record) {
  return kind == Watched::memberships && is_ipoib_broadcast(Member::mgid.read(record));
}

bool receives(ByteView membership) {
  return (Member::join_state.read(membership) & (join_state::full | join_state::non_member)) != 0;
}

// Every IPoIB interface listens to the group of all hosts. It may have joined any other only to
// send.
bool may_be_for_sending(Gid mgid) { return is_for_ipoib(mgid) && raw(mgid.guid) != 1; }

}  // namespace

std::vector<TimelineEvent> Roster::take(Watched kind, const Table& table, Span reading) {
  return shelve(shelves_.at(raw(kind)), kind, table, reading);
}

std::vector<TimelineEvent> Roster::take_hidden(Watched kind, const Table& table, Span reading) {
  return shelve(hidden_shelves_.at(raw(kind)), kind, table, reading);
}

std::vector<TimelineEvent> Roster::shelve(Shelf& shelf, Watched kind, const Table& table,
                                          Span reading) {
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
    item.went_with_its_port = false;
  }
  std::erase_if(shelf.items, [&](const auto& entry) {
    const Item& item = entry.second;
    return item.missed && reading.to - *item.missed > passers_by_kept &&
           !fate_of(kind, item, reading.to);
  });

  // The hidden ones are read too seldom to say when that was.
  if (&shelf == &shelves_.at(raw(Watched::memberships))) notice_a_wipe(shelf, reading);

  std::vector<const Item*> went;
  shelf.present = 0;
  for (auto& [identity, item] : shelf.items) {
    shelf.present += item.last_seen == reading.from ? 1 : 0;
    if (item.last_seen == reading.from) continue;
    const bool just_now = !item.missed;
    if (just_now) item.missed = reading.to;
    item.went_with_its_port = went_with_its_port(kind, item);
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
      known.is_missed = fate_of(Watched::nodes, item, now).has_value();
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

// No job takes most hosts out of a broadcast group, so that is a restart, seen or not.
void Roster::notice_a_wipe(const Shelf& memberships, Span reading) {
  struct Tally {
    size_t stayed = 0;
    size_t went = 0;
  };
  std::map<Gid, Tally> groups;
  for (const auto& [identity, item] : memberships.items) {
    if (item.missed || !is_in_a_broadcast_group(Watched::memberships, item.record)) continue;
    Tally& tally = groups[Member::mgid.read(item.record)];
    ++(item.last_seen == reading.from ? tally.stayed : tally.went);
  }
  const auto was_wiped = [](const auto& group) {
    return group.second.went > 1 && group.second.went >= group.second.stayed;
  };
  if (std::ranges::any_of(groups, was_wiped))
    troubles_.confirm_within({memberships.last_read, reading.to});
}

bool Roster::is_away(Guid port) const {
  const auto known = ports_.find(port);
  return known != ports_.end() && known->second.away && known->second.away->to == no_end;
}

bool Roster::is_of_a_passing_partition(Watched kind, const Item& item) const {
  return (kind == Watched::groups || kind == Watched::memberships) && !item.original &&
         !partitions_.empty() &&
         !partitions_.contains(partition_of(Member::pkey.read(item.record)));
}

bool Roster::went_with_its_port(Watched kind, const Item& item) const {
  if (item.went_with_its_port) return true;
  const auto owner = ports_.find(owner_of(kind, item.record));
  return kind != Watched::nodes && owner != ports_.end() && owner->second.away &&
         owner->second.away->overlaps({item.last_seen, *item.missed});
}

bool Roster::went_in_trouble(Watched kind, const Item& item) const {
  const Span going{item.last_seen, *item.missed};
  // A master can only seem to have run on, and a host does not leave that group by chance.
  if (is_in_a_broadcast_group(kind, item.record) && troubles_.was_suspected_in(going)) return true;
  return troubles_.any_in(going) || went_with_its_port(kind, item);
}

// Nothing for one that came and went while all was well, as a job's group does.
std::optional<Fate> Roster::fate_of(Watched kind, const Item& item, double now) const {
  const Guid owner = owner_of(kind, item.record);
  // The members of a hidden port are still shown.
  const bool is_hidden = hidden_.contains(owner) && is_away(owner);
  if (is_hidden && kind != Watched::memberships) return std::nullopt;
  const bool lacks_its_port = kind != Watched::nodes && is_away(owner) && !is_hidden;
  if (lacks_its_port && !ports_.at(owner).is_missed) return std::nullopt;
  const bool in_trouble = went_in_trouble(kind, item);
  if ((!in_trouble && !item.original) || is_of_a_passing_partition(kind, item)) return std::nullopt;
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
  // A host without this membership has no IPoIB, and a quick restart of the SM can go unseen.
  const bool is_ipoib = is_in_a_broadcast_group(kind, item.record) && receives(item.record);
  if (!in_trouble) return is_ipoib ? Fate::lost : Fate::left;
  if (!item.original && item.last_seen - item.first_seen < short_life) return Fate::short_lived;
  if (kind == Watched::groups) return fate_of_group(item);
  if (lacks_its_port) return Fate::with_its_port;
  return kind == Watched::memberships && !receives(item.record) ? Fate::on_demand : Fate::lost;
}

// A group that clients made lasts as long as its members do, and so shares their fate.
Fate Roster::fate_of_group(const Item& group) const {
  const Shelf& members = shelves_.at(raw(Watched::memberships));
  const Gid mgid = Member::mgid.read(group.record);
  if (!members.read) return may_be_for_sending(mgid) ? Fate::on_demand : Fate::lost;
  std::optional<Fate> fate;
  for (auto each = members.items.lower_bound(identity_of({&Member::mgid}, group.record));
       each != members.items.end() && Member::mgid.read(each->second.record) == mgid; ++each) {
    const Item& member = each->second;
    if (member.missed.value_or(no_end) < group.last_seen) continue;
    if (receives(member.record)) {
      if (!is_away(owner_of(Watched::memberships, member.record))) return Fate::lost;
      fate = Fate::with_its_port;
    } else if (!fate &&
               (Member::join_state.read(member.record) & join_state::send_only_full) != 0) {
      fate = Fate::on_demand;
    }
  }
  return fate.value_or(Fate::lost);
}

Absence Roster::absence_of(Watched kind, const Item& item, Fate fate) const {
  const Span going{item.last_seen, item.missed.value_or(item.last_seen)};
  Absence absence{
      .kind = kind, .fate = fate, .since = troubles_.likely_moment_in(going), .noticed = going.to};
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
    for (const auto* shelves : {&shelves_, &hidden_shelves_}) {
      for (const auto& [identity, item] : shelves->at(raw(kind)).items) {
        const auto fate = item.missed ? fate_of(kind, item, now) : std::nullopt;
        if (fate) all.push_back(absence_of(kind, item, *fate));
      }
    }
  }
  return all;
}

std::vector<Roster::Addressed> Roster::addressed_ports() const {
  std::vector<Addressed> all;
  for (const auto& [identity, item] : shelves_.at(raw(Watched::nodes)).items) {
    const NodeRecord node = NodeRecord::from(item.record);
    if (item.missed || node[NodeRecord::lid] == Lid{}) continue;
    all.push_back({node[NodeRecord::port_guid], node[NodeRecord::lid],
                   node[NodeRecord::node_type] == NodeType::switch_node});
  }
  return all;
}

Subject Roster::port(Guid guid) const {
  const auto known = ports_.find(guid);
  return known == ports_.end() ? Subject("port " + to_text(guid)) : known->second.name;
}

Subject Roster::port(Lid lid) const {
  for (const auto& [guid, known] : ports_) {
    if (known.name.lid == lid && !is_away(guid)) return known.name;
  }
  return NamedPort{.lid = lid};
}

}  // namespace ibconform::watching
