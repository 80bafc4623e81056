// The findings of a page, and its tables.
#include <fmt/core.h>

#include <algorithm>

#include "reports/html/page.h"

namespace ibconform {
namespace {

// For entries that do not fail. The JSON report has the rest.
constexpr size_t most_rows = 30'000;
constexpr size_t rows_always_kept = 20;

bool names_a_verdict(const std::string& text) {
  return std::ranges::any_of(all_verdicts, [&](Verdict each) { return to_text(each) == text; });
}

// A narrow screen stacks the cells, and puts the name of its column beside each.
void add_row(Element line, const EntryRow& row, const std::vector<std::string>& columns,
             const std::vector<size_t>& used) {
  for (size_t place = 0; place < used.size() && used[place] < row.cells.size(); ++place) {
    const std::string& text = row.cells[used[place]];
    const Element cell = line.add("td");
    if (text.empty()) continue;
    if (row.cells.size() < columns.size()) {
      cell.set("colspan", std::to_string(used.size() - place));
    } else {
      cell.set("data-of", columns[used[place]]);
    }
    if (place == 0 && !row.leads_to.empty()) {
      add_link(cell, {text, row.leads_to});
    } else if (names_a_verdict(text)) {
      cell.add("span", "tag " + text).text(text);
    } else {
      cell.text(text);
    }
  }
}

void add_filters(Element group, const std::vector<EntryFilter>& filters) {
  group.set("id", "filters").set("role", "group").set("aria-label", "Show only").set("hidden", "");
  group.add("button").set("value", "").text("All findings");
  for (const EntryFilter& filter : filters) {
    group.add("button", filter.tone).set("value", filter.label).text(filter.text);
  }
}

// Its id is what the address holds, so a link to it works without the script.
void add_entry(Element parent, const Entry& entry, size_t rows) {
  const Element article = parent.add("article", entry.tone + (entry.routine ? " routine" : ""));
  article.set("id", "finding=" + entry.id).set("data-label", entry.label);
  const Element title = article.add("h3");
  title.add("span", "tag").text(entry.label);
  title.text(' ' + entry.title);
  article.add("a", "own-link on-screen").set("href", "#finding=" + entry.id).text("Link");
  for (const std::string& remark : entry.remarks) {
    if (!remark.empty()) article.add("p", "note").text(remark);
  }
  add_remedy(article, entry.remedy);
  if (!entry.names.empty()) {
    const Element names = article.add("ul", "names");
    for (const std::string& name : entry.names) names.add("li").text(name);
  }
  add_rows(article, entry.columns, std::span(entry.rows).first(rows));
  if (rows < entry.rows.size()) {
    article.add("p").text(fmt::format("{} more are in the JSON report.", entry.rows.size() - rows));
  }
}

}  // namespace

void add_link(Element parent, const EntryLink& link) {
  if (link.id.empty()) {
    parent.text(link.text);
  } else {
    parent.add("a").set("href", "#finding=" + link.id).text(link.text);
  }
}

void add_rows(Element parent, const std::vector<std::string>& columns,
              std::span<const EntryRow> rows) {
  std::vector<size_t> used;
  for (size_t column = 0; column < columns.size(); ++column) {
    const auto fills_it = [&](const EntryRow& row) {
      return column < row.cells.size() && !row.cells[column].empty();
    };
    if (std::ranges::any_of(rows, fills_it)) used.push_back(column);
  }
  if (used.empty()) return;
  const Element table = parent.add("table");
  const Element head = table.add("thead").add("tr");
  for (const size_t column : used) head.add("th").text(columns[column]);
  const Element body = table.add("tbody");
  for (const EntryRow& row : rows) {
    add_row(body.add("tr", row.follows ? "follows" : ""), row, columns, used);
  }
}

void add_table(Element parent, const std::vector<std::string>& columns,
               std::span<const std::vector<std::string>> rows) {
  std::vector<EntryRow> plain;
  for (const std::vector<std::string>& cells : rows) plain.push_back({.cells = cells});
  add_rows(parent, columns, plain);
}

void add_entries(Element parent, const Page& page) {
  add_filters(parent.add("div", "on-screen"), page.filters);
  parent.add("p", "note on-screen").set("id", "shown").set("role", "status");
  if (std::ranges::all_of(page.entries, &Entry::routine)) {
    parent.add("p", "on-paper").text("There are none.");
  }
  size_t rows_left = most_rows;
  for (const Entry& entry : page.entries) {
    size_t kept = entry.rows.size();
    if (entry.tone != "fail") {
      kept = std::min(kept, std::max(rows_left, rows_always_kept));
      rows_left -= std::min(kept, rows_left);
    }
    add_entry(parent, entry, kept);
  }
}

}  // namespace ibconform
