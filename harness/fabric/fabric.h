// The live fabric as this port sees it through the SA. Each table is fetched once, when first
// needed. What it returns stays valid until refresh() or renew().
#pragma once

#include <map>
#include <set>

#include "harness/fabric/name_map.h"
#include "harness/fabric/subject.h"
#include "harness/fabric/virtual_ports.h"
#include "harness/sa/client.h"

namespace ibconform {

// A port with a LID: a port of an adapter or a router, or port 0 of a switch.
struct EndPort {
  NodeRecord node;
  PortInfoRecord info;

  Lid lid() const { return node[NodeRecord::lid]; }
  unsigned lid_count() const { return 1U << info[PortInfoRecord::lmc]; }
  Guid guid() const { return node[NodeRecord::port_guid]; }
  Gid gid() const { return {info[PortInfoRecord::gid_prefix], guid()}; }
  bool is_switch() const { return node[NodeRecord::node_type] == NodeType::switch_node; }
  uint8_t number() const { return is_switch() ? 0 : node[NodeRecord::local_port_num]; }
  Mtu mtu() const { return info[PortInfoRecord::mtu_cap]; }
  std::optional<Rate> rate() const;
};

// For a question that one can do without, as the checks say what is wrong with its answer. Returns
// why there was none, if so. A silent SA and an interrupt still throw.
std::string if_answered(const std::function<void()>& ask);

// The SA answered a request for a whole table with an error.
class TableRefused : public CouldNotTest {
 public:
  explicit TableRefused(const AnyReply& reply);
  Asked request;
  Status status;
};

// The SA's tables are cut short, or contradict each other.
class InconsistentTables : public CouldNotTest {
  using CouldNotTest::CouldNotTest;
};

// A hardened SA ignores queries without the key, and only those list groups that have no members.
class GroupsWithheld : public CouldNotTest {
 public:
  GroupsWithheld() : CouldNotTest("needs an SA that lists its groups without the key") {}
};

struct LivePartition;

class Fabric {
 public:
  Fabric(Client& client, NameMap names);
  ~Fabric();

  Client& client() const;
  World& world() const { return client_.world(); }

  // Every record of a type, in pieces if it is large. Not for paths or SLtoVL. MCMemberRecords
  // come untrusted, one for each group; PortInfoRecords come with true speeds where the SA can.
  const Table& listed(const Layout& layout);
  // The same without the records of virtual ports, which all that follows leaves out too.
  const Table& table(const Layout& layout);
  template <class R>
  std::span<const R> all() {
    return table(R::layout).template as<R>();
  }
  // The switches whose linear forwarding tables could not be read safely, and why.
  const std::map<Lid, std::string>& unread_switches();
  bool fetched(const Layout& layout) const;
  // One path from this port to each port that it can reach.
  std::span<const PathRecord> paths_from_here();

  VirtualPorts& virtual_ports();
  // The most that any reading of the tables has shown. It fetches nothing.
  size_t virtual_ports_seen() const { return virtual_ports_seen_; }

  // In order of LID. A node record without its port record is left out.
  const std::vector<EndPort>& end_ports();
  const EndPort& self();
  // Each of these is null if there is no such thing. Any LID of a port's LMC range will do.
  const EndPort* find(Lid lid);
  const EndPort* find(Guid port_guid);
  const PortInfoRecord* port(Lid lid, uint8_t number);
  const LinkRecord* link_from(Lid lid, uint8_t number);

  // A port's P_Key table by index, without the zeros at its end. Needs the key, but for self().
  const std::vector<PKey>& pkeys(const EndPort& port);
  // Whether two ports hold the same partition, at least one as a full member. Needs the key.
  bool share(const EndPort& a, const EndPort& b);
  // Needs the key. See partitions.h.
  const std::vector<LivePartition>& partitions();

  Subject label(const EndPort& port) const;
  Subject label(Lid lid);
  std::string name(const NodeRecord& node) const;

  // Fetches again what has been fetched. Returns whether the fabric differs, counters aside.
  bool refresh();
  // Has each table fetched again when it is next needed. Of the linear forwarding tables, only what
  // is in doubt is read again, unless that shows that the SM has rerouted.
  void renew();
  // The tables of the switches, and the routes to the other ports, at these LIDs.
  void doubt_routes(const std::set<Lid>& lids);
  void doubt_all_routes();
  // The LIDs whose records have differed after renew(), since this was last called. The permissive
  // LID stands for the records that no port owns. Ports and links are left to Motion.
  std::set<Lid> take_altered();
  // Goes up with each refresh() and renew(), for those who keep something derived from the tables.
  unsigned generation() const { return generation_; }
  // What all the fetching of tables has cost.
  size_t bytes_fetched() const { return bytes_fetched_; }

 private:
  struct Cache;

  Table fetch(const Layout& layout);
  Table fetch_routes();
  Client& client_;
  NameMap names_;
  std::unique_ptr<Cache> cache_;
  std::map<const Layout*, Table> earlier_;  // From before renew(), until each is fetched again.
  std::set<Lid> doubted_routes_;
  std::set<Lid> altered_;
  unsigned generation_ = 0;
  size_t virtual_ports_seen_ = 0;
  size_t bytes_fetched_ = 0;
};

}  // namespace ibconform
