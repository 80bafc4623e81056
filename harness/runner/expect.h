// What a running check can ask, when it is skipped, and what it expects of a whole reply.
#pragma once

#include "harness/runner/cache.h"
#include "harness/runner/run.h"

namespace ibconform {

Client& sa();
Fabric& fabric();
// The clock. A check reads no other, and never sleeps but through it.
World& world();
std::unique_ptr<SmpPort> open_smps(uint64_t m_key);
const RunOptions& run_options();
// The record that the run was given, or else one of the live fabric. That is captured once for
// each reading of the tables, so keep what is derived from it in per_tables().
const Inventory& record();
// False in a run on a record, where there is no sa() and no fabric().
bool is_live();

// Gives what the run has for a need. It is missing only if the check has not declared that need.
template <class T>
T& declared(T* given, const char* need) {
  if (!given) throw std::logic_error(std::string("the check does not declare ") + need);
  return *given;
}

// A few end ports, the same for the same seed, with every kind among them: this port, the SM's, a
// switch, a second port of an adapter, each rate and MTU. With --exhaustive, all of them.
const std::vector<const EndPort*>& sampled_ports();

// record() against the earlier record.
const Diff& diff_from_inventory();

// What `make` returns, made once in the run, or once until the fabric's tables are fetched again:
//   return per_tables().get([] { return Routes(...); });
Cache& per_run();
Cache& per_tables();

// Ends the case. The reason says what would enable it: "needs a port with LMC above 0".
[[noreturn]] void skip(const std::string& reason, Lack lack = Lack::other);
// Ends the case with the findings that it has, when nothing more can be learnt.
[[noreturn]] void abandon();
// For what the operator has asked and the run cannot judge. Unlike a skip, that is no pass.
[[noreturn]] void cannot_tell(const std::string& reason);
// Gives back a pointer, an optional, a container or a bool, unless it is null, empty or false:
//   for (const Node& adapter : need(two_port_adapters(), "an adapter with two ports")) ...
template <class T>
T need(T&& thing, std::string_view what, Lack lack = Lack::subject) {
  if constexpr (std::is_constructible_v<bool, T>) {
    if (!thing) skip("needs " + std::string(what), lack);
  } else if (thing.empty()) {
    skip("needs " + std::string(what), lack);
  }
  return std::forward<T>(thing);
}
// Whether this port is a full member of the default partition, to which every port belongs.
bool sees_every_port();
// need() takes it that the check does not apply. This is for what may only be out of view.
template <class T>
T need_visible(T&& thing, std::string_view what) {
  return need<T>(std::forward<T>(thing), what, sees_every_port() ? Lack::subject : Lack::sight);
}
// For what the operator must ask for with a flag, or what would be unsafe to ask. A baseline does
// not hold such a skip against the run.
void need_leave(bool given, std::string_view what, Lack lack = Lack::other);
// These, and sees_every_port(), go by the port that made the record, if the run is on one.
bool has_key();
uint32_t sa_capabilities2();
void need_sa_records();  // Skips the case for a scan, which has only nodes and cables.
void need_key();
void need_capability2(uint32_t capability, const std::string& name);

void need_capability(uint16_t capability, const std::string& name);

// Counts an expectation that held, for a case whose rule holds because it found nothing to fault.
void held();
// What about() is built on.
void report(Finding finding);

// Symptom: "OK instead of REQ_INVALID (0x0200)".
bool expect_status(const AnyReply& reply, Status expected);
// The same for a step that the rest depends on: abandons the case unless the status is OK.
void require_ok(const AnyReply& reply);

// The reply is OK and holds exactly these records, in any order. Records are paired by their
// identity; transient and secret fields, and those in `ignored`, are not compared. Symptoms:
// "no records", "records missing", "extra records", "record repeated", and those of expect_like().
bool expect_records(const AnyReply& reply, const Table& expected,
                    const std::vector<const Field*>& ignored = {});
bool expect_no_records(const AnyReply& reply);

}  // namespace ibconform
