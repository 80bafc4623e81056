#include "tools/lab/faults/fault.h"

#include <fmt/core.h>

namespace ibconform::faults {

void Topic::add(const std::string& suffix, const std::string& summary, Test applies,
                Effect effect) const {
  faults.push_back({name + '.' + suffix, summary, both(is_about(layout), std::move(applies)),
                    std::move(effect)});
}

void Topic::add_each(const std::string& suffix, const std::string& summary, const Test& applies,
                     const FieldList& fields, Effect (*effect)(const Field&)) const {
  for (const Field* field : fields) {
    add(fmt::format("{}.{}", suffix, field->name), fmt::format(fmt::runtime(summary), field->name),
        applies, effect(*field));
  }
}

Test both(Test first, Test second) {
  return [first = std::move(first), second = std::move(second)](const Exchange& x) {
    return first(x) && second(x);
  };
}

Test is_about(const Layout& layout) {
  return [&layout](const Exchange& x) { return x.asked.is(layout); };
}

Test names(const Field& field) {
  return [&field](const Exchange& x) { return x.asked.names(field); };
}

Test omits(const Field& field) {
  return [&field](const Exchange& x) { return !x.asked.names(field); };
}

Test names_zero(const Field& field) {
  return [&field](const Exchange& x) {
    return x.asked.names(field) && field.zero_in(x.asked.payload);
  };
}

Effect before(Change change) { return {.before = std::move(change)}; }

Effect after(Change change) { return {.after = std::move(change)}; }

Effect in_each_record(RecordChange change) {
  return after([change = std::move(change)](Exchange& x) {
    for (const RecordBytes record : x.reply->records()) change(record);
  });
}

Effect in_each_record(std::function<void(const Exchange&, RecordBytes)> change) {
  return after([change = std::move(change)](Exchange& x) {
    for (const RecordBytes record : x.reply->records()) change(x, record);
  });
}

Effect without_records(std::function<bool(RecordBytes)> unwanted) {
  return after([unwanted = std::move(unwanted)](Exchange& x) { x.reply->remove_if(unwanted); });
}

Effect without_records(std::function<bool(const Exchange&, RecordBytes)> unwanted) {
  return after([unwanted = std::move(unwanted)](Exchange& x) {
    x.reply->remove_if([&](RecordBytes record) { return unwanted(x, record); });
  });
}

Effect assuming(const Field& field) {
  return before([&field](Exchange& x) { x.request.name(field); });
}

Effect sending_wrong(const Field& field) {
  return before([&field](Exchange& x) { flip(field, x.request.payload); });
}

Effect showing_wrong(const Field& field) {
  return in_each_record([&field](RecordBytes record) { flip(field, record); });
}

Effect trusting() {
  return before([](Exchange& x) { x.request.header.set(SaHeader::sm_key, x.sa_key); });
}

Effect distrusting() {
  return before([](Exchange& x) { x.request.header.set(SaHeader::sm_key, 0); });
}

Effect asking_as_the_sm() {
  return before([](Exchange& x) {
    if (x.memory.sm_lid != Lid{}) x.seen_as = x.memory.sm_lid;
  });
}

Effect answering(Status status) {
  return before([status](Exchange& x) { x.reply = x.asked.answer(status); });
}

Effect accepting() {
  return after([](Exchange& x) {
    if (!x.reply->ok()) x.reply = x.asked.answer(Status::ok);
  });
}

Effect replacing(Status from, Status to) {
  return after([from, to](Exchange& x) {
    if (x.reply->status() == from) x.reply = x.asked.answer(to);
  });
}

Effect losing() {
  return after([](Exchange& x) { x.lost = true; });
}

}  // namespace ibconform::faults
