// Mutants of creating, joining and leaving multicast groups.
#include <fmt/core.h>

#include <memory>
#include <set>

#include "tools/lab/faults/families.h"

namespace ibconform::faults {
namespace {

using Member = McMemberRecord;

const Group* group_of(const Exchange& x) { return x.memory.group(x.asked[Member::mgid]); }

// The JoinState that the port in the request holds.
uint8_t held_state(const Exchange& x) {
  const Group* group = group_of(x);
  const Guid port = x.asked[Member::port_gid].guid;
  return group != nullptr && group->members.contains(port) ? group->members.at(port) : 0;
}

bool is_member(const Exchange& x) { return held_state(x) != 0; }

bool is_proxy(const Exchange& x) {
  return x.memory.is_proxy(x.requester, x.asked[Member::port_gid]);
}

Test mgid_is(uint64_t prefix_mask, uint64_t prefix) {
  return [=](const Exchange& x) { return (x.asked[Member::mgid].prefix & prefix_mask) == prefix; };
}

Test state_is(uint8_t state) {
  return [state](const Exchange& x) { return x.asked[Member::join_state] == state; };
}

// Only REQ_INVALID becomes a success, so that a request with another defect is still refused.
Effect tolerating() { return replacing(Status::invalid, Status::ok); }

void add_component_faults(const Topic& create, const Topic& join, const Topic& leave) {
  const FieldList least = {&Member::mgid, &Member::port_gid, &Member::join_state};
  join.add_each("optional", "{} may be left out", is_set, least, assuming);
  leave.add_each("optional", "{} may be left out", is_delete, least, assuming);
  leave.add_each("reply", "{} is wrong in the reply to a leave", is_delete, least, showing_wrong);
  join.add_each("reply", "{} is wrong in the reply to a join", is_set, Member::layout.fields,
                showing_wrong);
  create.add_each("optional", "{} may be left out", creates_group,
                  {&Member::qkey, &Member::pkey, &Member::sl, &Member::flow_label, &Member::tclass},
                  assuming);
  create.add_each(
      "stored", "A new group gets another {} than was asked for", creates_group,
      {&Member::qkey, &Member::sl, &Member::flow_label, &Member::tclass, &Member::hop_limit},
      sending_wrong);
  join.add_each("mismatch", "A join may name another {} than the group has", joins_group,
                {&Member::qkey, &Member::pkey, &Member::sl, &Member::flow_label, &Member::tclass,
                 &Member::hop_limit},
                ignoring<Field>);
}

void add_mgid_faults(const Topic& create) {
  const auto tolerate = [&](const char* suffix, const char* summary, Test applies) {
    create.add(suffix, summary, both(creates_group, std::move(applies)), tolerating());
  };
  tolerate("unicast-mgid", "An MGID need not start with ff", [](const Exchange& x) {
    return x.asked[Member::mgid] != Gid{} && !x.asked[Member::mgid].multicast();
  });
  tolerate("reserved-flags", "An MGID may use reserved flags", [](const Exchange& x) {
    return x.asked[Member::mgid].multicast() && (x.asked[Member::mgid].prefix >> 52 & 0xe) != 0;
  });
  tolerate("sa-signature", "An MGID may take the SA's own signature and scope",
           mgid_is(0xff0f'ffff'0000'0000, 0xff02'a01b'0000'0000));
  tolerate("ipoib-unchecked", "An IPoIB group need not agree with its broadcast group",
           mgid_is(0xff00'dfff'0000'0000, 0xff00'401b'0000'0000));

  const Test wants_mgid = both(is_set, names_zero(Member::mgid));
  create.add("zero-mgid-refused", "The SA assigns no MGIDs", wants_mgid,
             answering(Status::invalid));
  create.add("assigned-signature", "An assigned MGID has the wrong signature", wants_mgid,
             in_each_record([](RecordBytes record) { record[2] ^= 0x10; }));
  create.add("assigned-scope", "An assigned MGID ignores the scope asked for", wants_mgid,
             ignoring(Member::scope));
}

void add_create_faults(const Topic& create) {
  create.add("refused", "No group can be created", creates_group, answering(Status::invalid));
  create.add("by-non-member", "A port that is not a full member can create a group", creates_group,
             before([](Exchange& x) {
               const uint8_t state = x.asked[Member::join_state];
               if ((state & join_state::send_only_full) != 0) return;
               x.request.set(Member::join_state, state | join_state::full);
             }));
  create.add(
      "width-as-rate", "A new group's rate is the code of the port's link width", creates_group,
      before([](Exchange& x) {
        if (x.asked.names(Member::rate) && x.asked[Member::rate_selector] != Selector::best) {
          return;
        }
        x.request.name(Member::rate_selector, Selector::exactly);
        x.request.name(Member::rate, {static_cast<uint8_t>(x.memory.width_of_port(x.requester))});
      }));
  create.add("same-mlid", "Every new group is given the first MLID", creates_group,
             showing(Member::mlid, first_multicast_lid));
  create.add("unicast-mlid", "A new group is given a unicast LID", creates_group,
             in_each_record([](RecordBytes record) { record[Member::mlid.offset / 8] &= 0x3f; }));
  create.add("any-partition", "A group can be created in a partition that the port is not in",
             both(creates_group, names(Member::pkey)), after([](Exchange& x) {
               const bool is_default =
                   partition_of(x.asked[Member::pkey]) == partition_of(default_pkey);
               if (!is_default && !x.reply->ok()) x.reply = x.asked.answer(Status::ok);
             }));
  add_mgid_faults(create);
}

void grant_without_asking(Exchange& x, uint8_t state) {
  x.reply = x.asked.answer(Status::ok);
  std::ranges::copy(group_of(x)->record.bytes, x.reply->payload.begin());
  x.reply->set(Member::port_gid, x.asked[Member::port_gid]);
  x.reply->set(Member::join_state, state);
}

// A join that differs from the group in a way that the SM would refuse.
bool is_mismatched(const Exchange& x) {
  return joins_group(x) && x.asked.names(Member::qkey) &&
         x.asked[Member::qkey] != group_of(x)->record[Member::qkey];
}

// As OpenSM before 3.3.17: a join goes by the GUID alone, and a leave by the whole GID.
Effect stranding_foreign_prefixes() {
  return before([stranded = std::make_shared<std::set<Gid>>()](Exchange& x) {
    const auto port = x.memory.end_ports.find(x.requester);
    if (port == x.memory.end_ports.end()) return;
    const Gid proper{port->second[PortInfoRecord::gid_prefix], x.asked[Member::port_gid].guid};
    if (is_set(x) && x.asked[Member::port_gid] != proper) {
      x.request.set(Member::port_gid, proper);
      stranded->insert(x.asked[Member::mgid]);
    } else if (is_delete(x) && stranded->contains(x.asked[Member::mgid])) {
      x.reply = x.asked.answer(Status::invalid);
    }
  });
}

void add_join_faults(const Topic& join) {
  join.add("foreign-prefix-stays", "A join may have any prefix, and can then never be left",
           is_write, stranding_foreign_prefixes());
  join.add("refused", "No existing group can be joined", joins_group, answering(Status::invalid));
  join.add("permanent-refused", "The SM's own groups cannot be joined",
           both(joins_group, [](const Exchange& x) { return group_of(x)->permanent; }),
           answering(Status::invalid));
  for (const uint8_t state :
       {join_state::non_member, join_state::send_only, join_state::send_only_full}) {
    join.add(fmt::format("state-{}-refused", state), fmt::format("JoinState {} is refused", state),
             both(is_set, state_is(state)), answering(Status::invalid));
  }
  join.add("state-0", "JoinState 0 is accepted", both(is_set, state_is(0)), tolerating());
  join.add(
      "state-replaced", "The reply to a second join has only the new JoinState", joins_group,
      after([](Exchange& x) { x.reply->set(Member::join_state, x.asked[Member::join_state]); }));
  join.add("state-forgotten", "A second join is acknowledged and not recorded",
           both(is_set, is_member), before([](Exchange& x) {
             const uint8_t merged = held_state(x) | x.asked[Member::join_state];
             if (merged != held_state(x)) grant_without_asking(x, merged);
           }));
  join.add("refusal-removes-member", "A refused join ends the membership that the port had",
           both(is_mismatched, is_member),
           {[](Exchange& x) {
              x.request.header.set(SaHeader::method, Method::remove);
              x.request.set(Member::join_state, held_state(x));
            },
            [](Exchange& x) { x.reply = x.asked.answer(Status::invalid); }});
  join.add("undefined-mtu", "An undefined MTU code is ignored", both(is_set, names(Member::mtu)),
           before([](Exchange& x) {
             if (mtu_bytes(x.asked[Member::mtu]) != 0) return;
             x.request.unname(Member::mtu_selector, Member::mtu);
           }));
  join.add("undefined-rate", "An undefined rate code is ignored", both(is_set, names(Member::rate)),
           before([](Exchange& x) {
             if (x.asked[Member::rate].defined()) return;
             x.request.unname(Member::rate_selector, Member::rate);
           }));
  join.add("foreign-prefix", "The PortGID may have any prefix", is_set,
           replacing(Status::invalid_gid, Status::ok));
  join.add("unknown-port", "A port that the requester cannot see can be joined to a group",
           both(is_set,
                [](const Exchange& x) { return !x.memory.lid_of(x.asked[Member::port_gid].guid); }),
           tolerating());
  join.add("invalid-pkey", "An invalid P_Key is accepted",
           both(is_set,
                [](const Exchange& x) {
                  return x.asked.names(Member::pkey) && !is_valid(x.asked[Member::pkey]);
                }),
           tolerating());
  join.add("proxy-refused", "No port can be joined by another", both(is_set, is_proxy),
           answering(Status::invalid));
  join.add("proxy-unchecked", "Any port can be joined by another, whatever it is able to do",
           both(is_set, is_proxy), tolerating());
}

Effect forgetting_permanent_groups() {
  return after([left = std::make_shared<std::set<Gid>>()](Exchange& x) {
    if (is_delete(x) && group_of(x) != nullptr && group_of(x)->permanent)
      left->insert(x.asked[Member::mgid]);
    if (!is_query(x)) return;
    x.reply->remove_if(
        [&](RecordBytes record) { return left->contains(Member::mgid.read(record)); });
  });
}

void add_leave_faults(const Topic& leave) {
  leave.add("forgotten", "A leave is acknowledged and not carried out", both(is_delete, is_member),
            before([](Exchange& x) {
              x.reply = x.asked.answer(Status::ok);
              x.reply->set(Member::join_state, held_state(x) & ~x.asked[Member::join_state]);
            }));
  leave.add("all-states", "Leaving one JoinState leaves them all", both(is_delete, is_member),
            before([](Exchange& x) {
              const uint8_t state = x.asked[Member::join_state];
              if (state != 0) x.request.set(Member::join_state, state | held_state(x));
            }));
  leave.add("state-not-held", "A leave may name a JoinState that the port does not hold",
            both(is_delete, is_member), tolerating());
  leave.add(
      "not-a-member", "A port can leave a group that it is not in",
      both(is_delete, [](const Exchange& x) { return group_of(x) != nullptr && !is_member(x); }),
      tolerating());
  leave.add("unknown-group", "A port can leave a group that does not exist",
            both(is_delete, [](const Exchange& x) { return group_of(x) == nullptr; }),
            tolerating());
  leave.add("by-anyone", "Any port can end the membership of another", both(is_delete, is_proxy),
            before([](Exchange& x) {
              x.seen_as = x.memory.lid_of(x.asked[Member::port_gid].guid).value_or(x.requester);
            }));
  leave.add("permanent-goes", "A group of the SM's own goes when a member leaves", always,
            forgetting_permanent_groups());
  leave.add("group-outlives-port", "A group is still listed after its last port has vanished",
            both(wants_table, both(is_untrusted, names(Member::mgid))), after([](Exchange& x) {
              if (group_of(x) != nullptr && x.reply->records().empty())
                x.reply->add(group_of(x)->record.bytes);
            }));
  leave.add("group-remains", "A group is still listed after its last member has left",
            both(is_query, names(Member::mgid)), after([](Exchange& x) {
              const auto gone = x.memory.deleted_groups.find(x.asked[Member::mgid]);
              if (gone == x.memory.deleted_groups.end()) return;
              x.reply = x.asked.answer(Status::ok);
              x.reply->add(gone->second.bytes);
              std::ranges::copy(gone->second.bytes, x.reply->payload.begin());
            }));
}

void add_visibility_faults(const Topic& mcast) {
  mcast.add("members-shown", "Members are shown to the untrusted", both(is_query, is_untrusted),
            trusting());
  mcast.add("members-hidden", "Members are hidden from the trusted", is_query, distrusting());
  mcast.add("any-partition", "A group of a partition that the requester is not in is shown",
            wants_everything, leaking([](RecordBytes record) {
              Member::mgid.write(record, ipoib_broadcast_gid(foreign_pkey));
              Member::pkey.write(record, foreign_pkey);
              Member::mlid.write(record, first_multicast_lid + 99);
            }));
}

}  // namespace

bool creates_group(const Exchange& x) { return is_set(x) && group_of(x) == nullptr; }

bool joins_group(const Exchange& x) { return is_set(x) && group_of(x) != nullptr; }

void add_multicast_faults(Faults& faults) {
  const Topic create{"mcast.create", Member::layout, faults};
  const Topic join{"mcast.join", Member::layout, faults};
  const Topic leave{"mcast.leave", Member::layout, faults};
  add_component_faults(create, join, leave);
  add_create_faults(create);
  add_join_faults(join);
  add_leave_faults(leave);
  add_visibility_faults({"mcast", Member::layout, faults});

  add_changed_refusals(join, "status", is_set,
                       {Status::invalid, Status::insufficient_components, Status::invalid_gid,
                        Status::no_resources});
  add_changed_refusals(leave, "status", is_delete,
                       {Status::invalid, Status::insufficient_components, Status::invalid_gid});
}

}  // namespace ibconform::faults
