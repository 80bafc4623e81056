#include "suites/configuration/differences.h"

#include "harness/base/text.h"
#include "harness/configuration/vendor_options.h"
#include "harness/inventory/hosts.h"
#include "harness/runner/note.h"
#include "suites/support/recorded.h"

namespace ibconform {
namespace {

constexpr size_t most_differences = 50;
constexpr size_t most_ports_named = 2000;

bool rests_on_a_default(const Difference& difference) {
  return !difference.option.empty() && !is_stated(difference.option);
}

bool is_beyond_upstream(const WiredPort& port, const Difference& difference) {
  const bool between_switches = port.on_switch() && port.peer && port.peer->on_switch();
  return is_site() && !difference.option.empty() &&
         is_up_to_vendor(given(), difference.option, between_switches) &&
         per_run().get([] { return is_for_vendors_sm(given()); });
}

bool is_failure(const Difference& difference) {
  return !difference.advisory && !rests_on_a_default(difference);
}

std::string file_behind(const Difference& difference) {
  const SiteFiles& site = *given().site;
  const bool is_of_partitions = difference.option.empty() && site.partitions;
  return printable(is_of_partitions ? site.partitions->path : site.options_path);
}

std::string authority_for(const Difference& difference) {
  if (rests_on_a_default(difference)) return "the default of " + difference.option;
  return (difference.option.empty() ? "" : difference.option + " in ") + file_behind(difference);
}

std::string remedy_of_site(const Difference& difference) {
  const std::string file = file_behind(difference);
  const std::string& option = difference.option;
  if (rests_on_a_default(difference)) {
    return fmt::format(
        "{} does not set `{}`, so upstream OpenSM's default was expected. The SM may have another "
        "default, or the value of an earlier file or of its command line. If the fabric is right, "
        "add that option to opensm.conf.",
        file, option);
  }
  const bool restarts = difference.needs_restart || is_read_only_at_start(option);
  std::string remedy = fmt::format(
      "If the fabric is right, correct {0}. Otherwise see with `ibconform rehearse` what {0} would "
      "change, copy {1} to every SM's host, and {2}.",
      file, option == "qos_policy_file" ? "it and its QoS policy" : "it",
      restarts ? "restart the SMs, as a running one does not take this change in"
               : "send the master a SIGHUP");
  if (option == "max_op_vls") remedy += " A link goes down and up as its lanes change.";
  if (option.empty() && has_partitions() && !given_partitions().overrun_lines().empty()) {
    remedy += fmt::format(
        " OpenSM reads past the end of line {}, and may drop the whole file for that: put `NONE` "
        "before its semicolon, on a line of its own.",
        *given_partitions().overrun_lines().begin());
  }
  return remedy;
}

// "12 hosts: gpu[01-12], and 3 other ports"
std::string ports_in_words(const std::vector<const WiredPort*>& ports) {
  if (!is_site()) return count_of(ports.size(), "port");
  const HostIndex& index = per_tables().get([] { return HostIndex(record(), node_names()); });
  std::set<const RecordedHost*> hosts;
  size_t others = 0;
  for (const WiredPort* port : ports) {
    const RecordedHost* host = index.with_guid(port->guid());
    if (host) hosts.insert(host);
    others += host ? 0 : 1;
  }
  if (hosts.empty()) return count_of(others, "port");
  return describe_hosts({hosts.begin(), hosts.end()}) +
         (others == 0 ? "" : ", and " + count_of(others, "other port"));
}

}  // namespace

Difference difference_of(const Field& field, ByteView wanted, ByteView found, Difference how) {
  how.symptom = fmt::format("{} is {}", field.name, field.zero_in(found) ? "zero" : "wrong");
  how.expected = fmt::format("{} {}", field.name, field.text_in(wanted));
  how.actual = fmt::format("{} {}", field.name, field.text_in(found));
  return how;
}

Subject partition_label(uint16_t number) {
  Subject label = Subject::partition(PKey{number});
  if (!has_partitions()) return label;
  const auto& partitions = given_partitions().partitions();
  const auto found = partitions.find(number);
  if (found == partitions.end() || found->second.name.empty()) return label;
  return label + fmt::format(" ({})", printable(found->second.name));
}

void report_difference(const Difference& difference, Finding finding) {
  finding.symptom = difference.symptom;
  finding.expected = difference.expected;
  finding.actual = difference.actual;
  finding.advisory = !is_failure(difference);
  if (difference.circumstance) finding.circumstances = {*difference.circumstance};
  if (is_site()) {
    finding.expected += ", by " + authority_for(difference);
    finding.remedy = difference.remedy.empty() ? remedy_of_site(difference) : difference.remedy;
  }
  report(std::move(finding));
}

void note_some_unchecked(const std::string& what, std::vector<std::string> objects) {
  constexpr size_t most = 8;
  if (const size_t count = objects.size(); count > most) {
    objects.resize(most);
    objects.push_back(fmt::format("and {} more", count - most));
  }
  note_unchecked(what, objects);
}

void Differences::add(const WiredPort& port, Difference difference) {
  compared_ = true;
  if (is_beyond_upstream(port, difference)) {
    unjudged_.insert(difference.option);
    return;
  }
  std::vector<const WiredPort*>& ports = ports_[std::move(difference)];
  if (ports.empty() || ports.back() != &port) ports.push_back(&port);
}

void Differences::expect_field(const WiredPort& port, const Field& field, uint64_t wanted,
                               Difference how) {
  if (!port.knows(field)) return;
  compared_ = true;
  PortInfoRecord like;
  write_bits(like.bytes, field.offset, field.width, wanted);
  if (field.equal_in(port.info.bytes, like.bytes)) return;
  add(port, difference_of(field, like.bytes, port.info.bytes, std::move(how)));
}

bool Differences::any_failure() const {
  return std::ranges::any_of(ports_, [](const auto& each) { return is_failure(each.first); });
}

void Differences::report(std::string_view what) const {
  if (!compared_) skip(fmt::format("needs {}", what), is_site() ? Lack::sight : Lack::subject);
  held();
  for (const std::string& option : unjudged_) {
    note(
        not_checked(option + ", for which NVIDIA's SM has defaults, values or options of its own"));
  }
  size_t count = 0;
  for (const auto& [difference, ports] : ports_) {
    if (is_failure(difference) && ++count > most_differences) continue;
    Finding finding{.request = Programmed::now().source(), .object = part_};
    finding.object += ports.size() == 1 ? label_of(*ports[0]) : ports_in_words(ports);
    if (difference.partition) finding.object += ", in " + partition_label(*difference.partition);
    for (size_t at = 0; ports.size() > 1 && at < std::min(ports.size(), most_ports_named); ++at) {
      finding.affected.push_back(label_of(*ports[at]));
    }
    report_difference(difference, std::move(finding));
  }
  if (count <= most_differences) return;
  note(limit_note(fmt::format("Only {} of {} differences from the SM's files are listed.",
                              most_differences, count)));
}

}  // namespace ibconform
