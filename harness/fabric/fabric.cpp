#include "harness/fabric/fabric.h"

#include <fmt/core.h>

#include <unordered_map>
#include <utility>

#include "harness/base/interrupt.h"
#include "harness/base/text.h"
#include "harness/fabric/doubted_routes.h"
#include "harness/fabric/partitions.h"
#include "harness/fabric/pkey_tables.h"
#include "harness/fabric/steady_hash.h"
#include "harness/fabric/whole_tables.h"
#include "harness/sa/answer_memo.h"
#include "harness/wire/link.h"

namespace ibconform {
namespace {

template <class Map, class Key>
typename Map::mapped_type or_null(const Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : found->second;
}

void trim_zeros(std::vector<PKey>& keys) {
  while (!keys.empty() && keys.back() == PKey{}) keys.pop_back();
}

// The same for the same records in any order.
size_t fingerprint(const Table& table) {
  const SteadyHash hash(table.layout());
  size_t sum = table.size();
  for (size_t index = 0; index < table.size(); ++index) sum += hash(table[index]);
  return sum;
}

Lid owner_of(const Layout& layout, ByteView record) {
  if (&layout == &PathRecord::layout) return PathRecord::dlid.read(record);
  const bool starts_with_lid = layout.fields.front()->to_text == &Codec<Lid>::text;
  return starts_with_lid ? NodeRecord::lid.read(record) : permissive_lid;
}

std::unordered_map<Lid, size_t> fingerprints_by_owner(const Table& table) {
  const SteadyHash hash(table.layout());
  std::unordered_map<Lid, size_t> sums;
  for (size_t index = 0; index < table.size(); ++index)
    sums[owner_of(table.layout(), table[index])] += hash(table[index]);
  return sums;
}

// A port that only one of the two lists is not among them: a faulty SA may have dropped it.
std::set<Lid> altered_between(const Table& before, const Table& after) {
  const Layout* layout = &after.layout();
  if (layout == &PortInfoRecord::layout || layout == &LinkRecord::layout) return {};
  const auto earlier = fingerprints_by_owner(before);
  std::set<Lid> altered;
  for (const auto& [lid, sum] : fingerprints_by_owner(after)) {
    const auto known = earlier.find(lid);
    if (known != earlier.end() && known->second != sum) altered.insert(lid);
  }
  return altered;
}

}  // namespace

std::optional<Rate> EndPort::rate() const {
  return rate_of(info[PortInfoRecord::link_width_active], active_speed(info, info));
}

TableRefused::TableRefused(const AnyReply& reply)
    : CouldNotTest(
          fmt::format("{} was answered with {}", reply.request.describe(), to_text(reply.status))),
      request(reply.request),
      status(reply.status) {}

struct Fabric::Cache {
  std::map<const Layout*, Table> tables;
  // A table that could not be had is not asked for again by every check.
  std::map<const Layout*, std::exception_ptr> failures;

  std::map<Lid, std::string> unread_switches;
  std::optional<VirtualPorts> virtual_ports;
  std::map<const Layout*, Table> physical;
  std::optional<std::vector<EndPort>> end_ports;
  std::unordered_map<Guid, const EndPort*> by_guid;
  std::vector<const EndPort*> by_lid;
  std::unordered_map<PortId, const PortInfoRecord*> ports;
  std::unordered_map<PortId, const LinkRecord*> links;
  std::optional<std::unordered_map<Lid, std::vector<PKey>>> pkeys;
  std::optional<std::vector<PKey>> own_pkeys;
  std::optional<std::vector<LivePartition>> partitions;
};

Fabric::Fabric(Client& client, NameMap names)
    : client_(client), names_(std::move(names)), cache_(std::make_unique<Cache>()) {}
Fabric::~Fabric() = default;

Client& Fabric::client() const { return client_; }

Table Fabric::fetch(const Layout& layout) {
  // Answers are held against the tables, so a table is never its own witness.
  const UsingMemo afresh(client_, nullptr);
  if (&layout == &PathRecord::layout) return fetch_paths_from_here(client_);
  if (&layout == &LinearForwardingRecord::layout) return fetch_routes();
  return fetch_whole_table(*this, layout);
}

Table Fabric::fetch_routes() {
  if (!client_.reads_routes()) throw RoutesNotRead();
  std::optional<Table> mended;
  if (const auto earlier = earlier_.extract(&LinearForwardingRecord::layout)) {
    try {
      mended = reread_routes(*this, earlier.mapped(), std::exchange(doubted_routes_, {}),
                             cache_->unread_switches);
    } catch (const NotInBundle&) {
      // Its visit had no such doubts, but it has the whole tables.
    }
  }
  if (mended) return std::move(*mended);
  cache_->unread_switches.clear();
  return fetch_forwarding_tables(client_, switch_lids(*this), cache_->unread_switches);
}

bool Fabric::fetched(const Layout& layout) const { return cache_->tables.contains(&layout); }

const std::map<Lid, std::string>& Fabric::unread_switches() {
  table(LinearForwardingRecord::layout);
  return cache_->unread_switches;
}

VirtualPorts& Fabric::virtual_ports() {
  if (!cache_->virtual_ports) {
    virtual_ports_seen_ =
        std::max(virtual_ports_seen_, cache_->virtual_ports.emplace(*this).count());
  }
  return *cache_->virtual_ports;
}

const Table& Fabric::table(const Layout& layout) {
  const Table& all = listed(layout);
  if (!may_hold_virtual_ports(layout) || virtual_ports().count() == 0) return all;
  if (!cache_->physical.contains(&layout))
    cache_->physical.emplace(&layout, virtual_ports().without(all));
  return cache_->physical.at(&layout);
}

const Table& Fabric::listed(const Layout& layout) {
  client_.consulted().insert(&layout);
  if (const auto known = cache_->tables.find(&layout); known != cache_->tables.end())
    return known->second;
  if (const auto failure = or_null(cache_->failures, &layout)) std::rethrow_exception(failure);
  try {
    // A table that fetches another counts its bytes too.
    const size_t others = client_.traffic().reply_bytes - bytes_fetched_;
    const Table& table = cache_->tables.emplace(&layout, fetch(layout)).first->second;
    bytes_fetched_ = client_.traffic().reply_bytes - others;
    if (const auto earlier = earlier_.extract(&layout))
      altered_.merge(altered_between(earlier.mapped(), table));
    return table;
  } catch (const CouldNotTest&) {
    cache_->failures[&layout] = std::current_exception();
    throw;
  }
}

std::span<const PathRecord> Fabric::paths_from_here() { return all<PathRecord>(); }

const std::vector<EndPort>& Fabric::end_ports() {
  if (cache_->end_ports) return *cache_->end_ports;
  std::vector<EndPort> found;
  for (const NodeRecord& node : all<NodeRecord>()) {
    EndPort end{node, {}};
    if (const PortInfoRecord* info = port(end.lid(), end.number())) found.push_back({node, *info});
  }
  std::ranges::stable_sort(found, {}, &EndPort::lid);
  for (const EndPort& end : cache_->end_ports.emplace(std::move(found))) {
    cache_->by_guid.emplace(end.guid(), &end);
    // Where two ranges overlap, the earlier ends at the start of the later.
    cache_->by_lid.resize(raw(end.lid()));
    cache_->by_lid.insert(cache_->by_lid.end(), end.lid_count(), &end);
  }
  return *cache_->end_ports;
}

const EndPort& Fabric::self() {
  if (const EndPort* port = find(client_.local().gid.guid)) return *port;
  throw InconsistentTables(fmt::format("the SA's node and port tables do not list this port ({})",
                                       to_text(client_.local().gid.guid)));
}

const EndPort* Fabric::find(Lid lid) {
  end_ports();
  return raw(lid) < cache_->by_lid.size() ? cache_->by_lid[raw(lid)] : nullptr;
}

const EndPort* Fabric::find(Guid port_guid) {
  end_ports();
  return or_null(cache_->by_guid, port_guid);
}

const PortInfoRecord* Fabric::port(Lid lid, uint8_t number) {
  if (cache_->ports.empty()) {
    for (const PortInfoRecord& info : all<PortInfoRecord>()) {
      cache_->ports.emplace(PortId{info[PortInfoRecord::lid], info[PortInfoRecord::port_num]},
                            &info);
    }
  }
  const PortInfoRecord* info = or_null(cache_->ports, PortId{lid, number});
  if (info || !cache_->end_ports) return info;
  const EndPort* owner = find(lid);
  return owner ? or_null(cache_->ports, PortId{owner->lid(), number}) : nullptr;
}

const LinkRecord* Fabric::link_from(Lid lid, uint8_t number) {
  if (cache_->links.empty()) {
    for (const LinkRecord& link : all<LinkRecord>()) {
      cache_->links.emplace(PortId{link[LinkRecord::from_lid], link[LinkRecord::from_port]}, &link);
    }
  }
  if (const LinkRecord* link = or_null(cache_->links, PortId{lid, number})) return link;
  const EndPort* owner = find(lid);
  return owner ? or_null(cache_->links, PortId{owner->lid(), number}) : nullptr;
}

const std::vector<PKey>& Fabric::pkeys(const EndPort& port) {
  if (!client_.trusted() && port.guid() == client_.local().gid.guid) {
    if (!cache_->own_pkeys) trim_zeros(cache_->own_pkeys.emplace(client_.local().pkeys));
    return *cache_->own_pkeys;
  }
  client_.consulted().insert(&PKeyTableRecord::layout);
  if (!cache_->pkeys) {
    std::unordered_map<Lid, std::vector<PKey>> tables;
    for (const PKeyTableRecord& block : all<PKeyTableRecord>()) {
      const EndPort* owner = find(block[PKeyTableRecord::lid]);
      if (!owner || (owner->is_switch() && block[PKeyTableRecord::port_num] != 0)) continue;
      add_pkey_block(tables[owner->lid()], block);
    }
    cache_->pkeys = std::move(tables);
  }
  return (*cache_->pkeys)[port.lid()];
}

std::string if_answered(const std::function<void()>& ask) {
  try {
    ask();
  } catch (const SaSilent&) {
    throw;
  } catch (const Interrupted&) {
    throw;
  } catch (const CouldNotTest& error) {
    return error.what();
  }
  return "";
}

bool Fabric::share(const EndPort& a, const EndPort& b) {
  return a.guid() == b.guid() || any_can_talk(pkeys(a), pkeys(b));
}

const std::vector<LivePartition>& Fabric::partitions() {
  client_.consulted().insert(
      {&PKeyTableRecord::layout, &PathRecord::layout, &McMemberRecord::layout});
  if (!cache_->partitions) cache_->partitions = survey_partitions(*this);
  return *cache_->partitions;
}

std::string Fabric::name(const NodeRecord& node) const {
  const auto mapped = names_.find(node[NodeRecord::node_guid]);
  return printable(mapped == names_.end() ? node[NodeRecord::description] : mapped->second);
}

Subject Fabric::label(const EndPort& port) const {
  return NamedPort{name(port.node), port.guid(),
                   port.is_switch() ? std::nullopt : std::optional(port.number()), port.lid(),
                   port.node[NodeRecord::node_guid]};
}

Subject Fabric::label(Lid lid) {
  const EndPort* port = find(lid);
  return port ? label(*port) : NamedPort{.lid = lid};
}

void Fabric::renew() {
  client_.refresh_local();
  for (auto& [layout, table] : cache_->tables) earlier_.insert_or_assign(layout, std::move(table));
  cache_ = std::make_unique<Cache>();
  ++generation_;
}

void Fabric::doubt_routes(const std::set<Lid>& lids) {
  doubted_routes_.insert(lids.begin(), lids.end());
}

void Fabric::doubt_all_routes() { earlier_.erase(&LinearForwardingRecord::layout); }

std::set<Lid> Fabric::take_altered() { return std::exchange(altered_, {}); }

bool Fabric::refresh() {
  const UsingMemo afresh(client_, nullptr);
  if (afresh.before()) afresh.before()->forget();
  client_.refresh_local();
  std::map<const Layout*, std::optional<size_t>> before;
  for (const auto& [layout, table] : cache_->tables) before[layout] = fingerprint(table);
  for (const auto& [layout, failure] : cache_->failures) before[layout] = std::nullopt;
  cache_ = std::make_unique<Cache>();
  earlier_.clear();
  ++generation_;

  bool changed = false;
  for (const auto& [layout, old] : before) {
    std::optional<size_t> now;
    // An error is thrown again to whoever asks for the table.
    if_answered([&, table = layout] { now = fingerprint(listed(*table)); });
    changed = changed || (old && now && old != now);
  }
  return changed;
}

}  // namespace ibconform
