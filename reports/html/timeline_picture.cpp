// A watch as lanes along one time axis, with its outages and events in tables below.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/watch/timeline.h"
#include "reports/html/sections.h"

namespace ibconform {
namespace {

constexpr size_t most_events_on_a_page = 2000;

// Boxes of HTML and not an SVG, so that the words keep their size on a narrow screen.
class TimeLanes {
 public:
  TimeLanes(Element figure, const Timeline& timeline) : figure_(figure), timeline_(timeline) {}

  void draw() const {
    draw_key();
    draw_sa();
    draw_masters();
    for (const Watched kind : all_watched) draw_headcounts(kind);
    draw_axis();
  }

 private:
  double percent(double seconds) const { return 100 * seconds / std::max(timeline_.seconds, 0.1); }

  Element lane(const std::string& name, const char* classes = "track") const {
    const Element row = figure_.add("div", "lane");
    row.add("span").text(name);
    return row.add("div", classes);
  }

  void bar(Element track, double from, double to, const std::string& tone,
           const std::string& words) const {
    track.add("div", "bar " + tone)
        .set("style", fmt::format("left:{:.2f}%;width:{:.2f}%", percent(from), percent(to - from)))
        .set("title", fmt::format("{:.1f} s to {:.1f} s: {}", from, to, words))
        .text(words);
  }

  void draw_key() const {
    const Element key = figure_.add("figcaption");
    const auto add = [&](const std::string& tone, const char* words) {
      key.add("span", "key series " + tone).text(words);
    };
    add("pass", "answers, or as many as at first");
    add("warning", "fewer");
    add("fail", "silent, or some are lost");
    add("error", "this host's port was down");
    key.text(" Each master has a bar of its own.");
  }

  void draw_sa() const {
    const Element track = lane("SA");
    double since = 0;
    for (const Outage& outage : timeline_.outages) {
      bar(track, since, outage.start, "pass", "answers");
      since = outage.start + outage.seconds;
      bar(track, outage.start, since, outage.own_port_down > 0 ? "error outage" : "fail outage",
          fmt::format("silent {:.1f} s", outage.seconds));
    }
    if (timeline_.sa_answers) bar(track, since, timeline_.seconds, "pass", "answers");
  }

  void draw_masters() const {
    const std::vector<Reign>& reigns = timeline_.reigns;
    const Element track = lane("master", "track masters");
    for (size_t index = 0; index < reigns.size(); ++index) {
      bar(track, reigns[index].start,
          index + 1 < reigns.size() ? reigns[index + 1].start : timeline_.seconds,
          index % 2 == 0 ? "known" : "skipped", reigns[index].master);
    }
  }

  void draw_headcounts(Watched kind) const {
    const std::vector<Headcount>& counts = timeline_.headcounts.at(raw(kind));
    const Element track = lane(to_text(kind));
    if (counts.empty()) bar(track, 0, timeline_.seconds, "skipped", "not seen");
    for (size_t index = 0; index < counts.size(); ++index) {
      const bool is_last = index + 1 == counts.size();
      std::string tone = counts[index].count < counts[0].count ? "warning" : "pass";
      if (is_last && timeline_.losses_of(kind) > 0) tone = "fail";
      bar(track, counts[index].at, is_last ? timeline_.seconds : counts[index + 1].at, tone,
          std::to_string(counts[index].count));
    }
  }

  void draw_axis() const {
    const Element track = lane("seconds", "track axis");
    const double decade = std::pow(10, std::floor(std::log10(std::max(timeline_.seconds, 1.0))));
    const double step = timeline_.seconds / decade < 2.5
                            ? decade / 2
                            : decade * (timeline_.seconds / decade < 5 ? 1 : 2);
    for (int tick = 0; percent(tick * step) < 95; ++tick) {
      track.add("span")
          .set("style", fmt::format("left:{:.2f}%", percent(tick * step)))
          .text(fmt::format("{:g}", tick * step));
    }
  }

  Element figure_;
  const Timeline& timeline_;
};

}  // namespace

void draw_timeline(Element parent, const Timeline& timeline) {
  const Element figure = parent.add("figure", "timeline");
  figure.set("role", "img").set("aria-label", "The SA, the master and the headcounts over time");
  TimeLanes(figure, timeline).draw();

  std::vector<std::vector<std::string>> outages;
  for (const Outage& outage : timeline.outages) outages.push_back({describe(timeline, outage)});
  add_table(parent, {"Outage"}, outages);

  const size_t shown = std::min(timeline.events.size(), most_events_on_a_page);
  std::vector<std::vector<std::string>> events;
  for (const TimelineEvent& event : std::span(timeline.events).last(shown)) {
    events.push_back({timeline.utc_at(event.at), fmt::format("{:.1f}", event.at), event.text});
  }
  add_table(parent, {"Time", "Seconds", "Event"}, events);
  if (const size_t earlier = timeline.events.size() - shown + timeline.events_left_out) {
    parent.add("p").text(fmt::format("{} earlier events are left out.", earlier));
  }
}

}  // namespace ibconform
