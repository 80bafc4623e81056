// The top of a page. No search or filter changes it.
#include <fmt/format.h>

#include <algorithm>

#include "reports/html/page.h"

namespace ibconform {
namespace {

constexpr size_t most_causes_on_a_page = 100;
constexpr size_t causes_at_first = 5;
constexpr size_t most_links_of_a_cause = 8;
constexpr size_t checks_named_on_screen = 3;

std::string tone_of(ExitStatus status) {
  if (status == ExitStatus::clean) return "pass";
  return status == ExitStatus::findings ? "fail" : "error";
}

// The script folds it.
Element add_long_list(Element parent, const char* tag, const char* classes, size_t at_first) {
  return parent.add(tag, classes).set("data-at-first", std::to_string(at_first));
}

void add_evidence(Element line, const PageCause& cause) {
  if (!cause.culprit.empty()) {
    line.add("a", "on-screen").set("href", "#node=" + cause.culprit).text("Show in the picture");
    line.text(" ");
  }
  const size_t shown = std::min(cause.evidence.size(), most_links_of_a_cause);
  for (size_t index = 0; index < shown; ++index) {
    line.text(index == 0 ? "Found by " : ", ");
    add_link(line, cause.evidence[index]);
  }
  if (shown < cause.evidence.size()) {
    line.text(fmt::format(" and {} more", cause.evidence.size() - shown));
  }
}

}  // namespace

void add_verdict(Element parent, const Page& page) {
  const Element header = parent.add("header", tone_of(page.conclusion.status));
  header.add("h1").text(page.conclusion.word);
  header.add("p").set("id", "counts").text(page.conclusion.detail());
  if (!page.next_step.empty()) header.add("p").prose("Next: " + page.next_step);
  add_facts(header, page.headline);
  if (page.briefing.empty()) return;
  const Element briefing = parent.add("div").set("id", "briefing");
  for (const std::string& sentence : page.briefing) briefing.add("p").text(sentence);
  if (page.drills.empty()) return;
  const Element drills = briefing.add("ul");
  for (const std::string& sentence : page.drills) drills.add("li").text(sentence);
}

void add_facts(Element parent, const Page::Facts& facts) {
  const Element list = parent.add("dl");
  for (const auto& [name, value] : facts) {
    if (value.empty()) continue;
    const Element pair = list.add("div");
    pair.add("dt").text(name);
    pair.add("dd").text(value);
  }
}

void add_caveats(Element parent, std::span<const Caveat> caveats, size_t at_first) {
  if (caveats.empty()) return;
  const Element list = add_long_list(parent, "ul", "caveats", at_first);
  for (const Caveat& caveat : caveats) {
    const Element item = list.add("li");
    if (caveat.checks.empty()) {
      item.prose(caveat.text);
      continue;
    }
    add_link(item, caveat.cases);
    const Element where = item.prose(": " + caveat.text + ' ').add("span", "note").text("(");
    if (caveat.checks.size() > checks_named_on_screen) {
      where.add("span", "on-screen").text(list_of(caveat.checks, checks_named_on_screen));
    }
    where.add("span", caveat.checks.size() > checks_named_on_screen ? "on-paper" : "")
        .text(list_of(caveat.checks, caveat.checks.size()));
    where.text(")");
  }
}

void add_causes(Element parent, std::span<const PageCause> causes) {
  const Element list = add_long_list(parent, "ol", "causes", causes_at_first);
  const size_t shown = std::min(causes.size(), most_causes_on_a_page);
  for (const PageCause& cause : causes.first(shown)) {
    const Element item = list.add("li", cause.tone);
    const Element title = item.add("h3");
    title.add("span", "tag").text(cause.label);
    title.prose(' ' + cause.sentence);
    for (const std::string& also : cause.consequences) item.add("p", "note").text("Also: " + also);
    add_remedy(item, cause.remedy);
    add_evidence(item.add("p", "note evidence"), cause);
  }
  if (shown < causes.size()) {
    parent.add("p", "note").text(fmt::format("{} more are under Findings.", causes.size() - shown));
  }
}

void add_remedy(Element parent, const std::string& remedy) {
  if (remedy.empty()) return;
  const Element line = parent.add("p", "remedy");
  line.add("b").text("What to do: ");
  line.prose(remedy);
}

}  // namespace ibconform
