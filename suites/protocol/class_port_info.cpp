// What the SA says about itself, against what it does.
#include <fmt/core.h>

#include "harness/runner/check.h"
#include "suites/support/findings.h"
#include "suites/support/lab.h"
#include "suites/support/own_port.h"
#include "suites/support/record_tables.h"

namespace ibconform {
namespace {

using Class = ClassPortInfo;

constexpr uint16_t notice_capability = bit(1);

Reply<Class> class_port_info() { return accepted(sa().get(Query<Class>())); }

CHECK(ClassPort, Versions, .id = "classport.versions",
      .statement = "ClassPortInfo gives base version 1 and class version 2") {
  const auto reply = class_port_info();
  about(reply).expect_field(Class::base_version, 1);
  about(reply).expect_field(Class::class_version, sa_class_version);
}

CHECK(ClassPort, Redirection, .id = "classport.redirection", .basis = Basis::convention,
      .statement = "The SA answers at the SM's own QP 1, and redirects nobody") {
  const auto reply = class_port_info();
  about(reply).expect_field(Class::redirect_gid, Gid{});
  about(reply).expect_field(Class::redirect_lid, Lid{});
  about(reply).expect_field(Class::redirect_pkey, PKey{});
  about(reply).expect_field(Class::redirect_qp, 1);
}

CHECK(ClassPort, RedirectionTarget, .id = "classport.redirection.target",
      .statement = "An SA that names an address for redirection names one that a client can use") {
  const auto reply = class_port_info();
  const Class info = reply.record();
  const Lid lid = info[Class::redirect_lid];
  const Gid gid = info[Class::redirect_gid];
  held();
  if (lid == Lid{}) return;
  const EndPort* target = fabric().find(lid);
  // A port that is hidden from this one shares no partition with it.
  about(reply).expect_field(Class::redirect_lid, target != nullptr, "the LID of a port in view");
  const PKey key = info[Class::redirect_pkey];
  about(reply).expect_field(Class::redirect_pkey, !is_valid(key) || is_own_partition(key),
                            "a partition of this port");
  // The GUID may be an alias, and behind a router the GID may be anything.
  if (gid == Gid{} || !target || target->node[NodeRecord::node_type] == NodeType::router) return;
  about(reply).expect_field(Class::redirect_gid,
                            gid.prefix == target->gid().prefix || gid.prefix == link_local_prefix,
                            "a GID of this subnet");
}

CHECK(ClassPort, ResponseTime, .id = "classport.response_time", .basis = Basis::convention,
      .statement = "The SA promises an answer within a time between 1 ms and about a minute") {
  about(class_port_info()).expect_field(Class::resp_time_value, Between(8, 24), "from 8 to 24");
}

CHECK(ClassPort, Untrusted, .id = "classport.untrusted",
      .statement = "ClassPortInfo is the same with and without the SA key") {
  need_key();
  expect_records(sa().get(Query<Class>().untrusted()), class_port_info().table);
}

CHECK(ClassPort, NoTable, .id = "classport.methods",
      .statement = "A GetTable of ClassPortInfo is refused") {
  expect_status(sa().table(Query<Class>()), Status::unsupported, Status::invalid);
}

bool finds_something(const Request& request) {
  const auto reply = sa().exchange_or_silence(request);
  return reply && !reply->table.empty();
}

bool answers_multipath() {
  const EndPort* sm =
      need_visible(fabric().find(sa().local().sm_lid), "the SM's port to be in view");
  return finds_something(multipath_request(Query<MultiPathRecord>(), std::array{sa().local().gid},
                                           std::array{sm->gid()}));
}

bool answers_multicast() {
  const auto reply = sa().exchange_or_silence(Query<McMemberRecord>()
                                                  .where(McMemberRecord::port_gid, sa().local().gid)
                                                  .request(Method::get_table));
  return reply && reply->ok();
}

// An exact comparison with zero would not find a port that has some bit set.
bool matches_by_bits(const Field& mask) {
  for (const EndPort* port : sampled_ports()) {
    if (mask.zero_in(port->info.bytes)) continue;
    return finds_something(any_record_at(Port::layout, port->lid())
                               .like(Port::port_num, port->info.bytes)
                               .where(mask, Bytes(mask.value_size()))
                               .modifier(Port::match_capabilities)
                               .request(Method::get_table));
  }
  skip("needs a port with a bit set in its " + std::string(mask.name), Lack::subject);
}

bool answers_true_speeds() {
  auto own_port = naming(fabric().self().info, {&Port::lid, &Port::port_num});
  const auto reply = get_physical_port(own_port.where(Port::options, Port::true_speeds));
  return reply.record()[Port::options] == Port::true_speeds;
}

bool answers_guids() {
  return finds_something(
      any_record_at(GuidInfoRecord::layout, sa().local().lid).request(Method::get_table));
}

struct Feature {
  const char* name;
  uint16_t capability;
  uint32_t capability2;
  bool (*works)();

  bool advertised() const {
    const Class info = class_port_info().record();
    return (info[Class::capability_mask] & capability) ||
           (info[Class::capability_mask2] & capability2);
  }
};

const std::vector<Feature> features = {
    {"multicast", sa_capability::multicast, 0, answers_multicast},
    {"multipath", sa_capability::multipath, 0, answers_multipath},
    {"capability-matching", sa_capability::capability_matching, 0,
     [] { return matches_by_bits(Port::capability_mask); }},
    {"capability2-matching", 0, sa_capability2::capability2_matching,
     [] { return matches_by_bits(Port::capability_mask2); }},
    {"alias-guids", 0, sa_capability2::alias_guids, answers_guids},
    {"extended-speeds", 0, sa_capability2::extended_speeds, answers_true_speeds}};

SUITE(Features, features);

CHECK_P(Features, Advertised, .id = "classport.features",
        .statement = "What the SA advertises works, and what works is advertised") {
  const bool advertised = param.advertised();
  const bool works = param.works();
  need(advertised || works, "an SA that has this feature");
  const Request request = Query<Class>().request(Method::get);
  About it = about(param.name).in(request);
  it.expect(works, "advertised, but does not work", "an answer that uses it", "none");
  // A client loses nothing but the feature if the SA keeps quiet about it.
  it.advisory().expect(advertised, "works, but is not advertised", "its capability bit",
                       "the bit is clear");
}

// The name of OpenSM's option, and its bit of CapabilityMask2.
SUITE(OptionalFeatures,
      std::vector<NamedValue<uint32_t>>{{"qos", sa_capability2::qos},
                                        {"use_mfttop", sa_capability2::multicast_fdb_top}});

CHECK_P(OptionalFeatures, Advertised, .id = "classport.options", .level = Level::disruptive,
        .needs = {Need::lab},
        .statement = "A feature that has an option is advertised when that is on, and only then") {
  const bool is_on = the_lab().sm_options().is_on(param.name);
  const auto reply = class_port_info();
  const bool advertised = (reply.record()[Class::capability_mask2] & param.value) != 0;
  about(param.name)
      .in(reply)
      .expect(advertised == is_on, is_on ? "on, but not advertised" : "advertised, but turned off");
}

// Either half alone could be right: a later standard may use a reserved bit, and an SA may keep
// quiet about a feature.
CHECK(ClassPort, ByteOrder, .id = "classport.byte_order",
      .statement = "CapabilityMask does not make sense only with its bytes exchanged") {
  constexpr uint16_t reserved = 0x00f8;
  const auto reply = class_port_info();
  const uint16_t mask = reply.record()[Class::capability_mask];
  const auto exchanged = static_cast<uint16_t>(mask << 8 | mask >> 8);
  held();
  if ((mask & reserved) == 0 || (exchanged & reserved) != 0) return;
  for (const Feature& feature : features) {
    if ((feature.capability & exchanged & ~mask) == 0 || !feature.works()) continue;
    about(reply).fail(
        "CapabilityMask is in the wrong byte order", fmt::format("{:#06x}", exchanged),
        fmt::format("{:#06x}, which sets a reserved bit and lacks {}, although that works", mask,
                    feature.name));
    return;
  }
}

Request notice_query() {
  need_capability(notice_capability, "Get and Set of Notice");
  return Query<Notice>().request(Method::get);
}

CHECK(ClassPort, Notices, .id = "classport.notice", .level = Level::disruptive,
      .statement = "An SA that advertises Get and Set of Notice answers a Get of Notice") {
  const Request request = notice_query();
  const auto reply = sa().exchange_or_silence(request);
  about().in(request).expect(reply && reply->status != Status::unsupported,
                             reply ? "refused as unsupported" : "no answer", "an answer",
                             reply ? to_text(reply->status) : "silence");
}
RUNS_LAST(ClassPort, Notices, [] { sa().announce(notice_query()); });

}  // namespace
}  // namespace ibconform
