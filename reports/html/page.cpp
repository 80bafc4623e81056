#include "reports/html/page.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "harness/base/files.h"
#include "reports/html/fabric_map.h"

namespace ibconform {
namespace {

// A browser takes seconds to lay out more. The JSON report has the rest.
constexpr size_t most_rows = 30'000;
constexpr size_t rows_always_kept = 20;

const EmbeddedFile assets[] = {
#include "page_assets.inc"
};

std::string_view asset(std::string_view name) {
  return std::ranges::find(assets, name, &EmbeddedFile::name)->content;
}

std::string tone_of(ExitStatus status) {
  if (status == ExitStatus::clean) return "pass";
  return status == ExitStatus::findings ? "fail" : "error";
}

void add_verdict(Element body, const Page& page) {
  const Element header = body.add("header", tone_of(page.conclusion.status));
  header.add("h1").text(page.conclusion.word);
  header.add("p").text(page.conclusion.detail);
  const Element facts = body.add("dl");
  for (const auto& [name, value] : page.facts) {
    if (value.empty()) continue;
    const Element pair = facts.add("div");
    pair.add("dt").text(name);
    pair.add("dd").text(value);
  }
  for (const std::string& note : page.notes) body.add("p", "note").text(note);
}

void add_entries(Element section, const std::vector<Entry>& entries) {
  section.set("id", "findings").add("h2").text("Findings");
  section.add("div").set("id", "controls");
  size_t rows_left = most_rows;
  for (const Entry& entry : entries) {
    const Element article = section.add("article", entry.routine ? "routine" : "");
    article.set("data-label", entry.label).set("data-tone", entry.tone);
    const Element title = article.add("h3");
    title.add("span", "tag " + entry.tone).text(entry.label);
    title.text(" " + entry.title);
    for (const std::string& remark : entry.remarks) {
      if (!remark.empty()) article.add("p").text(remark);
    }
    const size_t kept = std::min(entry.rows.size(), std::max(rows_left, rows_always_kept));
    rows_left -= std::min(kept, rows_left);
    add_table(article, entry.columns, std::span(entry.rows).first(kept));
    if (kept < entry.rows.size()) {
      article.add("p").text(
          fmt::format("{} more are in the JSON report.", entry.rows.size() - kept));
    }
  }
}

}  // namespace

void add_table(Element parent, const std::vector<std::string>& columns,
               std::span<const std::vector<std::string>> rows) {
  std::vector<size_t> used;
  for (size_t column = 0; column < columns.size(); ++column) {
    if (std::ranges::any_of(rows, [&](const auto& row) { return !row[column].empty(); })) {
      used.push_back(column);
    }
  }
  if (used.empty()) return;
  const Element table = parent.add("table");
  const Element head = table.add("thead").add("tr");
  for (const size_t column : used) head.add("th").text(columns[column]);
  const Element body = table.add("tbody");
  for (const auto& row : rows) {
    const Element line = body.add("tr");
    for (const size_t column : used) line.add("td").text(row[column]);
  }
}

std::string html_of(const Page& page) {
  pugi::xml_document document;
  const Element body = Element(document).add("main");
  add_verdict(body, page);
  add_entries(body.add("section"), page.entries);
  for (const PageSection& own : page.sections) {
    const Element section = body.add("section").set("id", own.id);
    section.add("h2").text(own.title);
    own.fill(section);
  }
  if (page.map != nullptr && !page.map->nodes.empty()) {
    const Element section = body.add("section").set("id", "fabric");
    section.add("h2").text("Fabric");
    draw_fabric(section, *page.map);
  }

  std::ostringstream content;
  document.save(
      content, "",
      pugi::format_raw | pugi::format_no_declaration | pugi::format_no_empty_element_tags);
  return fmt::format(fmt::runtime(asset("frame.html")), fmt::arg("verdict", page.conclusion.word),
                     fmt::arg("command", page.command), fmt::arg("style", asset("page.css")),
                     fmt::arg("content", content.str()), fmt::arg("script", asset("page.js")));
}

}  // namespace ibconform
