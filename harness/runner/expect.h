// What a running check can ask, and how it states what should hold.
#pragma once

#include "harness/runner/run.h"

namespace ibconform {

Client& sa();
Fabric& fabric();
const RunOptions& run_options();

// A few end ports, the same for the same seed, with every kind among them: this port, the SM's, a
// switch, a second port of an adapter, each rate and MTU. With --exhaustive, all of them.
const std::vector<const EndPort*>& sampled_ports();

// Ends the case. The reason says what would enable it: "needs a port with LMC above 0".
[[noreturn]] void skip(const std::string& reason);
// Ends the case with the findings that it has, when nothing more can be learnt.
[[noreturn]] void abandon();
void need_key();
void need_capability(uint16_t capability, const std::string& name);
void need_capability2(uint32_t capability, const std::string& name);

// Each expectation returns whether it held, and the case goes on either way.

// In a loop over a whole table, call held() and report() instead, to build text only on failure.
bool expect(bool holds, Finding finding);
void held();
void report(Finding finding);

// Symptom: "OK instead of REQ_INVALID (0x0200)".
bool expect_status(const AnyReply& reply, Status expected);
// The same for a step that the rest depends on: abandons the case unless the status is OK.
void require_ok(const AnyReply& reply);

// Symptom: "<Field> is byte-swapped", "<Field> is zero" or "<Field> is wrong".
bool expect_field_value(const AnyReply& reply, ByteView record, const Field& field,
                        ByteView expected);
template <class R, class T>
bool expect_field(const AnyReply& reply, const R& record, const FieldOf<R, T>& field,
                  const typename FieldOf<R, T>::Value& expected) {
  return expect_field_value(reply, record.bytes, field,
                            field.value_in(R{}.set(field, expected).bytes));
}

// The reply is OK and holds exactly these records, in any order. Records are paired by their
// identity; transient and secret fields, and those in `ignored`, are not compared. Symptoms:
// "no records", "records missing", "extra records", "record repeated", and those of expect_field.
bool expect_records(const AnyReply& reply, const Table& expected,
                    const std::vector<const Field*>& ignored = {});
bool expect_no_records(const AnyReply& reply);

// What a record is about, for Finding::object: the port that it names, and its identity.
std::string object_of(const Layout& layout, ByteView record, uint64_t mask = ~uint64_t{0});

}  // namespace ibconform
