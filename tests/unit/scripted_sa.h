// An SA without a fabric, for what a real one cannot be made to do.
#pragma once

#include <deque>
#include <map>

#include "harness/sa/client.h"

namespace ibconform {

inline const Gid here{link_local_prefix, Guid{0x11}};
constexpr Lid switch_lid{2};

// Says OK to everything. Its node table is `switches` switches of 36 ports, and it keeps groups.
struct ScriptedSa {
  std::vector<SaHeader> received;
  std::vector<Bytes> mads;
  std::vector<Milliseconds> timeouts;  // Of each request received.
  std::map<Gid, uint8_t> joined;
  unsigned switches = 1;
  std::vector<Lid> switch_info{switch_lid};
  Lid path_source = switch_lid;
  // Given each request after it has taken effect; returns the status, or nothing to lose it.
  std::function<std::optional<Status>(const SaHeader&)> fate = [](const SaHeader&) {
    return Status::ok;
  };

  Table act(const SaHeader& header, ByteView payload) {
    const Layout& layout = *layout_of(header[SaHeader::attribute]);
    const Method method = header[SaHeader::method];
    if (&layout == &McMemberRecord::layout)
      return act_on_group(method, McMemberRecord::from(payload));
    Table table(method == Method::get_multi ? PathRecord::layout : layout);
    if (&layout == &PathRecord::layout) {
      table.add(PathRecord().set(PathRecord::slid, path_source).bytes);
    } else if (&layout == &SwitchInfoRecord::layout) {
      for (const Lid lid : switch_info)
        table.add(SwitchInfoRecord().set(SwitchInfoRecord::lid, lid).bytes);
    } else if (method != Method::get_table) {
      table.add(Bytes(mad_size));
    }
    for (unsigned index = 0;
         method == Method::get_table && &layout == &NodeRecord::layout && index < switches;
         ++index) {
      table.add(NodeRecord()
                    .set(NodeRecord::lid, switch_lid + index)
                    .set(NodeRecord::node_type, NodeType::switch_node)
                    .set(NodeRecord::num_ports, 36)
                    .bytes);
    }
    return table;
  }

  Table act_on_group(Method method, McMemberRecord member) {
    const Gid mgid = member[McMemberRecord::mgid];
    if (method == Method::set) joined[mgid] |= member[McMemberRecord::join_state];
    if (method == Method::remove) joined[mgid] &= ~member[McMemberRecord::join_state];
    Table table(McMemberRecord::layout);
    if (method != Method::get_table || joined[mgid] != 0)
      table.add(member.set(McMemberRecord::join_state, joined[mgid]).bytes);
    if (joined[mgid] == 0) joined.erase(mgid);
    return table;
  }
};

class ScriptedPort : public MadPort {
 public:
  explicit ScriptedPort(ScriptedSa& sa) : sa_(sa) {}

  const LocalPort& local() const override { return local_; }
  void refresh() override {}
  bool listen_for_reports() override { return false; }

  void send(ByteView mad, Milliseconds timeout) override {
    sa_.timeouts.push_back(timeout);
    sa_.mads.emplace_back(mad.begin(), mad.end());
    SaHeader header = sa_.received.emplace_back(SaHeader::from(mad));
    const Table table = sa_.act(header, mad.subspan(SaHeader::size));
    const std::optional<Status> status = sa_.fate(header);
    header.set(SaHeader::method, response_to(header[SaHeader::method]))
        .set(SaHeader::status, status.value_or(Status::ok))
        .set(SaHeader::attribute, table.layout().attribute)
        .set(SaHeader::attribute_offset, table.layout().stride() / 8)
        .set(SaHeader::rmpp_flags, rmpp_active)
        .set(SaHeader::sm_key, 0);
    Bytes reply(header.bytes.begin(), header.bytes.end());
    for (size_t index = 0; index < table.size(); ++index) {
      reply.insert(reply.end(), table[index].begin(), table[index].end());
      reply.resize(SaHeader::size + (index + 1) * table.layout().stride());
    }
    queue_.push_back({status ? Arrival::Kind::reply : Arrival::Kind::timeout, reply});
  }

  std::optional<Arrival> receive(Milliseconds /*wait*/) override {
    if (queue_.empty()) return std::nullopt;
    Arrival next = std::move(queue_.front());
    queue_.pop_front();
    return next;
  }

 private:
  ScriptedSa& sa_;
  LocalPort local_{
      .device = "scripted", .gid = here, .lid = Lid{1}, .sm_lid = Lid{1}, .pkeys = {default_pkey}};
  std::deque<Arrival> queue_;
};

// Its time passes only while someone sleeps, and its chance is a count.
struct ScriptedWorld : World {
  ScriptedSa sa;
  Clock::time_point time{std::chrono::hours(1000)};
  uint32_t draws = 0;
  unsigned smp_ports = 0;

  std::vector<HostPort> list_ports() override { return {}; }
  std::unique_ptr<MadPort> open_port(const PortChoice&) override {
    return std::make_unique<ScriptedPort>(sa);
  }
  std::unique_ptr<SmpPort> open_smp_port(const LocalPort&, uint64_t) override {
    ++smp_ports;
    return nullptr;
  }
  Clock::time_point now() override { return time; }
  void sleep_until(Clock::time_point end) override { time = std::max(time, end); }
  uint32_t random() override { return ++draws; }
};

}  // namespace ibconform
