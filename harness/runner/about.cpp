#include "harness/runner/about.h"

#include <sstream>

#include "harness/base/text.h"
#include "harness/results/circumstance.h"
#include "harness/runner/expect.h"

namespace ibconform {
namespace {

Subject port_named_by(const Field& field, ByteView record) {
  const EndPort* port = nullptr;
  if (field.to_text == &Codec<Lid>::text) port = fabric().find(Codec<Lid>::read(field, record));
  if (field.to_text == &Codec<Gid>::text)
    port = fabric().find(Codec<Gid>::read(field, record).guid);
  return port ? fabric().label(*port) : Subject();
}

}  // namespace

Subject subject_of(const Layout& layout, ByteView record, uint64_t mask) {
  Subject ports;
  Subject keys;
  for (const Field* field : layout.identity) {
    if (!(field->mask & mask)) continue;
    keys += Subject(keys.empty() ? "" : " ") +
            RecordKey{std::string(field->name), field->text_in(record)};
    const Subject port = port_named_by(*field, record);
    if (!port.empty()) ports += (ports.empty() ? "" : " to ") + port;
  }
  if (ports.empty()) return keys;
  return layout.identity.size() == 1 ? ports : ports + ", " + keys;
}

About about(Subject subject) {
  return {[subject = std::move(subject)] { return subject; }};
}

About about(const EndPort& port) {
  return {[&port] { return fabric().label(port); }};
}

About about(Lid lid) {
  return {[lid] { return fabric().label(lid); }};
}

About about(const Layout& layout, ByteView record) {
  return {[&layout, bytes = record.data()] {
            return subject_of(layout, {bytes, layout.size});
          },
          &layout, record};
}

About about(const AnyReply& reply, ByteView record) {
  const Layout& layout = reply.table.layout();
  if (record.size() == layout.size) return about(layout, record).in(reply);
  return About([] { return Subject(); }, &layout, record).in(reply);
}

About about(const AnyReply& reply) {
  if (reply.table.size() == 1) return about(reply, reply.table[0]);
  static const Bytes blank(mad_size);
  const ByteView first = reply.table.empty() ? ByteView(blank) : reply.table[0];
  return About([] { return Subject(); }, &reply.table.layout(), first).in(reply);
}

About& About::in(const Request& request) {
  request_ = &request;
  return *this;
}

About& About::in(const Layout& whole_table) {
  whole_table_ = &whole_table;
  return *this;
}

About& About::in(Asked source) {
  source_ = std::move(source);
  return *this;
}

About& About::advisory(bool is_advisory) {
  advisory_ = is_advisory;
  return *this;
}

About& About::affecting(std::vector<Subject> others) {
  affected_ = std::move(others);
  return *this;
}

About& About::where(Circumstance circumstance, bool holds) {
  if (holds) circumstances_.push_back(circumstance);
  return *this;
}

About& About::with(Nuance nuance) {
  nuance_ = nuance;
  return *this;
}

bool About::held() {
  ibconform::held();
  return true;
}

bool About::fail(Shown symptom, Shown expected, Shown actual) const {
  const Asked whole = whole_table_ ? Asked("GetTable", std::string(whole_table_->name)) : source_;
  Finding finding{symptom.text(), request_ ? Asked(*request_) : whole,
                  subject_(),     expected.text(),
                  actual.text(),  advisory_,
                  affected_,      "",
                  circumstances_};
  finding.nuance = nuance_;
  for (const PKey key : finding.object.partitions()) finding.partition = key;
  report(std::move(finding));
  return false;
}

// GoogleTest prints a small number as a character: '\0', or 'A' (65, 0x41).
std::string About::in_numbers(std::string printed) {
  for (size_t at; (at = printed.find("'\\0'")) != printed.npos;) printed.replace(at, 4, "0");
  for (size_t at; (at = printed.find("' (", 2)) != printed.npos;) {
    const size_t start = std::min(printed.rfind('\'', at - 2), at);
    const std::string number = printed.substr(at + 3, printed.find_first_of(",)", at) - at - 3);
    printed.replace(start, printed.find(')', at) - start + 1, number);
  }
  return printed;
}

std::string About::described(const ::testing::MatcherDescriberInterface& matcher) {
  std::ostringstream text;
  matcher.DescribeTo(&text);
  std::string description = in_numbers(text.str());
  // "expected 5" reads better than "expected is equal to 5".
  for (const std::string_view start : {"is ", "equal to "}) {
    if (description.starts_with(start)) description.erase(0, start.size());
  }
  return description;
}

bool About::expect_like(const Field& field, ByteView other) const {
  if (field.equal_in(record_, other)) return held();
  Bytes reversed = field.value_in(record_);
  std::ranges::reverse(reversed);
  const char* how = reversed == field.value_in(other) ? "byte-swapped"
                    : field.zero_in(record_)          ? "zero"
                                                      : "wrong";
  return About(*this)
      .where(Circumstance::dealt_out_by_sweeps, &field == &PortInfoRecord::master_sm_sl)
      .fail(words("{} is {}", field.name, how), words("{} {}", field.name, field.text_in(other)),
            words("{} {}", field.name, field.text_in(record_)));
}

bool About::fail_rule(const Field& field, std::string_view rule, const std::string& detail) const {
  return fail(words("{} is not {}", field.name, rule),
              detail.empty() ? std::string(rule) : fmt::format("{} ({})", rule, detail),
              field.text_in(record_));
}

bool About::fail_member(const About& member, const std::string& symptom, size_t expected,
                        size_t count) const {
  if (symptom.empty()) return true;
  About breach = *this;
  breach.subject_ = member.subject_;
  return breach.fail(symptom, count_of(expected, "record"), count_of(count, "record"));
}

}  // namespace ibconform
