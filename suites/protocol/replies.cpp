// The form of the SA's replies. The client validates every one, so these run last.
#include "harness/runner/check.h"
#include "suites/support/findings.h"
#include "suites/support/record_tables.h"
#include "suites/support/subscriptions.h"

namespace ibconform {
namespace {

using Kind = ReplyDefect::Kind;

Query<NodeRecord> own_node() {
  return Query<NodeRecord>().where(NodeRecord::lid, sa().local().lid);
}

// So that the check has something to judge when it is run alone.
void draw_replies() {
  for (const Layout* layout : {&NodeRecord::layout, &PortInfoRecord::layout}) {
    for (const Method method : {Method::get, Method::get_table}) {
      try {
        sa().exchange(any_record_at(*layout, sa().local().lid).request(method));
      } catch (const MalformedReply&) {
        continue;  // It is among the client's defects now.
      }
    }
  }
}

void expect_no_defect(Kind kind) {
  draw_replies();
  held();
  for (const ReplyDefect& defect : sa().reply_defects()) {
    // reply.inform_offset judges that one, which only a run that writes can see.
    const bool elsewhere = kind == Kind::attribute_offset && defect.layout == &InformInfo::layout;
    if (defect.kind != kind || elsewhere) continue;
    // A length depends on the fabric, and a symptom must not.
    const std::string how =
        kind == Kind::length ? "a length that fits no whole records" : defect.actual;
    about()
        .in(defect.request)
        .fail(words("{}: {}", defect.layout->name, how), defect.expected, defect.actual);
  }
}

#define DEFECT_CHECK(kind, ...)                                      \
  CHECK(Defect, kind, __VA_ARGS__) { expect_no_defect(Kind::kind); } \
  RUNS_LAST(Defect, kind, nullptr)

DEFECT_CHECK(method, .id = "reply.method",
             .statement = "Every reply carries the response method of its request");
DEFECT_CHECK(attribute, .id = "reply.attribute",
             .statement = "Every reply carries the attribute that its request asks for");
DEFECT_CHECK(
    attribute_offset, .id = "reply.attribute_offset",
    .statement = "Every reply's AttributeOffset leaves room for exactly one padded record");

CHECK(Replies, InformOffset, .id = "reply.inform_offset", .level = Level::write,
      .statement = "The reply to a subscription has an AttributeOffset that covers InformInfo") {
  Subscription subscription = from_gid(subscription_to(trap::port_up), sa().local().gid);
  const AnyReply reply = subscribe(subscription.unmasked(InformInfo::resp_time_value, 0));

  const uint16_t offset = reply.header[SaHeader::attribute_offset];
  const size_t stride = InformInfo::layout.stride();
  const auto came = words("AttributeOffset {}", offset);
  about().in(reply).expect(offset * 8U == stride, came, words("AttributeOffset {}", stride / 8),
                           came);
}

CHECK(Replies, EmptyOffset, .id = "reply.empty_offset", .basis = Basis::convention,
      .statement = "A table without records has AttributeOffset 0") {
  const auto reply = accepted(sa().table(own_node().where(NodeRecord::lid, permissive_lid)));
  need(reply.table.empty(), "a query that finds nothing");
  about().in(reply).expect_that(reply.header[SaHeader::attribute_offset], Eq(0),
                                "an empty table has an AttributeOffset");
}

DEFECT_CHECK(length, .id = "reply.length",
             .statement = "Every reply holds a whole number of records");
DEFECT_CHECK(sm_key, .id = "reply.sm_key", .cites = "C15-0.1.5",
             .statement = "Every reply's SM_Key is zero");

CHECK(Replies, Header, .id = "reply.header", .basis = Basis::convention,
      .statement = "A reply repeats its request's versions, modifier and component mask") {
  for (const Method method : {Method::get, Method::get_table}) {
    const AnyReply reply = sa().exchange(own_node().request(method));
    const SaHeader sent = SaHeader{}
                              .set(SaHeader::base_version, 1)
                              .set(SaHeader::class_version, sa_class_version)
                              .set(SaHeader::modifier, reply.request.modifier)
                              .set(SaHeader::component_mask, reply.request.mask);
    for (const Field* field : FieldList{&SaHeader::base_version, &SaHeader::class_version,
                                        &SaHeader::modifier, &SaHeader::component_mask}) {
      about().in(reply).expect(field->equal_in(reply.header.bytes, sent.bytes),
                               words("{} is not the request's", field->name),
                               shown(*field, sent.bytes), shown(*field, reply.header.bytes));
    }
  }
}

CHECK(Replies, ReservedBits, .id = "reply.reserved_mask", .basis = Basis::convention,
      .statement = "Component mask bits that stand for no field are ignored") {
  Request request = own_node().request(Method::get_table);
  const AnyReply plain = accepted(sa().exchange(request));

  request.mask |= bit(1) | bit(63);
  expect_records(sa().exchange(request), plain.table);
}

Request with_wrong_key() { return own_node().trust(Trust::wrong_key).request(Method::get); }

CHECK(Replies, WrongKey, .id = "reply.wrong_key", .level = Level::disruptive, .cites = "C15-0.1.5",
      .statement = "A request with a wrong SM_Key gets no reply") {
  const Request request = with_wrong_key();
  const auto reply = sa().exchange_or_silence(request);
  about().in(request).expect(!reply, "a wrong key is answered", "silence",
                             reply ? to_text(reply->status) : "");
}
RUNS_LAST(Replies, WrongKey, [] { sa().announce(with_wrong_key()); });

}  // namespace
}  // namespace ibconform
