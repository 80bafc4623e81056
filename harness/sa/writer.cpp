#include "harness/sa/writer.h"

#include <fmt/core.h>

namespace ibconform {
namespace {

using Member = McMemberRecord;
using Service = ServiceRecord;

constexpr uint32_t gsi_qp = 1;

// The SA ignores the LID range of a subscription that names a GID, and fills in the QPN itself.
Bytes subscription_identity(InformInfo info) {
  info.set(InformInfo::subscribe, 0).set(InformInfo::qpn, 0);
  if (info[InformInfo::gid] != Gid{}) {
    info.set(InformInfo::lid_range_begin, {}).set(InformInfo::lid_range_end, {});
  }
  return {info.bytes.begin(), info.bytes.end()};
}

AnyQuery naming(const Request& write, std::initializer_list<const Field*> fields) {
  AnyQuery query(*write.layout);
  for (const Field* field : fields) query.like(*field, write.payload);
  return query;
}

Request removal_of(const Request& creation) {
  Request removal = creation;
  removal.trust = Trust::best;
  if (creation.layout == &InformInfo::layout) {
    InformInfo::subscribe.write(removal.payload, 0);
    InformInfo::qpn.write(removal.payload, gsi_qp);
    return removal;
  }
  removal.method = Method::remove;
  if (creation.layout == &Service::layout) {
    removal.mask &= Service::service_pkey.mask | Service::service_key.mask;
    removal.mask |= Service::service_id.mask | Service::service_gid.mask;
  }
  return removal;
}

}  // namespace

bool is_creation(const Request& write) {
  return write.method == Method::set &&
         (write.layout != &InformInfo::layout || InformInfo::subscribe.read(write.payload) != 0);
}

bool asks_for_mgid(const Request& write) {
  return write.layout == &Member::layout && write.method == Method::set &&
         Member::mgid.zero_in(write.payload);
}

Bytes subject_of(const Request& write) {
  Bytes subject;
  if (write.layout == &InformInfo::layout) {
    subject = subscription_identity(InformInfo::from(write.payload));
  } else if (write.layout == &Member::layout) {
    // The SA knows a port by its GUID, under the subnet's prefix or the link-local one.
    Member member = Member::from(write.payload);
    member.set(Member::port_gid, {0, member[Member::port_gid].guid});
    subject = write.layout->identity_of(member.bytes);
  } else if (write.layout == &Service::layout || write.layout == &GuidInfoRecord::layout) {
    subject = write.layout->identity_of(write.payload);
  } else {
    return {};
  }
  subject.push_back(static_cast<uint8_t>(write.layout->attribute));
  return subject;
}

std::string describe_subject(const Request& write) {
  if (write.layout == &InformInfo::layout) return "the subscription " + write.describe();
  if (asks_for_mgid(write)) {
    return "groups that the SA named, with Q_Key " + Member::qkey.text_in(write.payload);
  }
  return fmt::format("{} {}", write.layout->name, write.layout->describe_identity(write.payload));
}

std::optional<AnyReply> Writer::send(const Request& write) {
  const bool membership = write.layout == &Member::layout;
  if (membership) pacer_.wait();
  std::optional<AnyReply> reply = exchanger_.ask_once(write);
  if (membership && (!reply || reply->ok())) {
    pacer_.count();
    ++exchanger_.traffic.membership_changes;
  }
  if (reply && reply->status != Status::unsupported) return reply;
  return exchanger_.await_sa(write) ? reply : std::nullopt;
}

AnyReply Writer::insist(const Request& write) {
  for (unsigned attempt = 0; attempt < Exchanger::most_attempts; ++attempt) {
    if (auto reply = send(write)) return std::move(*reply);
  }
  throw Exchanger::out_of_attempts(write);
}

Table Writer::look_up(const AnyQuery& query) {
  AnyReply reply = exchanger_.ask(query.request(Method::get_table));
  if (!reply.ok() && reply.status != Status::no_records) {
    throw CouldNotTest(
        fmt::format("{} was answered with {}", reply.request.describe(), to_text(reply.status)));
  }
  return std::move(reply.table);
}

bool Writer::exists(const Request& write) {
  if (write.layout == &Member::layout) {
    const Table groups = look_up(naming(write, {&Member::mgid, &Member::port_gid}));
    return std::ranges::any_of(groups.as<Member>(), [&](const Member& group) {
      return Member::mgid.equal_in(group.bytes, write.payload);
    });
  }
  if (write.layout == &Service::layout) {
    const Table services = look_up(naming(write, {&Service::service_id, &Service::service_gid}));
    return std::ranges::any_of(services.as<Service>(), [&](const Service& service) {
      return write.layout->identity_of(service.bytes) == write.layout->identity_of(write.payload);
    });
  }
  if (write.layout == &InformInfo::layout) {
    const Gid here = exchanger_.port().local().gid;
    const Table records =
        look_up(Query<InformInfoRecord>().where(InformInfoRecord::subscriber_gid, here));
    const Bytes wanted = subscription_identity(InformInfo::from(write.payload));
    return std::ranges::any_of(records.as<InformInfoRecord>(), [&](const InformInfoRecord& record) {
      return subscription_identity(record.subscription()) == wanted;
    });
  }
  const Table blocks = look_up(naming(write, {&GuidInfoRecord::lid, &GuidInfoRecord::block_num}));
  // The first slot of a port is its own GUID, which no write can change.
  const bool first_block = GuidInfoRecord::block_num.zero_in(write.payload);
  return !blocks.empty() && std::ranges::any_of(GuidInfoRecord::slots, [&](const Field* slot) {
    return write.names(*slot) && !slot->zero_in(blocks[0]) &&
           !(first_block && slot == &GuidInfoRecord::guid0);
  });
}

std::vector<Request> Writer::assigned_groups(const Request& join) {
  const Table groups = look_up(naming(join, {&Member::qkey, &Member::port_gid}));
  std::vector<Request> joins;
  for (const Member& group : groups.as<Member>()) {
    if (!Member::qkey.equal_in(group.bytes, join.payload)) continue;
    Member::mgid.write(joins.emplace_back(join).payload, group[Member::mgid]);
  }
  return joins;
}

AnyReply Writer::change_membership(Method method, const Request& join, uint8_t state) {
  return insist(naming(join, {&Member::mgid, &Member::port_gid})
                    .where(Member::join_state, std::array{state})
                    .request(method));
}

// The quick way, for when all went as the answers said. True if that was the end of it.
bool Writer::remove(const Request& creation, uint8_t held) {
  if (creation.layout != &Member::layout) return insist(removal_of(creation)).ok();
  if (held == 0) return false;
  const AnyReply reply = change_membership(Method::remove, creation, held);
  return reply.ok() && Member::join_state.zero_in(reply.table[0]);
}

void Writer::remove_whatever_is_there(const Request& creation) {
  if (creation.layout != &Member::layout) {
    Request removal = removal_of(creation);
    if (insist(removal).ok() || creation.layout != &InformInfo::layout) return;
    // An SA may have kept the QPN that was named, where it should take the sender's.
    InformInfo::qpn.write(removal.payload, 0);
    insist(removal);
    return;
  }
  // A leave must name only bits that are held, and without the key only a join tells which are.
  // It is as a full member, since a group goes only when its last one leaves.
  const AnyReply joined = change_membership(Method::set, creation, join_state::full);
  const uint8_t meant = Member::join_state.read(creation.payload);
  const uint8_t told = joined.ok() ? Member::join_state.read(joined.table[0]) : meant;
  if (!remove(creation, told) && !remove(creation, meant | join_state::full)) {
    remove(creation, meant);
  }
}

bool Writer::undo(const Request& creation, uint8_t held) {
  if (asks_for_mgid(creation)) {
    bool found = false;
    for (const Request& join : assigned_groups(creation)) found |= undo(join);
    return found;
  }
  // Unsubscribing from nothing is an error in the SM's log, so look first.
  if (creation.layout == &InformInfo::layout && held == 0 && !exists(creation)) return false;
  const bool may_strand_group = creation.layout == &Member::layout &&
                                (held & (join_state::full | join_state::send_only_full)) == 0;
  if (!may_strand_group && remove(creation, held)) return true;
  for (unsigned attempt = 0; exists(creation); ++attempt) {
    if (attempt == 2) throw CouldNotTest("the SA will not remove it");
    remove_whatever_is_there(creation);
    held = 1;
  }
  return held != 0;
}

}  // namespace ibconform
