#include <algorithm>
#include <array>
#include <map>
#include <memory>

#include "tools/lab/faults/conditions.h"

namespace ibconform::faults {
namespace {

using Port = PortInfoRecord;
using Lft = LinearForwardingRecord;

struct VirtualPort {
  Guid guid;
  Lid lid;
};

struct PathEnd {
  const FieldOf<PathRecord, Gid>& gid;
  const FieldOf<PathRecord, Lid>& lid;
};
constexpr std::array<PathEnd, 2> path_ends = {
    {{PathRecord::sgid, PathRecord::slid}, {PathRecord::dgid, PathRecord::dlid}}};

std::vector<Bytes> copies_of_records(Message& reply) {
  std::vector<Bytes> copies;
  for (const RecordBytes record : reply.records())
    copies.emplace_back(record.begin(), record.end());
  return copies;
}

bool matches(const Message& asked, const Layout& layout, ByteView record) {
  return std::ranges::all_of(layout.fields, [&](const Field* field) {
    return !asked.names(*field) || field == &Port::options ||
           field->equal_in(asked.payload, record);
  });
}

void add_to_reply(Exchange& x, ByteView record) {
  if (wants_table(x)) return x.reply->add(record);
  if (x.reply->status() == Status::no_records) {
    x.reply = x.asked.answer(Status::ok);
    std::ranges::copy(record, x.reply->payload.begin());
  } else if (x.reply->ok()) {
    x.reply = x.asked.answer(Status::too_many);
  }
}

class Hypervisor {
 public:
  Hypervisor(Lid host, VirtualShape shape)
      : host_(host),
        shape_(shape),
        sharing_{guid_for(host, 1), host},
        apart_{guid_for(host, 2), static_cast<Lid>(raw(host) ^ 32U)} {}

  // The SM is asked about the adapter instead.
  void before(Exchange& x) const {
    if (x.asked.is(PathRecord::layout)) {
      for (const PathEnd& end : path_ends) {
        if (!named_at(x.asked, end)) continue;
        x.request.unname(end.gid);
        x.request.name(end.lid, host_);
      }
    } else if (finds_the_adapter(x.asked) && x.asked.names(NodeRecord::lid) &&
               x.asked[NodeRecord::lid] == apart_.lid) {
      x.request.set(NodeRecord::lid, host_);
    }
  }

  void after(Exchange& x) {
    if (x.asked.is(PathRecord::layout)) {
      for (const PathEnd& end : path_ends) add_paths(x, end);
    } else if (x.asked.is(NodeRecord::layout)) {
      add_records(x, NodeRecord::layout);
    } else if (x.asked.is(Port::layout)) {
      add_records(x, Port::layout);
    } else if (x.asked.is(Lft::layout)) {
      add_routes(*x.reply);
    } else if (x.asked.is(McMemberRecord::layout)) {
      add_registrations(x, McMemberRecord::port_gid);
    } else if (x.asked.is(ServiceRecord::layout)) {
      add_registrations(x, ServiceRecord::service_gid);
    }
  }

 private:
  // Locally administered.
  static Guid guid_for(Lid host, unsigned index) {
    return Guid{0x0200'0000'0000'0000 | uint64_t{raw(host)} << 8 | index};
  }

  // Each of these records begins with a LID, as a NodeRecord does.
  bool finds_the_adapter(const Message& asked) const {
    if (asked.is(NodeRecord::layout) || asked.is(Port::layout))
      return shape_.records == VirtualShape::Records::none;
    return asked.is(GuidInfoRecord::layout) || asked.is(PKeyTableRecord::layout) ||
           asked.is(LinkRecord::layout);
  }

  const VirtualPort* named_at(const Message& asked, const PathEnd& end) const {
    for (const VirtualPort* port : {&apart_, &sharing_}) {
      const bool by_gid = asked.names(end.gid);
      if (by_gid ? asked[end.gid].guid != port->guid : port == &sharing_) continue;
      if (asked.names(end.lid) ? asked[end.lid] == port->lid : by_gid) return port;
    }
    return nullptr;
  }

  void move_end(RecordBytes path, const PathEnd& end, const VirtualPort& port) const {
    end.gid.write(path, {end.gid.read(path).prefix, port.guid});
    end.lid.write(path, port.lid);
    PathRecord::hop_limit.write(path, shape_.hop_limit);
  }

  void add_paths(Exchange& x, const PathEnd& end) const {
    if (const VirtualPort* port = named_at(x.asked, end)) {
      for (const RecordBytes path : x.reply->records()) move_end(path, end, *port);
      return;
    }
    if (!shape_.in_path_tables || x.asked.names(end.gid)) return;
    for (Bytes& path : copies_of_records(*x.reply)) {
      if (end.lid.read(path) != host_ || PathRecord::dlid.read(path) >= first_multicast_lid)
        continue;
      move_end(path, end, sharing_);
      x.reply->add(path);
      move_end(path, end, apart_);
      if (!x.asked.names(end.lid)) x.reply->add(path);
    }
  }

  Bytes record_of(const VirtualPort& port, const Layout& layout, Bytes record) const {
    NodeRecord::lid.write(record, port.lid);
    if (&layout == &Port::layout) {
      Port::base_lid.write(record, port.lid);
      Port::mkey.write(record, 0);
      if (&port == &apart_) Port::lmc.write(record, 0);
      return record;
    }
    NodeRecord::port_guid.write(record, port.guid);
    NodeRecord::description.write(record, &port == &apart_ ? "vm2 mlx5_0" : "vm1 mlx5_0");
    if (shape_.own_node_guid) NodeRecord::node_guid.write(record, port.guid);
    return record;
  }

  // They are made from the adapter's record, as this requester was last shown it.
  void add_records(Exchange& x, const Layout& layout) {
    if (shape_.records == VirtualShape::Records::none) return;
    Bytes& adapter = shown_[{x.requester, &layout}];
    if (wants_everything(x)) adapter.clear();
    for (const RecordBytes record : x.reply->records()) {
      if (NodeRecord::lid.read(record) != host_) continue;
      adapter.assign(record.begin(), record.begin() + static_cast<ptrdiff_t>(layout.size));
    }
    if (adapter.empty()) return;
    for (const VirtualPort* port : {&sharing_, &apart_}) {
      if (port == &sharing_ && shape_.records != VirtualShape::Records::all) continue;
      const Bytes record = record_of(*port, layout, adapter);
      if (matches(x.asked, layout, record)) add_to_reply(x, record);
    }
  }

  void add_routes(Message& reply) const {
    const auto entry = [](Lid lid) {
      return Lft::ports.offset / 8 + raw(lid) % Lft::lids_per_block;
    };
    for (const RecordBytes block : reply.records()) {
      if (Lft::block_num.read(block) != raw(host_) / Lft::lids_per_block) continue;
      block[entry(apart_.lid)] = block[entry(host_)];
    }
  }

  // Each joins the IPoIB groups that the adapter has joined, and offers the same services. The
  // requester's own are left alone, as they are those of a test.
  template <class R>
  void add_registrations(Exchange& x, const FieldOf<R, Gid>& owner) const {
    const auto adapter = x.memory.guids.find(host_);
    if (adapter == x.memory.guids.end() || x.asked.names(owner) || x.requester == host_) return;
    for (Bytes& record : copies_of_records(*x.reply)) {
      const Gid gid = owner.read(record);
      if (gid.guid != adapter->second) continue;
      if (std::is_same_v<R, McMemberRecord> && !is_for_ipoib(McMemberRecord::mgid.read(record)))
        continue;
      for (const VirtualPort* port : {&sharing_, &apart_}) {
        owner.write(record, {gid.prefix, port->guid});
        x.reply->add(record);
      }
    }
  }

  Lid host_;
  VirtualShape shape_;
  VirtualPort sharing_;
  VirtualPort apart_;
  std::map<std::pair<Lid, const Layout*>, Bytes> shown_;
};

}  // namespace

Effect virtual_ports(Lid host, VirtualShape shape) {
  const auto hypervisor = std::make_shared<Hypervisor>(host, shape);
  return {[hypervisor](Exchange& x) {
            if (is_query(x)) hypervisor->before(x);
          },
          [hypervisor](Exchange& x) {
            if (is_query(x)) hypervisor->after(x);
          }};
}

}  // namespace ibconform::faults
