// The same rules for each table that describes the topology: filters, Get, trust and methods.
#include "harness/runner/check.h"
#include "suites/support/record_queries.h"

namespace ibconform {
namespace {

// Two ports with one LID are for fabric.lids to report, so nodes go by their port's GUID.
uint64_t key_of(const Layout& layout, ByteView record) {
  if (&layout == &NodeRecord::layout) return raw(NodeRecord::port_guid.read(record));
  uint64_t key = 0;
  for (const Field* field : layout.identity) {
    key = key << field->width | read_bits(record, field->offset, field->width);
  }
  return key;
}

std::vector<ByteView> repeated_records(const Layout& layout) {
  const Table& table = need_records(layout);
  std::vector<std::pair<uint64_t, size_t>> keys;
  for (size_t i = 0; i < table.size(); ++i) keys.emplace_back(key_of(layout, table[i]), i);
  std::ranges::sort(keys);
  std::vector<ByteView> repeated;
  for (size_t i = 1; i < keys.size(); ++i) {
    if (keys[i].first == keys[i - 1].first) repeated.push_back(table[keys[i].second]);
  }
  return repeated;
}

// A check whose body is the RecordQueries member `rule`.
#define TABLE_CHECK(Type, rule, ...) \
  CHECK(Type##Query, rule, __VA_ARGS__) { RecordQueries(Type::layout).rule(); }

// The last arguments are the fields whose filters have a check of their own.
#define QUERY_CHECKS(Type, prefix, name, ...)                                                     \
  SUITE(Type##Filter, maskable_fields(Type::layout, {__VA_ARGS__}));                              \
  CHECK_P(Type##Filter, Match, .id = prefix ".filter.match",                                      \
          .statement = "A query for " name "s returns those that hold the value named") {         \
    RecordQueries(Type::layout).filter_match(*param);                                             \
  }                                                                                               \
  CHECK_P(Type##Filter, Miss, .id = prefix ".filter.miss",                                        \
          .statement = "A query for " name "s leaves out those that hold another value") {        \
    RecordQueries(Type::layout).filter_miss(*param);                                              \
  }                                                                                               \
  CHECK_P(Type##Filter, Zero, .id = prefix ".filter.zero",                                        \
          .statement = "In a query for " name "s, a masked zero is a value, not a wildcard") {    \
    RecordQueries(Type::layout).filter_zero(*param);                                              \
  }                                                                                               \
  TABLE_CHECK(Type, filter_unmasked, .id = prefix ".filter.unmasked",                             \
              .statement = "In a query for " name "s, fields that are not masked have no effect") \
  TABLE_CHECK(Type, get_one, .id = prefix ".get.one",                                             \
              .statement = "Get returns the same " name " as GetTable")                           \
  TABLE_CHECK(Type, get_none, .id = prefix ".get.none",                                           \
              .statement = "A Get that matches no " name " is answered with NO_RECORDS")          \
  TABLE_CHECK(                                                                                    \
      Type, get_many, .id = prefix ".get.many", .cites = "C15-0.1.30",                            \
      .statement = "A Get that matches several " name "s is answered with TOO_MANY_RECORDS")      \
  CHECK(Type##Query, Unique, .id = prefix ".unique",                                              \
        .statement = "No " name " appears twice in its table") {                                  \
    for (const ByteView record : repeated_records(Type::layout))                                  \
      about(Type::layout, record).fail("record repeated", "one record", "more than one");         \
    held();                                                                                       \
  }                                                                                               \
  GET_MULTI_CHECK(Type, prefix, name)

#define GET_MULTI_CHECK(Type, prefix, name)                                           \
  TABLE_CHECK(Type, get_multi, .id = prefix ".get_multi", .level = Level::disruptive, \
              .statement = "A GetMulti of " name "s is refused as unsupported")

#define LMC_CHECK(Type, prefix, name)       \
  TABLE_CHECK(                              \
      Type, lmc_range, .id = prefix ".lmc", \
      .statement = "Any LID of a port's range finds its " name "s, which carry the base LID")

#define TRUST_CHECK(Type, prefix, name)                                               \
  TABLE_CHECK(Type, untrusted, .id = prefix ".untrusted", .basis = Basis::convention, \
              .statement = "Keys aside, " name "s are the same with and without the SA key")

QUERY_CHECKS(NodeRecord, "node", "NodeRecord")
LMC_CHECK(NodeRecord, "node", "NodeRecord")
TRUST_CHECK(NodeRecord, "node", "NodeRecord")

QUERY_CHECKS(PortInfoRecord, "port", "PortInfoRecord", &Port::options, &Port::mkey)
LMC_CHECK(PortInfoRecord, "port", "PortInfoRecord")
TRUST_CHECK(PortInfoRecord, "port", "PortInfoRecord")

QUERY_CHECKS(LinkRecord, "link", "LinkRecord")
LMC_CHECK(LinkRecord, "link", "LinkRecord")
TRUST_CHECK(LinkRecord, "link", "LinkRecord")

// A sweep sets and clears PortStateChange, which would make its verdicts come and go.
QUERY_CHECKS(SwitchInfoRecord, "switch", "SwitchInfoRecord", &SwitchInfoRecord::port_state_change)
TRUST_CHECK(SwitchInfoRecord, "switch", "SwitchInfoRecord")

QUERY_CHECKS(SmInfoRecord, "sminfo", "SMInfoRecord", &SmInfoRecord::sm_key,
             &SmInfoRecord::act_count)
LMC_CHECK(SmInfoRecord, "sminfo", "SMInfoRecord")
TRUST_CHECK(SmInfoRecord, "sminfo", "SMInfoRecord")

QUERY_CHECKS(PKeyTableRecord, "pkey", "PKeyTableRecord", &PKeyTableRecord::block_num)
LMC_CHECK(PKeyTableRecord, "pkey", "PKeyTableRecord")

QUERY_CHECKS(GuidInfoRecord, "guidinfo", "GUIDInfoRecord", &GuidInfoRecord::guid0,
             &GuidInfoRecord::guid1, &GuidInfoRecord::guid2, &GuidInfoRecord::guid3,
             &GuidInfoRecord::guid4, &GuidInfoRecord::guid5, &GuidInfoRecord::guid6,
             &GuidInfoRecord::guid7)
LMC_CHECK(GuidInfoRecord, "guidinfo", "GUIDInfoRecord")
TRUST_CHECK(GuidInfoRecord, "guidinfo", "GUIDInfoRecord")

QUERY_CHECKS(LinearForwardingRecord, "lft", "LFTRecord")
TRUST_CHECK(LinearForwardingRecord, "lft", "LFTRecord")

QUERY_CHECKS(MulticastForwardingRecord, "mft", "MFTRecord")
TRUST_CHECK(MulticastForwardingRecord, "mft", "MFTRecord")

QUERY_CHECKS(VlArbitrationRecord, "vlarb", "VLArbRecord")
LMC_CHECK(VlArbitrationRecord, "vlarb", "VLArbRecord")
TRUST_CHECK(VlArbitrationRecord, "vlarb", "VLArbRecord")

GET_MULTI_CHECK(SlToVlRecord, "sl2vl", "SLtoVLRecord")

SUITE(ReadOnly, std::vector<const Layout*>{&NodeRecord::layout, &Port::layout, &LinkRecord::layout,
                                           &SwitchInfoRecord::layout, &SmInfoRecord::layout,
                                           &PKeyTableRecord::layout, &Lft::layout, &Mft::layout,
                                           &VlArbitrationRecord::layout, &SlToVlRecord::layout});

constexpr const char* read_only_id = "reply.read_only";

// Those of all the cases that will run.
bool announce_sets() {
  for (const Layout* layout : ReadOnly::values()) {
    if (!is_selected({{read_only_id}, variant_name(layout)}, run_options())) continue;
    try {
      sa().announce(RecordQueries(*layout).request_for_example(Method::set));
    } catch (const SaSilent&) {
      throw;
    } catch (...) {
      // Whatever ends this table's case will do so again, and must not end those of the others.
      continue;
    }
  }
  return true;
}

CHECK_P(ReadOnly, Refused, .id = read_only_id, .level = Level::disruptive,
        .statement = "A Set or a Delete of a record that is only read is refused as unsupported") {
  per_run().get([] { return announce_sets(); });
  RecordQueries(*param).read_only();
}

}  // namespace
}  // namespace ibconform
