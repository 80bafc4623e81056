#include "tools/lab/faults/conditions.h"

#include "tools/lab/faults/catalogue.h"

namespace ibconform::faults {
namespace {

using std::chrono::milliseconds;

Effect lose(unsigned percent, Dice& dice) {
  return after([percent, &dice](Exchange& x) {
    if (is_response(x.reply->method()) && dice.roll(percent)) x.lost = true;
  });
}

Effect busy(unsigned percent, Dice& dice) {
  return before([percent, &dice](Exchange& x) {
    if (dice.roll(percent)) x.reply = x.asked.answer(Status::busy);
  });
}

Effect late(unsigned delay, Dice& /*dice*/) {
  return after([delay](Exchange& x) { x.delay += milliseconds(delay); });
}

Effect slow(unsigned time, Dice& /*dice*/) {
  using Clock = std::chrono::steady_clock;
  return after([time, free_at = Clock::time_point()](Exchange& x) mutable {
    if (!is_response(x.reply->method())) return;
    const Clock::time_point now = Clock::now();
    free_at = std::max(free_at, now) + milliseconds(time);
    x.delay += std::chrono::round<milliseconds>(free_at - now);
  });
}

Effect straggle(unsigned percent, Dice& dice) {
  return after([percent, &dice](Exchange& x) {
    if (dice.roll(percent)) x.delay += milliseconds(1500);
  });
}

Effect repeat(unsigned /*value*/, Dice& /*dice*/) {
  return after([](Exchange& x) { x.copies = 2; });
}

Effect silent(unsigned /*value*/, Dice& /*dice*/) {
  const Change lose_it = [](Exchange& x) { x.lost = true; };
  return {lose_it, lose_it};
}

Effect silent_after(unsigned count, Dice& /*dice*/) {
  return before([left = count](Exchange& x) mutable {
    if (left == 0) x.lost = true;
    if (left > 0) --left;
  });
}

bool is_open_to_the_untrusted(const Exchange& x) {
  const Message& asked = x.asked;
  if (asked.is(PathRecord::layout)) {
    return (asked.names(PathRecord::sgid) || asked.names(PathRecord::slid)) &&
           (asked.names(PathRecord::dgid) || asked.names(PathRecord::dlid));
  }
  if (asked.is(McMemberRecord::layout) && is_write(x)) {
    return !x.memory.is_proxy(x.requester, asked[McMemberRecord::port_gid]);
  }
  if (asked.is(McMemberRecord::layout) || asked.is(ServiceRecord::layout)) return !wants_table(x);
  return asked.is(ClassPortInfo::layout) || asked.is(InformInfo::layout);
}

bool exceeds_quota(const Exchange& x) {
  constexpr ptrdiff_t most_groups = 128, most_services = 32, most_subscriptions = 32;
  const auto is_theirs = [&x](const auto& held) { return held.second == x.requester; };
  if (x.asked.is(ServiceRecord::layout)) {
    return !x.memory.services.contains(ServiceRecord::layout.identity_of(x.asked.payload)) &&
           std::ranges::count_if(x.memory.services, is_theirs) >= most_services;
  }
  if (x.asked.is(InformInfo::layout)) {
    return x.asked[InformInfo::subscribe] != 0 &&
           std::ranges::count_if(x.memory.subscriptions, is_theirs) >= most_subscriptions;
  }
  if (!x.asked.is(McMemberRecord::layout)) return false;
  return std::ranges::count_if(x.memory.groups, [&x](const auto& group) {
           return group.first != x.asked[McMemberRecord::mgid] &&
                  group.second.members.contains(x.asked[McMemberRecord::port_gid].guid);
         }) >= most_groups;
}

Effect enhanced_trust(unsigned /*value*/, Dice& /*dice*/) {
  return before([](Exchange& x) {
    if (is_untrusted(x) && !is_open_to_the_untrusted(x)) {
      x.lost = true;
    } else if (is_set(x) && exceeds_quota(x)) {
      x.reply = x.asked.answer(Status::no_resources);
    }
  });
}

Effect rate_threshold(unsigned most, Dice& /*dice*/) {
  using Clock = std::chrono::steady_clock;
  return before([most, start = Clock::time_point(), count = 0U](Exchange& x) mutable {
    if (Clock::now() - start >= milliseconds(100)) {
      start = Clock::now();
      count = 0;
    }
    if (++count > most) x.lost = true;
  });
}

Effect max_rate(unsigned code, Dice& /*dice*/) {
  const Rate cap{static_cast<uint8_t>(code)};
  return in_each_record([cap](const Exchange& x, RecordBytes record) {
    const auto limit = [&](const auto& rate) {
      rate.write(record, std::min(rate.read(record), cap));
    };
    if (x.reply->is(PathRecord::layout)) limit(PathRecord::rate);
    if (x.reply->is(McMemberRecord::layout)) limit(McMemberRecord::rate);
  });
}

Effect rate_of_ends(unsigned /*value*/, Dice& /*dice*/) {
  return in_each_record([](const Exchange& x, RecordBytes path) {
    if (!x.reply->is(PathRecord::layout)) return;
    const Lid destination = PathRecord::dlid.read(path);
    if (destination >= first_multicast_lid) return;
    PathRecord::rate.write(path, std::min(x.memory.rate_of_port(PathRecord::slid.read(path)),
                                          x.memory.rate_of_port(destination)));
  });
}

Effect override_sl(unsigned sl, Dice& /*dice*/) {
  return before([sl](Exchange& x) {
    if (is_set(x) && x.asked.is(McMemberRecord::layout) &&
        x.memory.group(x.asked[McMemberRecord::mgid]) == nullptr) {
      x.request.set(McMemberRecord::sl, static_cast<uint8_t>(sl));
    }
  });
}

void echo_components(const Message& asked, RecordBytes path) {
  using Path = PathRecord;
  using Multi = MultiPathRecord;
  if (asked.is(Path::layout)) {
    if (asked.names(Path::service_id)) Path::service_id.write(path, asked[Path::service_id]);
    if (asked.names(Path::qos_class)) Path::qos_class.write(path, asked[Path::qos_class]);
    return;
  }
  if (asked.names(Multi::service_id_low)) {
    Path::service_id.write(
        path, uint64_t{asked[Multi::service_id_high]} << 56 | asked[Multi::service_id_low]);
  }
  if (asked.names(Multi::qos_class)) Path::qos_class.write(path, asked[Multi::qos_class]);
}

void name_own_address(const Memory& memory, RecordBytes info) {
  if (!memory.guids.contains(memory.sm_lid) || !memory.end_ports.contains(memory.sm_lid)) return;
  const uint64_t prefix = memory.end_ports.at(memory.sm_lid)[PortInfoRecord::gid_prefix];
  ClassPortInfo::redirect_gid.write(info, {prefix, memory.guids.at(memory.sm_lid)});
  ClassPortInfo::redirect_lid.write(info, memory.sm_lid);
  ClassPortInfo::redirect_pkey.write(info, PKey{partition_of(default_pkey)});
}

void show_sm_key(Exchange& x) {
  constexpr uint64_t key = 0x0102'0304'0506'0708;
  for (const RecordBytes sm : x.reply->records()) SmInfoRecord::sm_key.write(sm, key);
  if (x.request.names(SmInfoRecord::sm_key) && x.request[SmInfoRecord::sm_key] != key) {
    x.reply->remove_if([](RecordBytes /*sm*/) { return true; });
  }
}

Effect fills_in(unsigned /*value*/, Dice& /*dice*/) {
  return after([](Exchange& x) {
    if (x.reply->is(SmInfoRecord::layout) && x.asked.trusted()) return show_sm_key(x);
    for (const RecordBytes record : x.reply->records()) {
      if (x.reply->is(PathRecord::layout)) echo_components(x.asked, record);
      if (x.reply->is(ClassPortInfo::layout)) name_own_address(x.memory, record);
    }
  });
}

Effect advertise_xdr(unsigned /*value*/, Dice& /*dice*/) {
  return in_each_record([](const Exchange& x, RecordBytes info) {
    if (!x.reply->is(ClassPortInfo::layout)) return;
    const auto& mask = ClassPortInfo::capability_mask2;
    mask.write(info, mask.read(info) | sa_capability2::ndr | sa_capability2::extended_speeds2 |
                         sa_capability2::xdr);
  });
}

Effect no_reports(unsigned /*value*/, Dice& /*dice*/) {
  return after([](Exchange& x) { x.lost |= x.reply->method() == Method::report; });
}

Effect limit_hops_of_aliases(unsigned hops, Dice& /*dice*/) {
  return in_each_record([hops](const Exchange& x, RecordBytes path) {
    using Path = PathRecord;
    if (!x.reply->is(Path::layout) && !x.reply->is(MultiPathRecord::layout)) return;
    const auto is_alias = [&x](Lid lid, Gid gid) {
      const auto own = x.memory.guids.find(lid);
      return own != x.memory.guids.end() && own->second != gid.guid;
    };
    if (is_alias(Path::slid.read(path), Path::sgid.read(path)) ||
        is_alias(Path::dlid.read(path), Path::dgid.read(path)))
      Path::hop_limit.write(path, static_cast<uint8_t>(hops));
  });
}

// The lab itself does it, as it is no matter of the SA's answers.
Effect left_to_the_lab(unsigned /*value*/, Dice& /*dice*/) { return {}; }

using Records = VirtualShape::Records;

template <VirtualShape shape>
Effect vports(unsigned lid, Dice& /*dice*/) {
  return virtual_ports(static_cast<Lid>(lid), shape);
}

Effect sometimes(unsigned percent, Dice& dice) {
  dice.mutant_percent = percent;
  return {};
}

Effect seed(unsigned value, Dice& dice) {
  dice.generator.seed(value);
  return {};
}

}  // namespace

const std::vector<Condition>& conditions() {
  static const std::vector<Condition> all = {
      {"lose", "PERCENT", 0, 100, "This share of answers is lost, after the SA has acted", lose},
      {"busy", "PERCENT", 0, 100, "This share of requests is answered BUSY, and not acted on",
       busy},
      {"late", "MS", 0, 600'000, "Every answer and Report is this late", late},
      {"slow", "MS", 0, 600'000, "The SA needs this long for each request, one at a time", slow},
      {"straggle", "PERCENT", 0, 100, "This share of answers and Reports is 1.5 s late", straggle},
      {"repeat", "", 0, 0, "Every answer and Report is sent twice", repeat},
      {"silent", "", 0, 0, "The SA hears nothing and sends nothing", silent},
      {"silent-after", "COUNT", 0, 1'000'000'000, "The SA hears this many requests, and no more",
       silent_after},
      {"enhanced-trust", "", 0, 0,
       "Most untrusted requests are dropped; a port may hold 128 groups, 32 services and 32 "
       "subscriptions",
       enhanced_trust},
      {"rate-threshold", "COUNT", 1, 1'000'000, "Requests past this many in 100 ms are dropped",
       rate_threshold},
      {"max-rate", "CODE", 2, 25, "No path or group shows a rate above the one with this code",
       max_rate},
      {"rate-of-ends", "", 0, 0, "A path has the rate of its slower end, even if that runs at XDR",
       rate_of_ends},
      {"override-sl", "SL", 0, 15, "New groups get this SL, whichever was asked for", override_sl},
      {"fills-in", "", 0, 0,
       "Fields that OpenSM leaves zero have values: a path's ServiceID and QoSClass, the SM_Key, "
       "and the SA's own address for redirection",
       fills_in},
      {"nvidia-sm", "", 0, 0, "The SA advertises NDR and XDR, as only NVIDIA's does",
       advertise_xdr},
      {"no-reports", "", 0, 0, "No Report is sent, as under NVIDIA's `reports 0`", no_reports},
      {"alias-hop-limit", "HOPS", 1, 255, "Paths to and from alias GUIDs have this hop limit",
       limit_hops_of_aliases},
      {std::string(master_priority_fault), "PRIORITY", 1, 15,
       "After each lab-control action on the SMs, the master has at least this priority, as "
       "under NVIDIA's master_sm_priority",
       left_to_the_lab},
      {"vports", "LID", 1, 0xbfff,
       "The adapter at this LID has two virtual ports, one with its LID and one with another; "
       "paths, routes, members and services show them",
       vports<VirtualShape{}>},
      {"vports-listed", "LID", 1, 0xbfff,
       "Like vports, with node and port records for the one that has its own LID",
       vports<VirtualShape{.records = Records::with_own_lid}>},
      {"vports-all-listed", "LID", 1, 0xbfff,
       "Like vports, with records for both that repeat the adapter's node GUID, and no hop limit",
       vports<VirtualShape{.records = Records::all, .own_node_guid = false, .hop_limit = 0}>},
      {"vports-no-hop-limit", "LID", 1, 0xbfff, "Like vports, and their paths have no hop limit",
       vports<VirtualShape{.hop_limit = 0}>},
      {"vports-quiet", "LID", 1, 0xbfff, "Like vports, but no table of paths holds them unasked",
       vports<VirtualShape{.in_path_tables = false}>},
      {"sometimes", "PERCENT", 0, 100, "The faults beside this touch only this share of exchanges",
       sometimes},
      {"seed", "NUMBER", 0, 0xffff'ffff, "Seeds the choice of shares (default 1)", seed},
  };
  return all;
}

}  // namespace ibconform::faults
