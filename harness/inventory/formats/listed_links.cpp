#include "harness/inventory/formats/listed_links.h"

#include <unordered_map>

#include "harness/inventory/formats/saved_scan.h"
#include "harness/routing/formats/subnet_list.h"

namespace ibconform {
namespace {

class ListedLinksReader : ScanReader {
 public:
  explicit ListedLinksReader(const TextFile& file) : ScanReader(file) {}

  Inventory read() && {
    routing::read_subnet_list(file_, [this](const routing::ListedLink& link) { add_link(link); });
    result_.doubts.emplace_back("a .lst file gives the first LID of each port, and no LMC");
    if (routing::is_list_of_ibdiagnet(file_)) doubt_speeds();
    result_.sort();
    return std::move(result_);
  }

 private:
  size_t add_node(const routing::ListedPort& listed) {
    if (listed.node_guid == Guid{} || listed.number == 0) fail("expected a node GUID and a port");
    const auto [place, is_new] = index_.try_emplace(listed.node_guid, result_.nodes.size());
    if (is_new) {
      RecordedNode& node =
          result_.nodes.emplace_back(RecordedNode{.guid = listed.node_guid,
                                                  .type = listed.type,
                                                  .description = std::string(listed.description),
                                                  .system_guid = listed.system_guid});
      if (listed.vendor != 0) node.settings.set(NodeRecord::vendor_id, listed.vendor);
      if (listed.device != 0) node.settings.set(NodeRecord::device_id, listed.device);
    }
    RecordedNode& node = result_.nodes[place->second];
    if (node.type != listed.type) fail("two nodes have the GUID " + to_text(node.guid));
    raise_port_count(node, listed.port_count);
    RecordedPort& end = node.add_port(node.is_switch() ? 0 : listed.number);
    end.guid = listed.port_guid;
    end.lid = listed.lid;
    return place->second;
  }

  void add_link(const routing::ListedLink& link) {
    line_ = link.line;
    const size_t near = add_node(link.near);
    const size_t far = add_node(link.far);
    connect(result_.nodes[near], link.near.number, result_.nodes[far], link.far.number,
            LinkMode{link.width, link.speed, link.fdr10});
    result_.nodes[near].add_port(link.near.number).state = link.state;
    fastest_ = std::max(fastest_, link.speed);
  }

  // The ibdiagnet of ibutils reads no extended speed, and nothing tells its file from a later
  // one's.
  void doubt_speeds() {
    if (fastest_ != Speed::qdr) return;
    result_.knows.fastest = Speed::qdr;
    result_.doubts.emplace_back("an older ibdiagnet shows every speed above QDR as QDR");
  }

  std::unordered_map<Guid, size_t> index_;
  Speed fastest_{};
};

}  // namespace

Inventory inventory_of_subnet_list(const TextFile& file) { return ListedLinksReader(file).read(); }

}  // namespace ibconform
