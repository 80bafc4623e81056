#include <fmt/core.h>

#include "harness/base/text.h"
#include "harness/base/version.h"
#include "harness/findings/change_findings.h"
#include "harness/inventory/formats/port_list.h"
#include "reports/html/fabric_map.h"
#include "reports/html/html.h"
#include "reports/html/page.h"

namespace ibconform {
namespace {

std::string tone_of(Standing standing) {
  return std::array{"fail", "warning", "known"}.at(raw(standing));
}

Entry entry_of(const Change& change) {
  Entry entry{.id = to_text(change.kind),
              .label = to_text(change.standing),
              .tone = tone_of(change.standing),
              .title = change.summary.text(),
              .remarks = {fmt::format("{}, in class {}", to_text(change.kind),
                                      to_text(class_of(change.kind))),
                          change.reason},
              .columns = {"Object", "What", "Before", "After"}};
  for (const ChangeItem& item : change.items) {
    entry.rows.push_back({{item.object.text(), item.field, item.before.text(), item.after.text()},
                          item.consequence && !entry.rows.empty()});
  }
  return entry;
}

// A diff is by cause already.
void add_changes(Page& page, const Diff& diff, Standing standing, const FabricMap& map) {
  const std::string label = to_text(standing);
  const size_t count = diff.count(standing);
  if (count == 0) return;
  page.filters.push_back({label, tone_of(standing),
                          count_of(count, label, standing == Standing::finding ? "" : label)});
  for (const Change& change : diff.changes) {
    if (change.standing != standing) continue;
    const std::string id = page.add(entry_of(change));
    if (standing == Standing::accepted) continue;
    page.causes.push_back({.label = label,
                           .tone = tone_of(standing),
                           .sentence = change.summary.text(),
                           .remedy = remedy_for(change),
                           .culprit = map.first_drawn({change.items[0].at.node}),
                           .evidence = {{to_text(change.kind), id}}});
  }
}

}  // namespace

std::shared_ptr<const FabricMap> map_of(const Inventory& now, const Inventory* before,
                                        const Diff* diff, const NameMap& names) {
  const auto map = std::make_shared<FabricMap>();
  if (before == nullptr) {
    map->add(now, names);
  } else {
    const auto later = with_nodes_of(*before, now);
    const auto earlier = with_nodes_of(now, *before);
    map->add(later ? *later : now, names);
    map->add(earlier ? *earlier : *before, names);
  }
  if (diff != nullptr) map->mark(*diff);
  return map;
}

std::string diff_html(const Diff& diff, const Inventory& before, const Inventory& after,
                      const NameMap& names, bool strict) {
  const auto map = map_of(after, &before, &diff, names);
  Page page{
      .command = "diff",
      .conclusion = conclude(diff, strict),
      .headline = {{"Command", "ibconform diff"}, {"Before", diff.before}, {"After", diff.after}},
      .facts = {{"Compared", utc_timestamp()}, {"ibconform", version()}}};
  if (!diff.reach.empty()) page.sections.push_back(reach_section(diff.reach));
  if (!map->nodes.empty()) page.sections.push_back(section_of(*map));
  for (const Note& note : notes_of(diff)) {
    if (note.is_a_gap()) {
      page.unchecked.push_back({note.sentence()});
    } else {
      page.notes.push_back(note.sentence());
    }
  }
  for (const Standing standing : {Standing::finding, Standing::minor, Standing::accepted}) {
    add_changes(page, diff, standing, *map);
  }
  return html_of(page);
}

}  // namespace ibconform
