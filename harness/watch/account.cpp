#include <fmt/format.h>

#include <algorithm>

#include "harness/base/hostlist.h"
#include "harness/base/text.h"
#include "harness/inventory/hosts.h"
#include "harness/watch/judgement.h"

namespace ibconform::watching {
namespace {

std::string account_of_outages(const std::vector<Outage>& outages) {
  if (outages.empty()) return "no outage was seen";
  double seconds = 0;
  double unheard = 0;
  for (const Outage& outage : outages) {
    seconds += outage.seconds;
    unheard += outage.own_port_down;
  }
  std::string text = fmt::format("an outage of {:.1f} s", seconds);
  if (outages.size() > 1) {
    text = fmt::format("{} outages of {:.1f} s in all and {:.1f} s at most", outages.size(),
                       seconds, std::ranges::max(outages, {}, &Outage::seconds).seconds);
  }
  if (unheard > 0) text += fmt::format(", with this host's port down for {:.1f} s", unheard);
  return "the SA had " + text + (outages.back().ended ? "" : ", and is still silent");
}

std::string account_of_masters(const Timeline& timeline) {
  const std::vector<Reign>& reigns = timeline.reigns;
  const std::string& last = reigns.back().master;
  if (!timeline.sa_answers) return "the last master was " + last;
  if (reigns.size() == 1) return "the master is still " + last;
  if (reigns.size() == 2) return "the new master is " + last;
  return fmt::format("after {} changes, the master is {}", reigns.size() - 1, last);
}

// The name of its host or switch, or else its GUID.
std::string owner_named_by(const Subject& subject) {
  const auto* port = std::get_if<NamedPort>(&subject.parts().front());
  if (port == nullptr) return subject.text();
  const std::string name = short_name_in(port->name);
  return name.empty() ? to_text(port->guid) : name;
}

// "2 hosts did not join again: node[01-02]", or nothing.
std::string account_of_losses(const Timeline& timeline, Watched kind, const char* noun,
                              const char* verb) {
  std::set<std::string> names;
  for (const Absence& absence : timeline.absences) {
    if (absence.kind == kind && absence.fate == Absence::Fate::lost)
      names.insert(owner_named_by(absence.member.empty() ? absence.what : absence.member));
  }
  if (names.empty()) return {};
  return fmt::format("{} did not {}: {}", count_of(names.size(), noun), verb,
                     short_hostlist({names.begin(), names.end()}));
}

}  // namespace

std::string account_of(const Timeline& timeline) {
  if (timeline.reigns.empty()) return {};
  std::vector<std::string> parts{
      account_of_outages(timeline.outages), account_of_masters(timeline),
      account_of_losses(timeline, Watched::nodes, "node", "come back"),
      account_of_losses(timeline, Watched::memberships, "host", "join again")};
  const bool was_disturbed = !timeline.outages.empty() || timeline.reigns.size() > 1;
  if (was_disturbed && timeline.headcounts.at(raw(Watched::memberships)).empty())
    parts.emplace_back("whether hosts joined again was not seen");
  std::erase(parts, "");
  return fmt::to_string(fmt::join(parts, "; "));
}

}  // namespace ibconform::watching
