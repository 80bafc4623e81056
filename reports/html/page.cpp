#include "reports/html/page.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <sstream>

#include "harness/base/files.h"

namespace ibconform {
namespace {

constexpr size_t caveats_above_causes = 6;

const EmbeddedFile assets[] = {
#include "page_assets.inc"
};

// In order of name.
std::string assets_ending(std::string_view ending) {
  std::string all;
  for (const EmbeddedFile& asset : assets) {
    if (std::string_view(asset.name).ends_with(ending)) all += asset.content;
  }
  return all;
}

void add_unchecked(Element section, const Page& page) {
  if (page.unchecked.empty())
    section.add("p").text("All that was selected and applies was checked.");
  // They qualify a pass, so none is folded away then.
  const bool passed = page.conclusion.status == ExitStatus::clean;
  add_caveats(section, page.unchecked, passed ? page.unchecked.size() : caveats_above_causes);
  for (const std::string& note : page.notes) section.add("p", "note").prose("Note: " + note);
}

std::vector<PageSection> outline_of(const Page& page) {
  std::vector<PageSection> all;
  all.push_back({"unchecked", "Not checked", [&](Element at) { add_unchecked(at, page); }});
  if (!page.causes.empty()) {
    all.push_back({"causes", "Causes", [&](Element at) { add_causes(at, page.causes); }});
  }
  all.insert(all.end(), page.sections.begin(), page.sections.end());
  all.push_back({"findings", "Findings", [&](Element at) { add_entries(at, page); }});
  const auto add_list = [&](const char* id, const char* title, std::span<const Caveat> list) {
    if (!list.empty())
      all.push_back({id, title, [list](Element at) { add_caveats(at, list, list.size()); }});
  };
  add_list("known", "Known deviations", page.known);
  add_list("inapplicable", "Does not apply", page.inapplicable);
  all.push_back({"about", "About", [&](Element at) { add_facts(at, page.facts); }});
  return all;
}

// The script shows the search box, which is of no use without it.
void add_menu(Element bar, const std::vector<PageSection>& outline) {
  const Element menu = bar.add("nav").set("aria-label", "Sections");
  for (const PageSection& section : outline) {
    menu.add("a").set("href", '#' + section.id).text(section.title);
  }
  bar.add("div").set("id", "search").set("role", "search");
}

}  // namespace

std::string Page::add(Entry entry) {
  const auto needs_escaping = [](unsigned char letter) {
    return std::isalnum(letter) == 0 && letter != '.' && letter != '/' && letter != '_';
  };
  std::ranges::replace_if(entry.id, needs_escaping, '-');
  const size_t uses = ++uses_of_id[entry.id];
  if (uses > 1) entry.id += fmt::format("~{}", uses);
  return entries.emplace_back(std::move(entry)).id;
}

std::string html_of(const Page& page) {
  pugi::xml_document document;
  const std::vector<PageSection> outline = outline_of(page);
  add_menu(Element(document).add("div").set("id", "bar"), outline);
  const bool has_failed = page.conclusion.status != ExitStatus::clean && !page.causes.empty();
  const Element body = Element(document).add("main", has_failed ? "causes-first" : "");
  add_verdict(body, page);
  for (const PageSection& part : outline) {
    const Element section = body.add("section").set("id", part.id);
    section.add("h2").text(part.title);
    part.fill(section);
  }

  std::ostringstream content;
  document.save(
      content, "",
      pugi::format_raw | pugi::format_no_declaration | pugi::format_no_empty_element_tags);
  return fmt::format(fmt::runtime(assets_ending(".html")),
                     fmt::arg("verdict", page.conclusion.word), fmt::arg("command", page.command),
                     fmt::arg("style", assets_ending(".css")), fmt::arg("content", content.str()),
                     fmt::arg("script", assets_ending(".js")));
}

}  // namespace ibconform
