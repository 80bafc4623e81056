#include "harness/watch/watch.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "harness/base/interrupt.h"
#include "harness/sa/lookout.h"
#include "harness/watch/judgement.h"
#include "harness/watch/key_guard.h"
#include "harness/watch/succession.h"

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

class Watcher {
 public:
  Watcher(std::unique_ptr<MadPort> port, const ClientOptions& options, const WatchPlan& plan)
      : plan_(plan),
        timeout_(options.timeout),
        first_gap_(1 / options.request_rate),
        gap_(std::max(first_gap_, 1 / requests_a_second)),
        lookout_(std::move(port), options.key),
        key_(options.key.value_or(0) != 0),
        roster_(plan.names),
        local_(lookout_.port().local()) {
    timeline_.started = std::chrono::system_clock::now();
    timeline_.max_outage = plan.max_outage;
    if (!key_.needs_proof()) feed_of(Watched::memberships).lack = "the SA key (--smkey-file)";
  }

  Report run() {
    while (!interrupted() && !(plan_.seconds && now() >= *plan_.seconds)) step();
    end_ = now();
    for (Feed& feed : feeds_) {
      feed.due = 0;
      if (feed.first_read) feed.misses = 0;
    }
    while (!pulse_.in_outage() &&
           std::ranges::any_of(feeds_, [&](const Feed& feed) { return is_wanted(feed); })) {
      step();
    }
    return report();
  }

 private:
  struct Asked {
    Lookout::Ticket ticket;
    double at;
    Feed* feed;  // Null for the proof of the key.
    bool sa_faltered = false;
  };

  double now() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }
  Feed& feed_of(Watched kind) { return *std::ranges::find(feeds_, kind, &Feed::kind); }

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
    if (last_step_ - last < 2) return;
    roster_.disturbed({last, last_step_});
    key_.doubt();
    blind_seconds_ += last_step_ - last;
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
    Request request = next->request;
    if (!key_.usable()) request.trust = Trust::untrusted;
    ask(request, next);
  }

  bool is_wanted(const Feed& feed) const {
    if (!feed.lack.empty() || (feed.kind == Watched::memberships && key_.refused())) return false;
    if (end_) return feed.last_read < *end_ && feed.misses < 2;
    return feed.first_read || feed.misses < most_misses;
  }

  Lookout::Ticket send(const Request& request, Milliseconds timeout) {
    const Lookout::Ticket ticket = lookout_.send(request, timeout);
    // The first reading goes at full speed, to be done before anything happens.
    const bool is_starting = ticket <= feeds_.size() && now() < 1;
    next_slot_ = now() + (is_starting ? first_gap_ : gap_);
    return ticket;
  }

  // OpenSM answers this without taking a lock, and a probe never carries the key.
  void probe() {
    if (pulse_.awaits_an_answer() || now() >= port_due_) look_at_own_port();
    const auto ticket = send(Query<ClassPortInfo>().untrusted().request(Method::get), timeout_);
    probe_due_ = now() + 2 * gap_;
    const bool went_silent = pulse_.probe_sent(ticket, now());
    if (asked_ && !pulse_.steady()) asked_->sa_faltered = true;
    if (!went_silent) return;
    tell({pulse_.outages(now()).back().start, "sa_silent", "The SA went silent", Verdict::fail});
  }

  // The kernel's timer covers a whole reply, so a large one gets longer.
  void ask(const Request& request, Feed* feed) {
    const size_t bytes = feed ? size_of(*feed) : 0;
    const double at = now();
    asked_ = {send(request, timeout_ * (2 + std::min<size_t>(bytes >> 20, 8))), at, feed};
  }

  size_t size_of(const Feed& feed) const {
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
    if (outcome.from_the_sa) hear(outcome.ticket);
    if (!asked_ || asked_->ticket != outcome.ticket) return;
    const Asked asked = *std::exchange(asked_, std::nullopt);
    if (!asked.feed) return take_proof(outcome, asked);
    Feed& feed = *asked.feed;
    const auto& reply = outcome.reply;
    if (reply && (reply->ok() || reply->status == Status::no_records)) {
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

  void hear(Lookout::Ticket ticket) {
    const Pulse::Recovery recovery = pulse_.answered(ticket, now());
    if (recovery.disturbed) {
      roster_.disturbed(*recovery.disturbed);
      key_.doubt();
      if (asked_) asked_->sa_faltered = true;
      if (!recovery.outage) tell("sa_hiccup", Verdict::warning, "The SA missed a probe");
    }
    if (!recovery.outage) return;
    key_.start_afresh();
    // Its answer is not coming, and waiting for that would only delay the news.
    if (asked_ && asked_->ticket != ticket && recovery.disturbed) {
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
    feed_of(Watched::memberships).problem = "the SA no longer accepts the key; check its sa_key";
    tell("key_refused", Verdict::error,
         "The SA no longer accepts the key, so members are not seen");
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
      roster_.disturbed_within({asked.at - gap_, now()});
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
    std::vector<TimelineEvent> news;
    if (feed.kind) {
      news = roster_.take(*feed.kind, table, reading);
      std::vector<Headcount>& counts = timeline_.headcounts.at(raw(*feed.kind));
      const size_t count = roster_.present(*feed.kind);
      if (counts.size() == most_headcounts) counts.erase(counts.begin() + 1);
      if (counts.empty() || counts.back().count != count) counts.push_back({reading.to, count});
    } else if (feed.request.layout == &SmInfoRecord::layout) {
      news = succession_.take(table.as<SmInfoRecord>(), local_.sm_lid, reading);
    } else {
      news = succession_.take_ports_with_an_sm(table.as<PortInfoRecord>(), reading.to);
    }
    for (TimelineEvent& event : news) tell(std::move(event));
  }

  void tell(const char* kind, Verdict tone, std::string text) {
    tell({now(), kind, std::move(text), tone});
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
    timeline_.sa_answers = pulse_.ever_answered() && !pulse_.in_outage();
    timeline_.outages = pulse_.outages(timeline_.seconds);
    timeline_.reigns = succession_.reigns();
    timeline_.standbys = succession_.standbys();
    timeline_.absences = roster_.absences(timeline_.seconds);
    return timeline_;
  }

  Report report() {
    timeline_.finished = true;
    Report report{.command = "watch",
                  .results = judge_watch(timeline_so_far(), feeds_, *end_, succession_.findings()),
                  .timeline = std::make_shared<Timeline>(timeline_)};
    if (blind_seconds_ > 0) {
      report.results.notes.push_back(
          fmt::format("Not checked: outages in the {:.1f} s for which this program was held up.",
                      blind_seconds_));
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
  const Clock::time_point start_ = Clock::now();
  const Milliseconds timeout_;
  const double first_gap_;
  const double gap_;
  Lookout lookout_;
  KeyGuard key_;
  Pulse pulse_;
  Roster roster_;
  Succession succession_{roster_};
  std::vector<Feed> feeds_ = all_feeds();
  Timeline timeline_;
  LocalPort local_;
  bool own_port_down_ = false;
  std::optional<Asked> asked_;  // One query at a time, beside the probes.
  std::optional<double> end_;   // From then on, each table is read one last time.
  unsigned excused_proofs_ = 0;
  double next_slot_ = 0;
  double probe_due_ = 0;
  double port_due_ = 1;
  double progress_due_ = 1;
  double progress_told_ = 0;
  double last_step_ = 0;
  double blind_seconds_ = 0;
};

}  // namespace
}  // namespace watching

Report watch_fabric(std::unique_ptr<MadPort> port, const ClientOptions& options,
                    const WatchPlan& plan) {
  return watching::Watcher(std::move(port), options, plan).run();
}

}  // namespace ibconform
