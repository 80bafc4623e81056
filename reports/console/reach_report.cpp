#include "reports/console/reach_report.h"

#include <fmt/format.h>

#include "harness/base/hostlist.h"
#include "harness/base/screen.h"
#include "harness/base/text.h"

namespace ibconform {
namespace {

constexpr size_t most_reach_entries = 12;

class ReachConsole {
 public:
  ReachConsole(const HostIndex& index, const Reach& reach, const PartitionNames& names,
               ConsoleStyle style)
      : index_(index), reach_(reach), names_(names), style_(style) {}

  std::string write(const Inventory& fabric) && {
    text_ = fmt::format("{}: {} in {}, and {}\n", printable(fabric.origin),
                        count_of(index_.all().size(), "host"),
                        count_of(reach_.classes.size(), "class", "classes"),
                        count_of(reach_.partitions.size(), "partition"));
    std::vector<const HostClass*> classes;
    for (const HostClass& each : reach_.classes) classes.push_back(&each);
    std::ranges::stable_sort(classes, std::greater(),
                             [](const HostClass* each) { return each->hosts.size(); });
    const size_t shown =
        style_.verbose ? classes.size() : std::min(classes.size(), most_reach_entries);
    for (const HostClass* each : std::span(classes).first(shown)) write_class(*each);
    if (shown < classes.size())
      text_ += fmt::format("\n... and {} (-v)\n",
                           count_of(classes.size() - shown, "smaller class", "smaller classes"));
    return std::move(text_);
  }

 private:
  void line(const std::string& label, const std::string& text) {
    text_ += style_.verbose ? label + text + '\n' : wrapped(label, text, 4);
  }

  std::string hosts_text(const HostSet& hosts) const {
    if (!style_.verbose || hosts.size() == 1) return hosts_in_brief(index_, hosts);
    std::vector<std::string> labels;
    for (const RecordedHost* host : hosts) labels.push_back(host->label());
    return fmt::format("{} hosts {}", hosts.size(), fold_hostlist(labels));
  }

  // All members if the key is a full one, and otherwise the full ones. It is the same for every
  // class with that key, and so includes the class itself.
  const std::string& whom(PKey key) {
    const auto [known, is_new] = whom_.try_emplace(key);
    if (!is_new) return known->second;
    const PartitionClasses& members = reach_.partitions.at(partition_of(key));
    std::vector<std::string> parts;
    const auto add = [&](const std::vector<size_t>& classes, std::string_view word) {
      if (!classes.empty())
        parts.push_back(
            fmt::format("{} ({})", hosts_in_brief(index_, reach_.hosts_of(classes)), word));
    };
    if (members.full.size() > 1 || !is_full_member(key)) add(members.full, "full");
    if (is_full_member(key)) add(members.limited, "limited");
    return known->second = fmt::to_string(fmt::join(parts, " and "));
  }

  void write_key(const HostClass& hosts, PKey key) {
    const uint16_t partition = partition_of(key);
    std::string reached = whom(key);
    if (is_full_member(key) && hosts.hosts.size() > 1 &&
        reach_.partitions.at(partition).full.size() == 1)
      reached = reached.empty() ? "each other" : "each other and " + reached;
    const bool is_uneven = std::ranges::count(hosts.uneven, partition) > 0;
    line("  ",
         fmt::format("{} in {}{}: {} {}", membership_word(key), partition_label(partition, names_),
                     is_uneven ? ", at only some ports" : "",
                     hosts.hosts.size() == 1 ? "reaches" : "reach",
                     reached.empty() ? "no host" : reached));
  }

  void write_class(const HostClass& hosts) {
    text_ += '\n';
    line("", hosts_text(hosts.hosts));
    const size_t shown =
        style_.verbose ? hosts.keys.size() : std::min(hosts.keys.size(), most_reach_entries);
    for (const PKey key : std::span(hosts.keys).first(shown)) write_key(hosts, key);
    if (shown < hosts.keys.size())
      line("  ",
           fmt::format("... and {} (-v)", count_of(hosts.keys.size() - shown, "more partition")));
    if (hosts.keys.empty()) line("  ", "in no partition");
  }

  const HostIndex& index_;
  const Reach& reach_;
  const PartitionNames& names_;
  ConsoleStyle style_;
  std::map<PKey, std::string> whom_;
  std::string text_;
};

}  // namespace

std::string reach_text(const Inventory& fabric, const HostIndex& index, const Reach& reach,
                       const PartitionNames& names, ConsoleStyle style) {
  return ReachConsole(index, reach, names, style).write(fabric);
}

// Neither the gains nor the losses crowd the others out.
std::string reach_changes_text(std::span<const ReachChange> changes, ConsoleStyle style) {
  constexpr size_t most_of_a_kind = 4;
  std::string text;
  for (const bool gains : {true, false}) {
    size_t count = 0;
    for (const ReachChange& change : changes) {
      if (change.is_gain != gains || (++count > most_of_a_kind && !style.verbose)) continue;
      const std::string label = style.paint("Reach:", Colour::bold) + ' ';
      text += style.verbose ? label + change.sentence + '\n' : wrapped(label, change.sentence, 7);
    }
    if (count > most_of_a_kind && !style.verbose) {
      text += fmt::format("       ... and {} (-v)\n",
                          gains ? count_of(count - most_of_a_kind, "more gain")
                                : count_of(count - most_of_a_kind, "more loss", "more losses"));
    }
  }
  return text;
}

}  // namespace ibconform
