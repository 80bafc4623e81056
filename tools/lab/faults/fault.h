// What a fault is, and the verbs that faults are written with.
#pragma once

#include <chrono>

#include "tools/lab/faults/memory.h"

namespace ibconform::faults {

// One request and its reply, or one Report, which is a reply alone.
struct Exchange {
  const Memory& memory;
  const uint64_t sa_key;
  const Lid requester;
  const Message asked;  // As the client sent it.

  Message request = asked;  // As the SM will see it.
  Lid seen_as = requester;
  // Set before the SM has been asked, it is sent in place of asking.
  std::optional<Message> reply;
  bool lost = false;
  unsigned copies = 1;
  std::chrono::milliseconds delay{0};
};

using FieldList = std::vector<const Field*>;
using Test = std::function<bool(const Exchange&)>;
using Change = std::function<void(Exchange&)>;
using RecordChange = std::function<void(RecordBytes)>;

// What happens to an exchange before the SM sees the request, and after it has answered.
struct Effect {
  Change before;
  Change after;
};

struct Fault {
  std::string name;
  std::string summary;
  Test applies;
  Effect effect;
};

// A record type and the first word of the names of its faults, which is that of its checks too.
struct Topic {
  std::string name;
  const Layout& layout;
  std::vector<Fault>& faults;

  void add(const std::string& suffix, const std::string& summary, Test applies,
           Effect effect) const;
  // "<suffix>.<Field>" for each of the fields, whose name takes the place of {} in the summary.
  void add_each(const std::string& suffix, const std::string& summary, const Test& applies,
                const FieldList& fields, Effect (*effect)(const Field&)) const;
};

inline bool always(const Exchange& /*exchange*/) { return true; }
inline bool is_query(const Exchange& x) { return x.asked.is_query(); }
inline bool is_get(const Exchange& x) { return x.asked.method() == Method::get; }
inline bool is_set(const Exchange& x) { return x.asked.method() == Method::set; }
inline bool is_delete(const Exchange& x) { return x.asked.method() == Method::remove; }
inline bool is_write(const Exchange& x) { return is_set(x) || is_delete(x); }
inline bool is_untrusted(const Exchange& x) { return !x.asked.trusted(); }
inline bool wants_table(const Exchange& x) { return is_query(x) && !is_get(x); }
inline bool wants_everything(const Exchange& x) {
  return wants_table(x) &&
         (x.asked.mask() &
          ~(x.asked.is(PortInfoRecord::layout) ? PortInfoRecord::options.mask : no_mask)) == 0;
}
Test both(Test first, Test second);
Test is_about(const Layout& layout);
Test names(const Field& field);
Test omits(const Field& field);
Test names_zero(const Field& field);

Effect before(Change change);
Effect after(Change change);
Effect in_each_record(RecordChange change);
Effect in_each_record(std::function<void(const Exchange&, RecordBytes)> change);
Effect without_records(std::function<bool(RecordBytes)> unwanted);
Effect without_records(std::function<bool(const Exchange&, RecordBytes)> unwanted);
template <class R, class T>
Effect showing(const FieldOf<R, T>& field, typename FieldOf<R, T>::Value value) {
  return in_each_record([&field, value](RecordBytes record) { field.write(record, value); });
}
// The SM is asked without these components, or with this one.
template <class... Fields>
Effect ignoring(const Fields&... fields) {
  return before([&fields...](Exchange& x) { x.request.unname(fields...); });
}
Effect assuming(const Field& field);
// The SM is given a wrong value, or the client is.
Effect sending_wrong(const Field& field);
Effect showing_wrong(const Field& field);
// The SM is asked with the key, or without it.
Effect trusting();
Effect distrusting();
// The SM's port is a full member of the default partition, and so shares with every port.
Effect asking_as_the_sm();
// The SM is not asked.
Effect answering(Status status);
// A refusal becomes a success that echoes the request. The SM has still done nothing.
Effect accepting();
Effect replacing(Status from, Status to);
Effect losing();

}  // namespace ibconform::faults
