#include "harness/fabric/hardware.h"

#include <deque>
#include <map>
#include <set>

#include "harness/base/errors.h"

namespace ibconform {
namespace {

using Port = PortInfoRecord;

constexpr uint8_t physical_link_up = 5;
// As many as there are LIDs. It ends the walk if a broken switch has a new GUID at each visit.
constexpr size_t most_nodes = 0xbfff;

// A record is a LID and two more bytes, then the attribute as the node gives it.
template <class R>
R record_of(ByteView attribute) {
  constexpr size_t attribute_start = 4;
  R record;
  std::copy_n(attribute.begin(), std::min(attribute.size(), R::size - attribute_start),
              record.bytes.begin() + attribute_start);
  return record;
}

// Breadth first, so that routes are shortest. Each cable is crossed once.
class Walk {
 public:
  explicit Walk(SmpPort& smps) : smps_(smps) {}

  Hardware run() {
    if (!visit({})) {
      throw CouldNotTest("no node answers SMPs from " + smps_.local().name() +
                         "; protected ports need --m-key");
    }
    for (; !exits_.empty(); exits_.pop_front()) cross(exits_.front());
    return std::move(found_);
  }

 private:
  struct Socket {
    Guid node;
    uint8_t number;

    auto operator<=>(const Socket&) const = default;
  };
  struct Exit {
    Socket from;
    DirectedRoute route;  // To its far end.
  };

  template <class R>
  std::optional<R> get(const DirectedRoute& route, SmpAttribute attribute, uint32_t modifier = 0) {
    const auto data = smps_.get(route, attribute, modifier);
    return data ? std::optional(record_of<R>(*data)) : std::nullopt;
  }

  void cross(const Exit& exit) {
    if (cabled_.contains(exit.from)) return;
    const std::optional<Socket> far = visit(exit.route);
    if (!far || !lids_.contains(*far)) return;
    add_link(exit.from, *far);
    add_link(*far, exit.from);
  }

  // Reads the node at the end of the route if it is new, and returns where the route enters it.
  std::optional<Socket> visit(const DirectedRoute& route) {
    const auto node = get<NodeRecord>(route, SmpAttribute::node_info);
    if (!node) return std::nullopt;
    const bool is_switch = (*node)[NodeRecord::node_type] == NodeType::switch_node;
    const Socket entry{(*node)[NodeRecord::node_guid], (*node)[NodeRecord::local_port_num]};
    const Socket end_port{entry.node, is_switch ? uint8_t{0} : entry.number};
    if (lids_.contains(end_port)) return entry;
    if (found_.nodes.size() == most_nodes) {
      throw CouldNotTest("SMPs find more nodes than a subnet can hold");
    }

    const auto info = get<Port>(route, SmpAttribute::port_info, end_port.number);
    if (!info) return std::nullopt;
    const Lid lid = (*info)[Port::base_lid];
    add_node(*node, route, lid, end_port.number);
    found_.routes[lid] = route;
    add_port(end_port, lid, *info);
    if (is_switch) {
      read_switch(*node, route, lid);
    } else if (route.empty()) {
      // The kernel sends a directed SMP only if its first hop is the port that was opened.
      exits_.push_back({entry, {static_cast<uint8_t>(smps_.local().number)}});
    }
    return entry;
  }

  void read_switch(const NodeRecord& node, const DirectedRoute& route, Lid lid) {
    if (auto info = get<SwitchInfoRecord>(route, SmpAttribute::switch_info)) {
      found_.switches.push_back(info->set(SwitchInfoRecord::lid, lid));
    }
    for (unsigned number = 1; number <= node[NodeRecord::num_ports]; ++number) {
      const auto info = get<Port>(route, SmpAttribute::port_info, number);
      if (!info) continue;
      const Socket socket{node[NodeRecord::node_guid], static_cast<uint8_t>(number)};
      add_port(socket, lid, *info);
      if ((*info)[Port::port_physical_state] == physical_link_up &&
          route.size() < most_directed_hops) {
        exits_.emplace_back(Exit{socket, route}).route.push_back(socket.number);
      }
    }
  }

  void add_node(NodeRecord node, const DirectedRoute& route, Lid lid, uint8_t number) {
    const Bytes text = smps_.get(route, SmpAttribute::node_description, 0).value_or(Bytes());
    found_.nodes.push_back(
        node.set(NodeRecord::lid, lid)
            .set(NodeRecord::local_port_num, number)
            .set(NodeRecord::description, std::string(text.begin(), std::ranges::find(text, 0))));
  }

  void add_port(Socket socket, Lid lid, Port info) {
    lids_[socket] = lid;
    found_.ports.push_back(info.set(Port::lid, lid).set(Port::port_num, socket.number));
  }

  void add_link(Socket from, Socket to) {
    cabled_.insert(from);
    found_.links.push_back(LinkRecord{}
                               .set(LinkRecord::from_lid, lids_.at(from))
                               .set(LinkRecord::from_port, from.number)
                               .set(LinkRecord::to_lid, lids_.at(to))
                               .set(LinkRecord::to_port, to.number));
  }

  SmpPort& smps_;
  Hardware found_;
  std::map<Socket, Lid> lids_;  // Of every port that has been read.
  std::set<Socket> cabled_;
  std::deque<Exit> exits_;
};

}  // namespace

Hardware discover_hardware(SmpPort& smps) { return Walk(smps).run(); }

std::optional<SlToVlRecord> QosReader::read(const SlToVlRecord& like) const {
  using R = SlToVlRecord;
  const auto table = smps_->get(like[R::lid], SmpAttribute::sl_to_vl_table,
                                like[R::input_port] << 8U | like[R::output_port]);
  return table ? std::optional(R(like).set(R::vls, *table)) : std::nullopt;
}

std::optional<VlArbitrationRecord> QosReader::read(const VlArbitrationRecord& like) const {
  using R = VlArbitrationRecord;
  const auto table = smps_->get(like[R::lid], SmpAttribute::vl_arbitration_table,
                                like[R::block_num] << 16U | like[R::output_port]);
  return table ? std::optional(R(like).set(R::entries, *table)) : std::nullopt;
}

}  // namespace ibconform
