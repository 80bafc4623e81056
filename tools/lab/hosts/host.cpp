#include "tools/lab/hosts/host.h"

#include <algorithm>
#include <utility>

#include "harness/sa/request.h"
#include "harness/wire/class_records.h"
#include "tools/lab/network/port_info.h"

namespace ibconform::lab {
namespace {

using Kind = Registration::Kind;
using Standing = Registration::Standing;

constexpr size_t most_reports = 100'000;
// ff02::16 in the default partition. No host listens to it, so only its senders keep it alive.
constexpr Gid all_mld_routers{0xff12'601b'ffff'0000, Guid{0x16}};

ByteView payload_of(Packet& packet) { return packet.sa().data; }

Query<McMemberRecord> membership_of(Gid port, const Registration& group) {
  return Query<McMemberRecord>()
      .where(McMemberRecord::mgid, group.mgid)
      .where(McMemberRecord::port_gid, port)
      .where(McMemberRecord::join_state,
             group.kind == Kind::send_only ? join_state::send_only_full : join_state::full);
}

// Any other group may have to be created, and is made like its partition's broadcast group.
Request join_request(Gid port, const Registration& group) {
  using Member = McMemberRecord;
  auto join = membership_of(port, group).where(Member::pkey, group.pkey);
  if (group.kind == Kind::broadcast) return join.request(Method::set);
  if (group.kind == Kind::send_only) {
    join.where(Member::mtu_selector, Selector::exactly)
        .where(Member::rate_selector, Selector::exactly);
    for (const Field* field : std::initializer_list<const Field*>{
             &Member::mtu, &Member::rate, &Member::qkey, &Member::sl, &Member::flow_label,
             &Member::tclass, &Member::hop_limit}) {
      join.like(*field, group.membership);
    }
    return join.request(Method::set);
  }
  // The least MTU and rate, so that every host can join, whichever of them creates the group.
  join.where(Member::mtu_selector, Selector::exactly).where(Member::mtu, Mtu::bytes_256);
  join.where(Member::rate_selector, Selector::exactly).where(Member::rate, Rate{2});
  join.where(Member::qkey, usual_ipoib_qkey).where(Member::sl, 0);
  join.where(Member::flow_label, 0).where(Member::tclass, 0);
  return join.request(Method::set);
}

Request service_request(Gid port, const Registration& service) {
  return Query<ServiceRecord>()
      .where(ServiceRecord::service_id, service.service_id)
      .where(ServiceRecord::service_gid, port)
      .where(ServiceRecord::service_pkey, service.pkey)
      .where(ServiceRecord::lease, ServiceRecord::endless_lease)
      .where(ServiceRecord::name, service.service_name)
      .request(Method::set);
}

Request subscription_request(uint16_t trap) {
  return Query<InformInfo>()
      .where(InformInfo::lid_range_begin, Lid{InformInfo::any})
      .where(InformInfo::is_generic, 1)
      .where(InformInfo::subscribe, 1)
      .where(InformInfo::type, InformInfo::any)
      .where(InformInfo::trap_number, trap)
      .where(InformInfo::qpn, 1)
      .where(InformInfo::resp_time_value, 18)
      .where(InformInfo::producer_type, InformInfo::any_producer)
      .request(Method::set);
}

auto identity_of(const Registration& each) {
  return std::tuple(each.is_group(), each.pkey, each.mgid, each.service_id, each.trap);
}

}  // namespace

Host::Host(PortAddress port, bool runs_ipoib, bool reports_listeners)
    : state_{.port = port}, runs_ipoib_(runs_ipoib), reports_listeners_(reports_listeners) {}

HostState Host::state() const {
  HostState result = state_;
  std::ranges::copy_if(entries_, std::back_inserter(result.registrations),
                       [](const Entry& entry) { return entry.kind != Kind::send_only; });
  return result;
}

// Linux sends no leave for what it drops in this way: it takes the SA to have forgotten too.
void Host::Entry::start_again() {
  standing = Standing::idle;
  status = Status::ok;
  due = true;
  ticket = 0;
}

void Host::look_at(const PortStatus& port, bool client_reregister) {
  const auto before = std::tuple(state_.active, state_.lid, state_.gid);
  state_.active = port.state == port_active;
  state_.lid = static_cast<Lid>(port.lid);
  state_.gid = {port.gid_prefix, Guid{port.port_guid}};
  has_reported_ = has_reported_ && state_.active;
  state_.client_reregisters += client_reregister ? 1 : 0;
  if (client_reregister || before != std::tuple(state_.active, state_.lid, state_.gid)) {
    // A send-only join is made again only for the next packet.
    std::erase_if(entries_, [](const Entry& entry) {
      return entry.leaving || entry.kind == Kind::send_only;
    });
    for (Entry& entry : entries_) entry.start_again();
  }
  // Since Linux 5.2, a new SM LID changes only where requests go.
  sm_sl_ = port.sm_sl;
  if (std::exchange(sm_lid_, port.sm_lid) != port.sm_lid) {
    for (Entry& entry : entries_) {
      if (!entry.registered()) entry.start_again();
    }
  }
  const auto table = std::span(port.pkeys).first(port.pkey_count);
  if (std::ranges::equal(table, pkeys_)) return;
  pkeys_.assign(table.begin(), table.end());
  follow_pkeys();
}

// As the kernel's ib_find_pkey: where the port holds both, the full member's key.
std::optional<unsigned> Host::index_of(PKey key) const {
  auto found = std::ranges::find(pkeys_, raw(as_full_member(key)));
  if (found == pkeys_.end()) found = std::ranges::find(pkeys_, partition_of(key));
  if (found == pkeys_.end()) return std::nullopt;
  return found - pkeys_.begin();
}

// Only what uses a key that has come, gone or moved is disturbed.
void Host::follow_pkeys() {
  for (Entry& entry : entries_) {
    const auto index = index_of(entry.pkey);
    if (std::exchange(entry.pkey_index, index) != index) entry.start_again();
  }
  std::erase_if(entries_, [](const Entry& entry) {
    return entry.kind == Kind::broadcast && !entry.pkey_index;
  });
  for (const uint16_t bits : pkeys_) {
    const PKey key{bits};
    if (runs_ipoib_ && is_valid(key)) want({.pkey = key, .mgid = ipoib_broadcast_gid(key)});
  }
}

void Host::send_listener_report(const McMemberRecord& broadcast) {
  if (!reports_listeners_ || std::exchange(has_reported_, true)) return;
  want({.kind = Kind::send_only, .mgid = all_mld_routers, .membership = broadcast});
}

void Host::want(Registration registration) {
  registration.pkey = as_full_member(registration.pkey);
  const auto known = std::ranges::find(entries_, identity_of(registration), identity_of);
  if (known == entries_.end()) {
    const auto index = index_of(registration.pkey);
    entries_.push_back({std::move(registration), index});
  } else if (std::exchange(known->leaving, false)) {
    known->start_again();
  }
}

void Host::leave(Gid mgid) {
  const auto group = std::ranges::find_if(entries_, [&](const Entry& entry) {
    return entry.kind == Kind::group && entry.mgid == mgid;
  });
  if (group == entries_.end()) return;
  if (!group->registered() && group->ticket == 0) {
    entries_.erase(group);
    return;
  }
  group->start_again();
  group->leaving = true;
}

Packet Host::request_for(const Entry& entry) const {
  const Request request = entry.leaving ? membership_of(state_.gid, entry).request(Method::remove)
                          : entry.is_group()            ? join_request(state_.gid, entry)
                          : entry.kind == Kind::service ? service_request(state_.gid, entry)
                                                        : subscription_request(entry.trap);
  const Bytes mad = request.encode(0, 0);
  Packet packet{std::string(envelope_size, '\0').append(mad.begin(), mad.end())};
  packet.resize(mad_size);
  packet.address() = {.qpn = htobe32(1),
                      .lid = htobe16(sm_lid_),
                      .sl = sm_sl_,
                      .pkey_index = static_cast<uint16_t>(index_of(default_pkey).value_or(0))};
  return packet;
}

void Host::ask(const Send& send) {
  if (!state_.active) return;
  for (Entry& entry : entries_) {
    if (!entry.due || !entry.pkey_index) continue;
    entry.due = false;
    entry.ticket = send(request_for(entry));
    // A refusal stands until something better is known.
    if (entry.standing != Standing::refused) entry.standing = Standing::unanswered;
  }
}

bool Host::awaits(Ticket ticket) const {
  return std::ranges::count(entries_, ticket, &Entry::ticket) != 0;
}

void Host::take_answer(Ticket ticket, Packet answer) {
  const auto entry = std::ranges::find(entries_, ticket, &Entry::ticket);
  if (entry == entries_.end()) return;
  // A send-only join serves one packet, and is not tried again if it fails.
  if (entry->leaving || entry->kind == Kind::send_only) {
    entries_.erase(entry);
    return;
  }
  entry->ticket = 0;
  entry->status = Status{be16toh(answer.header().status)};
  entry->standing = entry->status == Status::ok ? Standing::registered : Standing::refused;
  if (entry->registered() && entry->is_group()) {
    entry->membership = McMemberRecord::from(payload_of(answer));
    if (entry->mgid == ipoib_broadcast_gid(default_pkey)) send_listener_report(entry->membership);
  }
}

void Host::give_up(Ticket ticket) {
  const auto entry = std::ranges::find(entries_, ticket, &Entry::ticket);
  if (entry != entries_.end()) entry->ticket = 0;
}

bool Host::has_failures() const { return std::ranges::any_of(entries_, &Entry::has_failed); }

void Host::try_again() {
  for (Entry& entry : entries_) entry.due = entry.due || entry.has_failed();
}

std::optional<Packet> Host::take_report(Packet report) {
  if (!state_.active || std::ranges::count(entries_, Kind::subscription, &Entry::kind) == 0) {
    return std::nullopt;
  }
  report.resize(mad_size);
  const Notice notice = Notice::from(payload_of(report));
  if (state_.reports.size() < most_reports) {
    state_.reports.push_back({notice[Notice::trap_number], notice[Notice::subject_gid]});
  }
  report.header().method = UMAD_METHOD_REPORT_RESP;
  return report;
}

}  // namespace ibconform::lab
