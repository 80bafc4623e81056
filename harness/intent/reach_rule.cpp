// [[reach]]: the ports start with the keys that they hold, and each hurdle takes some away. The
// first after which a port is cut off is the cause.
#include <fmt/format.h>

#include <utility>

#include "harness/base/text.h"
#include "harness/intent/grants.h"
#include "harness/intent/hurdles.h"
#include "harness/intent/joining.h"
#include "harness/intent/judge.h"

namespace ibconform::intent {
namespace {

using Ports = std::vector<HostPort>;
using Losses = std::map<uint16_t, Ports>;  // By the partition whose key they cannot use.

// Takes out the devices that are for another job on every host, such as an adapter for storage.
// A port has no job of its own if it is only in the default partition and in those that its host's
// working rails are in too: it is a rail that was left out.
Ports set_aside_devices(Party& party, const Party& other) {
  using Device = std::pair<std::string_view, uint8_t>;
  const auto device_of = [](const Talker& at) {
    return Device(at.adapter->device, at.port->number);
  };
  std::set<Device> in_use;
  std::set<std::pair<const RecordedHost*, uint16_t>> of_the_rails;
  for (const Talker& port : party.ports) {
    const auto is_heard = [&](PKey key) {
      return other.audience.hears(key, other.place_of(port.host));
    };
    if (std::ranges::none_of(port.keys, is_heard)) continue;
    for (const PKey key : port.keys) of_the_rails.emplace(port.host, partition_of(key));
  }
  for (const Talker& port : party.ports) {
    const auto is_a_rails = [&](PKey key) {
      return as_full_member(key) == default_pkey ||
             of_the_rails.contains({port.host, partition_of(key)});
    };
    if (std::ranges::all_of(port.keys, is_a_rails)) in_use.insert(device_of(port));
  }
  std::set<const RecordedHost*> served;
  for (const Talker& port : party.ports) {
    if (in_use.contains(device_of(port))) served.insert(port.host);
  }
  Ports aside;
  std::erase_if(party.ports, [&](const Talker& port) {
    const bool is_aside = served.contains(port.host) && !in_use.contains(device_of(port));
    if (is_aside) aside.push_back(port);
    return is_aside;
  });
  return aside;
}

// With `doubted`, a key of which the record cannot tell is lost too. `doubt` is given the reason.
Losses take_keys(Parties& parties, const Hurdle& hurdle, bool doubted, std::string& doubt) {
  Losses losses;
  bool is_told = false;
  for (Party& party : parties) {
    for (Talker& port : party.ports) {
      std::erase_if(port.keys, [&](PKey key) {
        const std::optional<bool> clears = hurdle.clears(port, key);
        if (!clears.has_value() && !std::exchange(is_told, true))
          doubt = hurdle.why_unknown(partition_of(key));
        if (clears.value_or(!doubted)) return false;
        losses[partition_of(key)].push_back(port);
        return true;
      });
    }
  }
  return losses;
}

// Of those that were lost, the partition that served most of the ports that are now cut off.
uint16_t partition_to_blame(Parties& before, const Parties& after, const Losses& losses) {
  std::map<uint16_t, size_t> uses;
  for (size_t side = 0; side < before.size(); ++side) {
    const Party& other = before.opposite(before[side]);
    for (size_t at = 0; at < before[side].ports.size(); ++at) {
      const Talker& port = before[side].ports[at];
      for (const PKey key : after[side].ports[at].is_cut_off ? port.keys : std::vector<PKey>()) {
        uses[partition_of(key)] += other.audience.hears(key, other.place_of(port.host)) ? 1 : 0;
      }
    }
  }
  const auto uses_of = [&](const Losses::value_type& loss) { return uses[loss.first]; };
  return std::ranges::max_element(losses, {}, uses_of)->first;
}

class Reaching {
 public:
  Reaching(Inquiry& inquiry, const ReachRule& rule, Outcome& outcome)
      : inquiry_(inquiry), rule_(rule), outcome_(outcome) {}

  void judge() && {
    std::vector<HostSet> sides{inquiry_.select(rule_.from, Absence::breach, outcome_)};
    if (!rule_.to.empty()) sides.push_back(inquiry_.select(rule_.to, Absence::breach, outcome_));
    if (sides.front().empty() || sides.back().empty()) return;
    if (!inquiry_.blind.keys.empty()) return doubt(inquiry_.blind.keys);
    // A hidden adapter may be the one that is cut off, or the one that is reached.
    if (!inquiry_.blind.hosts.empty()) return doubt(inquiry_.blind.hosts);
    if (sides.front().size() == 1 && sides.front() == sides.back()) return report_lone(sides[0]);
    if (!gather(sides)) return;
    if (parties_.find_cut_off() && is_cut_off_without_other_jobs()) return report_keys();
    const std::vector<Hurdle> hurdles = hurdles_of(inquiry_, rule_, ports_);
    if (!run_over(hurdles, false) && !doubt_.empty()) run_over(hurdles, true);
  }

 private:
  void doubt(const std::string& reason) { outcome_.doubts[reason].insert(rule_.line); }
  void report(Finding finding) {
    finding.request = inquiry_.intent.place(rule_.line);
    outcome_.findings.push_back(std::move(finding));
  }

  void report_lone(const HostSet& host) {
    report({.symptom = "only one host",
            .object = inquiry_.brief(host) + " has no other host to reach",
            .expected = "two hosts or more",
            .actual = "the rule names only this one"});
  }

  // Returns whether there is anything to judge.
  bool gather(const std::vector<HostSet>& sides) {
    for (const HostSet& hosts : sides)
      std::ranges::copy(ports_of(hosts), std::back_inserter(ports_));
    Ports inactive;
    for (const HostPort& each : ports_) {
      if (!each.is_active()) {
        inactive.push_back(each);
      } else if (!each.port->pkeys) {
        doubt(printable(inquiry_.fabric.origin) + " lacks the P_Key tables of some ports");
        return false;
      } else if (!each.port->peer) {
        doubt("the cables of some ports are not in view, and so neither are their routes");
      }
    }
    if (!inactive.empty()) {
      report({.symptom = "port not active",
              .object = inquiry_.brief(inactive) + " can reach no host",
              .expected = "Active",
              .actual = "the port is in state " + to_text(inactive.front().port->state),
              .affected = labels_of(inactive)});
    }
    for (const HostSet& hosts : sides) {
      parties_.push_back(party_of(hosts));
      if (parties_.back().hosts.size() < hosts.size() && inactive.empty())
        doubt(printable(inquiry_.fabric.origin) + " shows no port of some hosts");
    }
    return !parties_.front().hosts.empty() && !parties_.back().hosts.empty();
  }

  bool is_cut_off_without_other_jobs() {
    for (Party& party : parties_) {
      const Ports aside = set_aside_devices(party, parties_.opposite(party));
      if (aside.empty()) continue;
      outcome_.notes.push_back(
          fmt::format("{} leaves out the adapters that are only in other partitions: {}.",
                      inquiry_.intent.place(rule_.line), inquiry_.brief(aside)));
    }
    return parties_.find_cut_off();
  }

  // Returns whether a hurdle has cut a port off.
  bool run_over(const std::vector<Hurdle>& hurdles, bool doubted) {
    Parties now = parties_;
    for (const Hurdle& hurdle : hurdles) {
      const Losses losses = take_keys(now, hurdle, doubted, doubt_);
      if (losses.empty() || !now.find_cut_off()) continue;
      if (doubted) {
        doubt(doubt_);
        return true;
      }
      const uint16_t partition = partition_to_blame(parties_, now, losses);
      const Ports& culprits = losses.at(partition);
      report({.symptom = hurdle.symptom,
              .object = describe(now, culprits).sentence,
              .expected = hurdle.expected,
              .actual = hurdle.why(culprits, partition),
              .affected = labels_of(culprits),
              .remedy = hurdle.remedy ? hurdle.remedy(culprits, partition) : ""});
      return true;
    }
    return false;
  }

  struct Gap {
    std::string sentence;
    const Talker* example;
    const RecordedHost* missed;
  };

  // From the side of the culprits, if any of them is cut off.
  Gap describe(Parties& parties, const Ports& culprits) const {
    std::set<const RecordedPort*> blamed;
    for (const HostPort& each : culprits) blamed.insert(each.port);
    for (const bool only_culprits : {true, false}) {
      for (const Party& party : parties) {
        std::vector<const Talker*> cut_off;
        for (const Talker& port : party.ports) {
          if (port.is_cut_off && (!only_culprits || blamed.contains(port.port)))
            cut_off.push_back(&port);
        }
        if (!cut_off.empty()) return describe(parties, party, cut_off);
      }
    }
    throw std::logic_error("no port is cut off");
  }

  Gap describe(Parties& parties, const Party& party,
               const std::vector<const Talker*>& cut_off) const {
    const Talker& first = *cut_off.front();
    Ports ports;
    bool are_alike = true;
    for (const Talker* port : cut_off) {
      ports.push_back(*port);
      are_alike &= port->keys == first.keys;
    }
    const HostSet hosts = hosts_with(ports);
    const HostSet& others = parties.opposite(party).hosts;
    const HostSet missed = parties.missed_by(first, party);
    HostSet strangers;
    std::ranges::set_difference(missed, hosts, std::back_inserter(strangers));
    std::string whom = inquiry_.brief(strangers);
    if (strangers.size() < missed.size())
      whom = strangers.empty() ? "each other" : whom + ", or each other";
    if (!are_alike && strangers.size() < others.size()) whom = "all of " + inquiry_.brief(others);
    return {inquiry_.brief(ports) + " cannot reach " + whom, &first,
            strangers.empty() ? missed.front() : strangers.front()};
  }

  void report_keys() {
    const Joining joining = least_joining(parties_);
    Ports culprits = joining.as_limited;
    culprits.insert(culprits.end(), joining.as_full.begin(), joining.as_full.end());
    const Gap gap = describe(parties_, culprits);
    std::vector<PKey> theirs;
    for (const HostPort& each : ports_of({gap.missed})) {
      if (each.port->pkeys) std::ranges::copy(*each.port->pkeys, std::back_inserter(theirs));
    }
    report({.symptom = "no partition in common",
            .object = gap.sentence,
            .expected = "a partition that both are in, and one as a full member",
            .actual = fmt::format(
                "{} holds {}, and {} holds {}", inquiry_.brief(Ports{*gap.example}),
                memberships_text(memberships_in(gap.example->keys), inquiry_.names),
                gap.missed->label(), memberships_text(memberships_in(theirs), inquiry_.names)),
            .affected = labels_of(culprits.empty() ? ports_ : culprits),
            .remedy = remedy_for(joining)});
  }

  std::string remedy_for(const Joining& joining) const {
    if (joining.partition == 0) return "";
    const PKey limited{joining.partition};
    std::vector<std::string> steps;
    if (!joining.as_full.empty())
      steps.push_back(how_to_grant(inquiry_, joining.as_full, as_full_member(limited)));
    if (!joining.as_limited.empty())
      steps.push_back(how_to_grant(inquiry_, joining.as_limited, limited));
    return fmt::format("{}{}", fmt::join(steps, " "), then_reload);
  }

  Inquiry& inquiry_;
  const ReachRule& rule_;
  Outcome& outcome_;
  Ports ports_;  // Of both sides.
  Parties parties_;
  std::string doubt_;  // The latest that a hurdle has had.
};

}  // namespace

void judge(Inquiry& inquiry, const ReachRule& rule, Outcome& outcome) {
  Reaching(inquiry, rule, outcome).judge();
}

}  // namespace ibconform::intent
