// One self-contained page: the verdict, then the findings, then the pictures.
#pragma once

#include "harness/results/report.h"
#include "reports/html/sections.h"

namespace ibconform {

// One thing to read. Readers filter on `label` and search all the rest.
struct Entry {
  std::string label;
  std::string tone;  // A verdict's name, for its colour.
  std::string title;
  std::vector<std::string> remarks;
  std::vector<std::string> columns;
  std::vector<std::vector<std::string>> rows;
  bool routine = false;  // Hidden until its label is chosen, or a search finds it.
};

struct Page {
  std::string command;
  Conclusion conclusion;
  std::vector<std::pair<std::string, std::string>> facts;
  std::vector<std::string> notes;
  std::vector<Entry> entries;
  const FabricMap* map = nullptr;
  std::vector<PageSection> sections;
};

std::string html_of(const Page& page);

void draw_fabric(Element parent, const FabricMap& map);

// A node's name in at most so many letters.
std::string short_name(std::string_view name, size_t most);

}  // namespace ibconform
