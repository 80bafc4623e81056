#include "harness/runner/expect.h"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "harness/base/text.h"
#include "harness/inventory/same_fabric.h"
#include "harness/results/circumstance.h"
#include "harness/runner/about.h"
#include "harness/runner/attempt.h"
#include "harness/runner/note.h"
#include "harness/runner/sampling.h"

namespace ibconform {
namespace {

// Enough to see the pattern when a whole table is wrong. A deviation for named objects could cover
// just those, so then none is left out.
size_t most_examples() {
  const auto is_limited = [](const Deviation& deviation) { return !deviation.objects.empty(); };
  return std::ranges::any_of(run_options().deviations, is_limited) ? SIZE_MAX : 20;
}

void report_records(const AnyReply& reply, const char* symptom,
                    const std::vector<ByteView>& records, Shown expected, Shown actual) {
  if (records.empty()) return;
  std::vector<Subject> others;
  const size_t named = std::min(records.size(), most_examples());
  for (size_t index = 1; index < named; ++index) {
    others.push_back(subject_of(reply.table.layout(), records[index]));
  }
  // A switch's LocalPortNum is the port by which the last sweep happened to reach it.
  const bool by_a_dealt_field = reply.request.layout == &PortInfoRecord::layout &&
                                (reply.request.names(PortInfoRecord::master_sm_sl) ||
                                 reply.request.names(PortInfoRecord::local_port_num));
  about(reply, records[0])
      .affecting(std::move(others))
      .where(Circumstance::dealt_out_by_sweeps, by_a_dealt_field)
      .fail(symptom, expected, actual);
}

void compare_fields(const AnyReply& reply, ByteView actual, ByteView expected,
                    const std::vector<const Field*>& ignored) {
  if (std::ranges::equal(actual, expected)) return;
  const size_t most = most_examples();
  for (const Field* field : reply.table.layout().fields) {
    if (field->nature == Nature::transient || field->nature == Nature::secret ||
        std::ranges::count(ignored, field) != 0 || current_case().findings.size() >= most) {
      continue;
    }
    about(reply, actual).expect_like(*field, expected);
  }
}

Subject ports_by_gid_in(const Request& request) {
  Subject ports;
  for (const Field* field : request.layout->fields) {
    if (field->to_text != &Codec<Gid>::text || !request.names(*field)) continue;
    const Gid gid = Codec<Gid>::read(*field, request.payload);
    if (!gid.multicast()) ports += NamedPort{.guid = gid.guid};
  }
  return ports;
}

}  // namespace

Client& sa() { return fabric().client(); }
Fabric& fabric() { return declared(current_case().fabric, "Need::sa"); }
World& world() { return fabric().world(); }
std::unique_ptr<SmpPort> open_smps(uint64_t m_key) {
  return world().open_smp_port(sa().local(), m_key);
}
const RunOptions& run_options() { return current_case().options; }

Cache& per_run() { return current_case().per_run; }

Cache& per_tables() {
  CaseContext& context = current_case();
  const unsigned generation = context.fabric ? context.fabric->generation() : 0;
  if (std::exchange(context.generation, generation) != generation) context.per_tables.clear();
  return context.per_tables;
}

const std::vector<const EndPort*>& sampled_ports() {
  return per_tables().get(
      [] { return sample_ports(fabric(), run_options().seed, run_options().exhaustive); });
}

const Inventory& record() {
  CaseContext& context = current_case();
  if (!context.fabric) return *context.record;
  return *per_tables().get([&] {
    context.record = std::make_shared<Inventory>(inventory_of(fabric(), context.capture));
    return context.record;
  });
}

const Diff& diff_from_inventory() {
  CaseContext& context = current_case();
  const RunOptions& options = context.options;
  const Inventory& earlier = declared(options.inventory.get(), "Need::earlier_record");
  return *per_tables().get([&] {
    require_same_fabric(Population(earlier), Population(record()));
    Diff diff = diff_inventories(earlier, record(),
                                 options.diff_options ? *options.diff_options : DiffOptions{});
    return &context.comparison.emplace(InventoryComparison{context.record, std::move(diff)}).diff;
  });
}

bool is_live() { return current_case().fabric != nullptr; }

bool sees_every_port() {
  if (is_live()) return std::ranges::count(sa().local().pkeys, default_pkey) > 0;
  return !record().recorded_by || record().recorded_by->sees_every_port();
}

void skip(const std::string& reason, Lack lack) { throw Skipped{reason, lack}; }
void abandon() { throw Abandoned{}; }
void cannot_tell(const std::string& reason) { throw Undecided{reason}; }

void need_leave(bool given, std::string_view what, Lack lack) {
  if (!given) throw Skipped{"needs " + std::string(what), lack, true};
}

void need_sa_records() {
  need(is_live() || record().knows.sa_records,
       "a snapshot, as a scan has no SMs, port states, settings, routes, groups or partitions",
       Lack::sight);
}

bool has_key() {
  return is_live() ? sa().trusted() : record().recorded_by && record().recorded_by->trusted;
}

uint32_t sa_capabilities2() {
  if (is_live()) return sa().class_port_info()[ClassPortInfo::capability_mask2];
  return need(record().sa, "a snapshot, with the SA's capabilities", Lack::sight)->mask2;
}

void need_key() {
  if (is_live()) need(has_key(), "the SA key (--smkey-file)", Lack::key);
  need_sa_records();
  need(has_key(), "a snapshot made with the SA key", Lack::sight);
}

void need_capability(uint16_t capability, const std::string& name) {
  need(sa().class_port_info()[ClassPortInfo::capability_mask] & capability,
       "an SA that advertises " + name);
}

void need_capability2(uint32_t capability, const std::string& name) {
  need(sa_capabilities2() & capability, "an SA that advertises " + name);
}

void note(const Note& said) { current_case().notes.emplace(said.text, said); }

void note_unchecked(const std::string& what, const std::vector<std::string>& objects) {
  current_case().notes.erase(what);
  if (objects.empty()) return;
  current_case().notes.emplace(what,
                               not_checked(fmt::format("{}: {}", what, fmt::join(objects, ", "))));
}

void held() { ++current_case().expectations; }

void report(Finding finding) {
  ++current_case().expectations;
  current_case().findings.push_back(std::move(finding));
}

bool expect_status(const AnyReply& reply, Status expected) {
  if (reply.status == expected) {
    held();
    return true;
  }
  const Request& request = reply.request;
  const auto& identity = request.layout->identity;
  const bool names_object =
      std::ranges::any_of(identity, [&](const Field* field) { return request.names(*field); });
  report({.symptom = fmt::format("{} instead of {}", to_text(reply.status), to_text(expected)),
          .request = request,
          .object = names_object ? subject_of(*request.layout, request.payload, request.mask) : "",
          .expected = to_text(expected),
          .actual = to_text(reply.status),
          .rests_on = ports_by_gid_in(request)});
  return false;
}

void require_ok(const AnyReply& reply) {
  if (!reply.ok() && !expect_status(reply, Status::ok)) abandon();
}

bool expect_records(const AnyReply& reply, const Table& expected,
                    const std::vector<const Field*>& ignored) {
  if (!expect_status(reply, Status::ok)) return false;
  const size_t findings_before = current_case().findings.size();
  const Layout& layout = reply.table.layout();
  std::multimap<Bytes, ByteView> awaited;
  for (size_t index = 0; index < expected.size(); ++index)
    awaited.emplace(layout.identity_of(expected[index]), expected[index]);

  std::multimap<Bytes, ByteView> matched;
  std::vector<ByteView> extra;
  std::vector<ByteView> repeated;
  for (size_t index = 0; index < reply.table.size(); ++index) {
    const ByteView record = reply.table[index];
    const Bytes identity = layout.identity_of(record);
    const auto [first, last] = awaited.equal_range(identity);
    if (first == last) {
      (matched.contains(identity) ? repeated : extra).push_back(record);
      continue;
    }
    const auto twin = std::find_if(
        first, last, [&](const auto& entry) { return std::ranges::equal(entry.second, record); });
    const auto partner = twin == last ? first : twin;
    compare_fields(reply, record, partner->second, ignored);
    matched.insert(awaited.extract(partner));
  }
  std::vector<ByteView> missing;
  for (const auto& [identity, record] : awaited) missing.push_back(record);

  const std::string wanted = count_of(expected.size(), "record");
  const std::string came = count_of(reply.table.size(), "record");
  report_records(reply, reply.table.empty() ? "no records" : "records missing", missing,
                 wanted + ", this one among them", came + ", without it");
  report_records(reply, "extra records", extra, wanted, came + ", this one among them");
  report_records(reply, "record repeated", repeated, "this record once", came + ", this one again");
  return current_case().findings.size() == findings_before;
}

bool expect_no_records(const AnyReply& reply) {
  return expect_records(reply, Table(reply.table.layout()));
}

}  // namespace ibconform
