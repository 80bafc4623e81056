// How a check states what should hold of one object:
//
//   about(node).expect(fabric().port_of(node), "no PortInfoRecord");
//   about(reply).expect_that(reply.table.size(), Le(limit), "more paths than NumbPath");
//   about(port).expect_field(Port::operational_vls, Le(port[Port::vl_cap]), "within VLCap");
//   about(reply, path).expect_field(P::lifetime, 0);
//   about(reply).expect_set(far_ends, {.must = routed, .may = partners}, {.missing = "no path"});
//
// Each expectation returns whether it held, and the case goes on either way. No text is made unless
// it fails. A symptom is a key in users' deviation lists and baselines: it is the same on every
// fabric, and never changes.
#pragma once

#include <gmock/gmock-matchers.h>

#include <set>

#include "harness/fabric/fabric.h"
#include "harness/results/results.h"
#include "harness/runner/shown.h"

namespace ibconform {

using ::testing::AllOf, ::testing::AnyOf, ::testing::AnyOfArray, ::testing::Contains,
    ::testing::Each, ::testing::Eq, ::testing::Ge, ::testing::Gt, ::testing::Le, ::testing::Lt,
    ::testing::Ne, ::testing::Not, ::testing::SizeIs, ::testing::Truly;

MATCHER_P2(Between, least, most, "from " + show(least) + " to " + show(most)) {
  return least <= arg && arg <= most;
}

template <class T>
struct Members {
  std::set<T> must;
  std::set<T> may;  // Besides those that must be there.
};

// The symptoms of expect_set(). What has none is not looked at.
struct SetSymptoms {
  std::string missing;
  std::string extra;
  std::string repeated;
};

// It refers to what it is given, and is meant to be used at once.
class About {
 public:
  About(std::function<Subject()> subject, const Layout* layout = nullptr, ByteView record = {})
      : subject_(std::move(subject)), layout_(layout), record_(record) {}

  // The request that showed it. For a record, that is otherwise the one for its whole table.
  About& in(const Request& request);
  About& in(const AnyReply& reply) { return in(reply.request); }
  About& in(const Layout& whole_table);
  // Also in words, for what answers no request.
  About& in(Asked source);
  // A breach is something that an operator may have chosen, and so only a warning.
  About& advisory(bool is_advisory = true);
  // What else the same cause touches.
  About& affecting(std::vector<Subject> others);
  // Says that this holds of a breach, which a known deviation may ask for.
  About& where(Circumstance circumstance, bool holds = true);
  About& with(Nuance nuance);

  template <class Condition>
  bool expect(const Condition& holds, Shown symptom, Shown expected = "", Shown actual = "") const {
    return holds ? held() : fail(symptom, expected, actual);
  }
  bool fail(Shown symptom, Shown expected = "", Shown actual = "") const;

  template <class T, class Matcher>
  bool expect_that(const T& value, const Matcher& matcher, Shown symptom) const {
    const auto typed = ::testing::SafeMatcherCast<const T&>(matcher);
    return typed.Matches(value) ? held()
                                : fail(symptom, described(*typed.GetDescriber()),
                                       in_numbers(::testing::PrintToString(value)));
  }

  // Symptom: "<Field> is byte-swapped", "<Field> is zero" or "<Field> is wrong".
  template <class R, class T>
  bool expect_field(const FieldOf<R, T>& field, const typename FieldOf<R, T>::Value& value) const {
    return expect_like(field, R{}.set(field, value).bytes);
  }
  // The same, with the value that another record holds.
  bool expect_like(const Field& field, ByteView other) const;

  // Symptom: "<Field> is not <rule>". `matcher` may also be a bool that says whether the rule
  // holds.
  template <class R, class T, class Matcher>
  bool expect_field(const FieldOf<R, T>& field, const Matcher& matcher,
                    std::string_view rule) const {
    if constexpr (std::is_same_v<Matcher, bool>) {
      return matcher ? held() : fail_rule(field, rule, "");
    } else {
      const auto typed = ::testing::SafeMatcherCast<typename FieldOf<R, T>::Value>(matcher);
      return typed.Matches(field.read(record_))
                 ? held()
                 : fail_rule(field, rule, described(*typed.GetDescriber()));
    }
  }

  // One finding for each member that is wrong. T is anything that about() takes.
  template <class T>
  bool expect_set(const std::multiset<T>& found, const Members<T>& members,
                  const SetSymptoms& symptoms) const;

 private:
  static bool held();
  static std::string in_numbers(std::string printed);
  static std::string described(const ::testing::MatcherDescriberInterface& matcher);
  bool fail_rule(const Field& field, std::string_view rule, const std::string& detail) const;
  bool fail_member(const About& member, const std::string& symptom, size_t expected,
                   size_t count) const;

  std::function<Subject()> subject_;
  const Layout* layout_;
  ByteView record_;
  const Request* request_ = nullptr;
  Asked source_;
  const Layout* whole_table_ = layout_;
  bool advisory_ = false;
  std::vector<Subject> affected_;
  std::vector<Circumstance> circumstances_;
  Nuance nuance_ = Nuance::none;
};

About about(Subject subject = {});
About about(const EndPort& port);
inline About about(const EndPort* port) { return about(*port); }
About about(Lid lid);
About about(const Layout& layout, ByteView record);
template <class R, size_t Size>
About about(const Record<R, Size>& record) {
  return about(R::layout, record.bytes);
}
// One record of a reply. Without `record`, its only one; the subject is empty if it has no one.
About about(const AnyReply& reply);
About about(const AnyReply& reply, ByteView record);
template <class R, size_t Size>
About about(const AnyReply& reply, const Record<R, Size>& record) {
  return about(reply, record.bytes);
}

// The ports that a record names, and those keys of it that `mask` names.
Subject subject_of(const Layout& layout, ByteView record, uint64_t mask = ~uint64_t{0});

template <class T>
bool About::expect_set(const std::multiset<T>& found, const Members<T>& members,
                       const SetSymptoms& symptoms) const {
  bool all_held = held();
  for (const T& member : members.must) {
    if (!found.contains(member)) all_held &= fail_member(about(member), symptoms.missing, 1, 0);
  }
  for (auto at = found.begin(); at != found.end(); at = found.upper_bound(*at)) {
    const bool allowed = members.must.contains(*at) || members.may.contains(*at);
    const size_t count = found.count(*at);
    if (allowed && count == 1) continue;
    all_held &=
        fail_member(about(*at), allowed ? symptoms.repeated : symptoms.extra, allowed, count);
  }
  return all_held;
}

}  // namespace ibconform
