#include "harness/watch/watch.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "harness/base/interrupt.h"
#include "harness/base/text.h"
#include "harness/sa/lookout.h"
#include "harness/watch/hidden_groups.h"
#include "harness/watch/judgement.h"
#include "harness/watch/key_guard.h"
#include "harness/watch/pkey_roll.h"
#include "harness/watch/pulse.h"

namespace ibconform {
namespace watching {
namespace {

// Every other one is a probe. That leaves room below the promised 10 for requests that bunch up.
constexpr double requests_a_second = 8;
constexpr unsigned most_misses = 3;
constexpr size_t most_events = 20'000;
constexpr size_t most_headcounts = 5'000;
// A new master has every host to serve, so a large table waits: a second for so many bytes.
constexpr double respite_bytes = 500'000;
// In seconds. A shorter pause is what a busy host does to any program.
constexpr double shortest_blind_spell = 1;
// An SA that falls silent just as the watch ends gets this long to come back.
constexpr double last_grace = 3;
constexpr double longest_last_reading = 120;
constexpr Lookout::Ticket hurried_requests = 8;
constexpr double seconds_between_hidden_readings = 30;
// Nothing can be judged without a first reading, so the other tables wait this much longer for it.
constexpr double precedence = 5;

// No SA needs the key for these, and neither leaves a line in OpenSM's log. The first asks for a
// service that is not there, which takes the SM's lock and next to no work.
Request request_for(Probe probe) {
  constexpr uint64_t no_service = 0x6962'636f'6e66'6f72;
  if (probe == Probe::life) return Query<ClassPortInfo>().untrusted().request(Method::get);
  return Query<ServiceRecord>()
      .where(ServiceRecord::service_id, no_service)
      .untrusted()
      .request(Method::get);
}

class Watcher {
 public:
  Watcher(std::unique_ptr<MadPort> port, const ClientOptions& options, const WatchPlan& plan)
      : plan_(plan),
        world_(*options.world),
        timeout_(options.timeout),
        first_gap_(1 / options.request_rate),
        gap_(std::max(first_gap_, 1 / requests_a_second)),
        lookout_(std::move(port), options),
        key_(options.key.value_or(0) != 0),
        roster_(plan.names),
        local_(lookout_.port().local()) {
    timeline_.started = std::chrono::system_clock::now();
    timeline_.max_outage = plan.max_outage;
    for (Feed& feed : feeds_) {
      if (feed.needs_key && !key_.given()) feed.lack = "the SA key (--smkey-file)";
    }
    hidden_feed().problem = "the P_Keys could not be read first";
    if (!options.read_routes) hidden_feed().lack = RoutesNotRead().what();
    look_at_own_port();
  }

  Report run() {
    while (!interrupted() && !(plan_.seconds && now() >= *plan_.seconds)) step();
    end_ = now();
    for (Feed& feed : feeds_) {
      feed.due = 0;
      if (feed.first_read) feed.misses = 0;
    }
    while (has_more_to_learn()) step();
    look_at_own_port();
    return report();
  }

 private:
  struct Asked {
    Lookout::Ticket ticket;
    double at;
    Feed* feed;  // Null for the proof of the key.
    bool sa_faltered = false;
  };

  double now() const { return world_.seconds_since(start_); }
  Feed& feed_of(Watched kind) { return *std::ranges::find(feeds_, kind, &Feed::kind); }
  Feed& hidden_feed() { return *std::ranges::find(feeds_, true, &Feed::of_hidden_groups); }

  bool has_more_to_learn() const {
    if (pulse_.in_outage()) return pulse_.outages(now()).back().seconds < last_grace;
    const auto requests = static_cast<double>(feeds_.size() + hidden_.partitions_asked_about());
    return now() < *end_ + longest_last_reading + 3 * gap_ * requests &&
           std::ranges::any_of(feeds_, [&](const Feed& feed) { return is_wanted(feed); });
  }

  void step() {
    const double wait = std::clamp(next_slot_ - now(), 0.005, 0.1);
    // All that has come is taken first, so that a pause of this program is no silence of the SA.
    auto outcome = lookout_.receive(Milliseconds(std::lround(std::ceil(wait * 1000))));
    for (; outcome; outcome = lookout_.receive(Milliseconds(0))) take(*outcome);
    notice_a_pause();
    if (now() >= next_slot_) send_what_is_due();
    if (plan_.on_progress && now() >= progress_due_) {
      progress_told_ = now();
      progress_due_ = progress_told_ + 5;
      plan_.on_progress(timeline_so_far());
    }
  }

  void notice_a_pause() {
    const double last = std::exchange(last_step_, now());
    if (last_step_ - last < shortest_blind_spell) return;
    roster_.troubles().suspect({last, last_step_});
    key_.doubt();
    timeline_.blind_spells.push_back({last, last_step_});
    tell("watch_paused", Verdict::warning,
         fmt::format("This program was held up for {:.1f} s, and saw nothing", last_step_ - last));
  }

  void send_what_is_due() {
    if (now() >= probe_due_) return probe();
    if (asked_ || !pulse_.steady()) return;
    if (key_.needs_proof()) return ask(Query<ClassPortInfo>().request(Method::get), nullptr);
    Feed* next = nullptr;
    for (Feed& feed : feeds_) {
      if (is_wanted(feed) && (!next || feed.due < next->due)) next = &feed;
    }
    if (!next || next->due > now()) return;
    if (next->kind == Watched::pkeys && !knows_the_lids()) return await_the_lids(*next);
    Request request = next->request;
    if (!key_.usable()) request.trust = Trust::untrusted;
    ask(request, next);
  }

  // Another SM may have handed out the LIDs anew.
  bool knows_the_lids() {
    const std::optional<double> read = feed_of(Watched::nodes).last_read;
    return read && !roster_.troubles().any_in({*read, now()});
  }

  // The P_Key tables name their ports only by LID, so they go after the next reading of the nodes.
  void await_the_lids(Feed& pkeys) {
    Feed& nodes = feed_of(Watched::nodes);
    if (end_) nodes.last_read.reset();
    pkeys.due = std::max(now(), nodes.due) + gap_;
    pkeys.problem = "the nodes could not be read first";
    if (!is_wanted(nodes)) ++pkeys.misses;
  }

  bool is_wanted(const Feed& feed) const {
    if (!feed.lack.empty() || (feed.needs_key && key_.refused())) return false;
    if (feed.of_hidden_groups && (!hidden_.is_reading() || hidden_.began() < end_)) return false;
    if (end_) return feed.last_read < *end_ && feed.misses < 2;
    return feed.first_read || feed.misses < most_misses;
  }

  Lookout::Ticket send(const Request& request, Milliseconds timeout) {
    const Lookout::Ticket ticket = lookout_.send(request, timeout);
    // The first reading goes at full speed, to be done before anything happens.
    const bool is_starting = ticket <= hurried_requests && now() < 1;
    next_slot_ = now() + (is_starting ? first_gap_ : gap_);
    return ticket;
  }

  void probe() {
    if (pulse_.awaits_service() || now() >= port_due_) look_at_own_port();
    if (key_.refused()) look_for_a_mended_key();
    const Probe kind = pulse_.next_probe(now());
    const auto patience = Milliseconds(std::lround(Pulse::longest_gap * 1000));
    const auto ticket =
        send(request_for(kind), timeout_ + (kind == Probe::service ? patience : Milliseconds(0)));
    probe_due_ = now() + 2 * gap_;
    const bool went_silent = pulse_.probe_sent(kind, ticket, now());
    if (asked_ && !pulse_.steady()) asked_->sa_faltered = true;
    if (!went_silent) return;
    tell(TimelineEvent{pulse_.outages(now()).back().start, "sa_silent", "The SA went silent",
                       Verdict::fail});
  }

  void look_for_a_mended_key() {
    const std::optional<uint64_t> key = plan_.mended_key ? plan_.mended_key() : std::nullopt;
    if (!key) return;
    lookout_.use_key(*key);
    key_.start_afresh();
    tell("key_renewed", Verdict::known, "The key's file has changed, so the key is tried again");
  }

  // The kernel's timer covers a whole reply, so a large one gets longer.
  void ask(const Request& request, Feed* feed) {
    const size_t bytes = feed ? size_of(*feed) : 0;
    const double at = now();
    try {
      asked_ = {send(request, timeout_ * (2 + std::min<size_t>(bytes >> 20, 8))), at, feed};
    } catch (const Refused& refusal) {
      if (!feed) throw;
      feed->problem = refusal.what();
      feed->due = at + feed->gap_after(bytes);
      ++feed->misses;
    }
  }

  size_t size_of(const Feed& feed) const {
    if (feed.of_hidden_groups) return lookout_.expected_bytes(feed.request);
    if (feed.first_read || !feed.kind) return feed.bytes;
    // Before anything is known of the fabric, it may be a large one.
    return feed.kind == Watched::nodes ? 2 << 20 : lookout_.expected_bytes(feed.request);
  }

  void look_at_own_port() {
    port_due_ = now() + 1;
    lookout_.port().refresh();
    const LocalPort before = std::exchange(local_, lookout_.port().local());
    const PortState state = plan_.state_of(local_);
    // Once the link is up again, the port waits for the SM, and that time is the SM's.
    const bool down = state == PortState::down;
    pulse_.own_port_is_down(down, now());
    if (std::exchange(own_port_down_, down) != down) {
      tell(down ? "own_port_down" : "own_port_up", down ? Verdict::error : Verdict::pass,
           down ? "This host's port went down" : "This host's link is up again");
    }
    if (!key_.given() && state == PortState::active) {
      tell(pkeys_.take_own(local_.gid.guid, local_.pkeys, now()));
    }
    if (local_.lid != before.lid && local_.lid != Lid{}) {
      tell("own_lid_changed", Verdict::warning, "This host's LID is now " + to_text(local_.lid));
    }
    if (local_.sm_lid != before.sm_lid) {
      key_.start_afresh();
      tell("sm_lid_changed", Verdict::known,
           fmt::format("This port's SM moved from LID {} to LID {}", to_text(before.sm_lid),
                       to_text(local_.sm_lid)));
    }
  }

  void take(const Lookout::Outcome& outcome) {
    if (outcome.from_the_sa && outcome.asked != &ClassPortInfo::layout) hear(outcome.ticket);
    if (!asked_ || asked_->ticket != outcome.ticket) return take_other(outcome);
    const Asked asked = *std::exchange(asked_, std::nullopt);
    if (!asked.feed) return take_proof(outcome, asked);
    Feed& feed = *asked.feed;
    const auto& reply = outcome.reply;
    const bool is_good = reply && (reply->ok() || reply->status == Status::no_records);
    if (feed.of_hidden_groups && is_good) {
      hidden_.take(reply->table);
      feed.bytes += outcome.bytes;
      return go_on_with_hidden_groups();
    }
    if (feed.kind == Watched::pkeys && outcome.from_the_sa && !knows_the_lids()) {
      feed.bytes = outcome.bytes;
    } else if (is_good) {
      feed.bytes = outcome.bytes;
      feed.misses = 0;
      feed.last_read = asked.at;
      if (!feed.first_read) feed.first_read = now();
      take_table(feed, reply->table, {asked.at, now()});
      if (end_) probe_due_ = now() + 2 * gap_;
    } else {
      take_miss(outcome, asked);
    }
    // An answer that was lost on its way cost the SA as much as one that came.
    if (!end_) feed.due = asked.at + feed.gap_after(feed.first_read ? feed.bytes : outcome.bytes);
  }

  // A probe, or a request that has been given up.
  void take_other(const Lookout::Outcome& outcome) {
    sm_was_gone_ = sm_was_gone_ || outcome.no_sa_there;
    if (outcome.asked != &ClassPortInfo::layout) return;
    if (outcome.from_the_sa) {
      pulse_.saw_life(outcome.ticket);
      if (pulse_.awaits_service() && pulse_.next_probe(now()) == Probe::service) probe_due_ = now();
      return;
    }
    pulse_.saw_no_life();
  }

  void hear(Lookout::Ticket ticket) {
    const Pulse::Recovery recovery = pulse_.served(ticket, now());
    if (recovery.dropped) {
      roster_.troubles().suspect(*recovery.dropped);
      key_.doubt();
      if (asked_) asked_->sa_faltered = true;
      if (!recovery.outage) tell("sa_hiccup", Verdict::warning, "The SA missed a probe");
    }
    if (std::exchange(sm_was_gone_, false)) {
      roster_.troubles().confirm_within({last_heard_, now()});
      key_.doubt();
    }
    last_heard_ = now();
    if (!recovery.outage) return;
    key_.doubt();
    if (recovery.dropped) key_.start_afresh();
    // Its answer is not coming, and waiting for that would only delay the news.
    if (asked_ && asked_->ticket != ticket && recovery.dropped) {
      if (Feed* feed = asked_->feed) feed->due = asked_->at + feed->gap_after(feed->bytes);
      asked_.reset();
    }
    for (Feed& feed : feeds_) {
      feed.due = std::max(feed.due, now() + static_cast<double>(feed.bytes) / respite_bytes);
    }
    tell("sa_back", Verdict::pass,
         fmt::format("The SA came back after {:.1f} s", recovery.outage->seconds));
  }

  void take_proof(const Lookout::Outcome& outcome, const Asked& asked) {
    if (outcome.from_the_sa) {
      excused_proofs_ = 0;
      return key_.answered();
    }
    // An SA that keeps faltering must not excuse a wrong key for ever.
    if (asked.sa_faltered && ++excused_proofs_ <= most_misses) return;
    key_.ignored();
    if (!key_.refused()) return;
    if (!key_.ever_proven()) {
      throw KeyProblem(
          "the SA answers without the key but not with it, so the key is probably wrong\n"
          "It must equal the SM's sa_key. If it does, one answer was lost: run again.");
    }
    for (Feed& feed : feeds_) {
      if (feed.needs_key) feed.problem = "the SA no longer accepts the key; check its sa_key";
    }
    tell("key_refused", Verdict::error,
         "The SA no longer accepts the key, so members and P_Keys are not seen");
  }

  void take_miss(const Lookout::Outcome& outcome, const Asked& asked) {
    Feed& feed = *asked.feed;
    const std::string request = feed.request.describe();
    if (outcome.reply) {
      feed.problem =
          fmt::format("{} was answered with {}", request, to_text(outcome.reply->status));
    } else {
      feed.problem = (outcome.from_the_sa ? "an unreadable answer to " : "no answer to ") + request;
      if (feed.request.trust == Trust::best) key_.doubt();
    }
    if (asked.sa_faltered && !end_) return;
    // The SM of a small fabric can restart between two probes.
    if (!outcome.from_the_sa && feed.first_read && feed.misses == 0) {
      const Span span{asked.at - gap_, now()};
      if (!roster_.troubles().was_suspected_in(span)) roster_.troubles().suspect(span);
    }
    ++feed.misses;
    if (!feed.first_read && feed.kind == Watched::groups && key_.usable() && feed.misses > 1) {
      feed.lack = "an SA that lists its groups without the key";
    } else if (feed.misses == most_misses) {
      tell("table_unread", Verdict::error,
           "The SA answers probes, but not a query: " + feed.problem);
    }
  }

  void take_table(const Feed& feed, const Table& table, Span reading) {
    if (feed.kind == Watched::pkeys) {
      tell(pkeys_.take(table.as<PKeyTableRecord>(), reading.to));
      count(Watched::pkeys, pkeys_.present(), reading.to);
      begin_hidden_groups();
    } else if (feed.kind) {
      tell(roster_.take(*feed.kind, table, reading));
      count(*feed.kind, roster_.present(*feed.kind), reading.to);
    } else if (feed.request.layout == &SmInfoRecord::layout) {
      take_sms(table.as<SmInfoRecord>(), reading);
    } else {
      tell(succession_.take_ports_with_an_sm(table.as<PortInfoRecord>(), reading.to));
    }
  }

  // They follow the P_Key tables, which say what partitions there are.
  void begin_hidden_groups() {
    Feed& feed = hidden_feed();
    const double rest = std::max(seconds_between_hidden_readings, feed.gap_after(feed.bytes));
    const bool is_due = !hidden_.is_reading() && feed.last_read < now() - rest;
    if (!feed.lack.empty() || !(end_ || is_due)) return;
    feed.bytes = 0;
    hidden_.begin(pkeys_.partitions_without(local_.pkeys), now());
    go_on_with_hidden_groups();
  }

  void go_on_with_hidden_groups() {
    Feed& feed = hidden_feed();
    feed.misses = 0;
    // Another SM may have handed out the MLIDs anew.
    if (roster_.troubles().any_in({hidden_.began(), now()})) {
      hidden_.abandon();
      feed.problem = "the SA kept faltering";
      if (end_) feed_of(Watched::pkeys).last_read.reset();
    } else if (const std::optional<Request> request = hidden_.next()) {
      feed.request = *request;
      feed.due = feed.first_read ? now() : std::max(now() - precedence, gap_);
    } else {
      tell(hidden_.finish(now()));
      feed.last_read = hidden_.began();
      if (std::exchange(feed.first_read, feed.first_read.value_or(now()))) return;
      if (const size_t count = hidden_.partitions_asked_about()) {
        tell("ready", Verdict::pass,
             fmt::format("IPoIB has been read in {} that this port is not in: the work may begin",
                         count_of(count, "partition")));
      }
    }
  }

  void take_sms(std::span<const SmInfoRecord> sms, Span reading) {
    const Guid before = succession_.master();
    tell(succession_.take(sms, local_.sm_lid, reading));
    // To a limited member, a port may be shown only for as long as it is the master's.
    if (before != Guid{} && before != succession_.master() &&
        std::ranges::count(local_.pkeys, default_pkey) == 0)
      roster_.may_be_hidden(before);
  }

  void count(Watched kind, size_t present, double at) {
    std::vector<Headcount>& counts = timeline_.headcounts.at(raw(kind));
    if (counts.size() == most_headcounts) counts.erase(counts.begin() + 1);
    const double before = std::exchange(last_counts_.at(raw(kind)), at);
    // A loss is dated as the verdict dates it.
    if (!counts.empty() && present < counts.back().count)
      at = roster_.troubles().likely_moment_in({before, at});
    if (counts.empty() || counts.back().count != present) counts.push_back({at, present});
  }

  void tell(std::vector<TimelineEvent> news) {
    for (TimelineEvent& event : news) tell(std::move(event));
  }

  void tell(const char* kind, Verdict tone, std::string text) {
    tell(TimelineEvent{now(), kind, std::move(text), tone});
  }

  void tell(TimelineEvent event) {
    if (plan_.on_event) plan_.on_event(timeline_, event);
    progress_due_ = std::min(progress_due_, progress_told_ + 1);
    std::vector<TimelineEvent>& events = timeline_.events;
    if (events.size() == most_events) {
      events.erase(events.begin());
      ++timeline_.events_left_out;
    }
    events.insert(std::ranges::upper_bound(events, event.at, {}, &TimelineEvent::at),
                  std::move(event));
  }

  const Timeline& timeline_so_far() {
    timeline_.seconds = now();
    timeline_.sa_answers = pulse_.ever_served() && !pulse_.in_outage();
    timeline_.ready = std::ranges::all_of(
        feeds_, [](const Feed& feed) { return feed.first_read || !feed.lack.empty(); });
    timeline_.outages = pulse_.outages(timeline_.seconds);
    timeline_.reigns = succession_.reigns();
    timeline_.standbys = succession_.standbys();
    timeline_.absences = roster_.absences(timeline_.seconds);
    std::ranges::move(pkeys_.absences(), std::back_inserter(timeline_.absences));
    return timeline_;
  }

  Report report() {
    timeline_.finished = true;
    Report report{.command = "watch",
                  .results = judge_watch(timeline_so_far(), feeds_, *end_, succession_.findings()),
                  .timeline = std::make_shared<Timeline>(timeline_)};
    report.account = account_of(timeline_);
    if (!hidden_feed().lack.empty()) {
      for (const uint16_t number : pkeys_.partitions_without(local_.pkeys))
        report.partly_compared.push_back(to_text(PKey{number}));
    }
    RunFacts& facts = report.results.facts;
    facts.port = local_.name();
    facts.port_guid = to_text(local_.gid.guid);
    facts.sm = roster_.port(local_.sm_lid).text();
    facts.trusted = key_.ever_proven();
    facts.seconds = timeline_.seconds;
    facts.requests = lookout_.traffic().requests;
    facts.reply_bytes = lookout_.traffic().reply_bytes;
    return report;
  }

  const WatchPlan& plan_;
  World& world_;
  const Clock::time_point start_ = world_.now();
  const Milliseconds timeout_;
  const double first_gap_;
  const double gap_;
  Lookout lookout_;
  KeyGuard key_;
  Pulse pulse_;
  Roster roster_;
  Succession succession_{roster_};
  PKeyRoll pkeys_{roster_, succession_};
  HiddenGroups hidden_{roster_};
  std::vector<Feed> feeds_ = all_feeds();
  Timeline timeline_;
  std::array<double, all_watched.size()> last_counts_{};  // When each kind was last counted.
  LocalPort local_;
  bool own_port_down_ = false;
  bool sm_was_gone_ = false;  // Since the SA was last heard.
  double last_heard_ = 0;
  std::optional<Asked> asked_;  // One query at a time, beside the probes.
  std::optional<double> end_;   // From then on, each table is read one last time.
  unsigned excused_proofs_ = 0;
  double next_slot_ = 0;
  double probe_due_ = 0;
  double port_due_ = 1;
  double progress_due_ = 1;
  double progress_told_ = 0;
  double last_step_ = 0;
};

}  // namespace
}  // namespace watching

Report watch_fabric(std::unique_ptr<MadPort> port, const ClientOptions& options,
                    const WatchPlan& plan) {
  return watching::Watcher(std::move(port), options, plan).run();
}

}  // namespace ibconform
