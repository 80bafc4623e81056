// One self-contained page: the verdict, what was not checked, the causes, the pictures, and then
// every finding.
#pragma once

#include <map>

#include "harness/results/conclusion.h"
#include "reports/html/sections.h"

namespace ibconform {

struct EntryRow {
  std::vector<std::string> cells;  // If there are too few, the last spans the other columns.
  bool follows = false;            // It is a consequence of the last row that is not.
  std::string leads_to;            // The id of the entry that its first cell links to.
};

// One thing to read. Readers filter on `label` and search all the rest.
struct Entry {
  std::string id;  // In the page's address. Page::add makes it unique.
  std::string label;
  std::string tone;  // A verdict's name, for its colour.
  std::string title;
  std::vector<std::string> remarks;
  std::string remedy;
  std::vector<std::string> names;  // Of its cases or hosts.
  std::vector<std::string> columns;
  std::vector<EntryRow> rows;
  bool routine = false;  // Hidden until its label is chosen, or a search finds it.
};

// A button that leaves only the entries of one label.
struct EntryFilter {
  std::string label;
  std::string tone;
  std::string text;  // With the count, as the verdict has it.
};

struct EntryLink {
  std::string text;
  std::string id;
};

struct PageCause {
  std::string label;
  std::string tone;
  std::string sentence;
  std::vector<std::string> consequences;
  std::string remedy;
  std::string culprit;  // The GUID of a node in the picture, or nothing.
  std::vector<EntryLink> evidence;
};

// Something that was not checked, or a known deviation.
struct Caveat {
  std::string text;
  EntryLink cases;
  std::vector<std::string> checks;
};

struct Page {
  using Facts = std::vector<std::pair<std::string, std::string>>;

  std::string command;
  Conclusion conclusion;
  std::string next_step;
  Facts headline;  // What was tested, and when. They stand with the verdict.
  // A rehearsal in a few sentences, and one for each of its drills.
  std::vector<std::string> briefing, drills;
  Facts facts;
  std::vector<Caveat> unchecked;
  std::vector<Caveat> inapplicable;
  std::vector<Caveat> known;
  std::vector<std::string> notes;
  std::vector<PageCause> causes;
  std::vector<PageSection> sections;
  std::vector<EntryFilter> filters;
  std::vector<Entry> entries;
  std::map<std::string, size_t> uses_of_id;

  // Returns the id that the entry got.
  std::string add(Entry entry);
};

std::string html_of(const Page& page);

// The parts of a page.
void add_verdict(Element parent, const Page& page);
void add_facts(Element parent, const Page::Facts& facts);
void add_caveats(Element parent, std::span<const Caveat> caveats, size_t at_first);
void add_causes(Element parent, std::span<const PageCause> causes);
void add_entries(Element parent, const Page& page);
void add_remedy(Element parent, const std::string& remedy);
void add_link(Element parent, const EntryLink& link);
void add_rows(Element parent, const std::vector<std::string>& columns,
              std::span<const EntryRow> rows);

}  // namespace ibconform
