#include "harness/cabling/plan.h"

#include <csv.h>
#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <utility>

#include "harness/base/text.h"

namespace ibconform::cabling {
namespace {

// That is about a million cables.
constexpr size_t largest_plan = 64 * mebibyte;
constexpr size_t most_columns = 16'384;  // As in Excel.
constexpr size_t most_title_lines = 100;
constexpr uint64_t highest_port = 254;

constexpr std::array<std::string_view, 5> column_names = {"from", "from port", "to", "to port",
                                                          "link"};
constexpr size_t link_column = 4;
using Columns = std::array<std::optional<size_t>, column_names.size()>;

struct Row {
  size_t line = 0;
  std::vector<std::string> cells;
};

// libcsv calls back through C, so rows are only gathered there, and nothing is thrown.
struct Gathered {
  Row row{1};
  std::vector<Row> rows;

  static void add_cell(void* text, size_t size, void* self) {
    std::vector<std::string>& cells = static_cast<Gathered*>(self)->row.cells;
    if (cells.size() == most_columns) return;
    std::string& cell = cells.emplace_back(static_cast<char*>(text), size);
    // A no-break space comes with text that is pasted from a web page, and cannot be seen.
    for (size_t at = 0; (at = cell.find("\xc2\xa0", at)) != cell.npos;)
      cell[at] = cell[at + 1] = ' ';
  }
  static void end_row(int /*terminator*/, void* self) {
    auto& gathered = *static_cast<Gathered*>(self);
    gathered.rows.push_back({gathered.row.line, std::move(gathered.row.cells)});
    gathered.row.cells.clear();
  }
};

// Goes on for as long as `take` says. Returns the line of a quotation mark that is never closed.
std::optional<size_t> for_each_row(std::string_view text, char separator,
                                   const std::function<bool(const Row&)>& take) {
  csv_parser parser{};
  csv_init(&parser, 0);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> owner(&parser, csv_free);
  csv_set_delim(&parser, separator);
  csv_set_blk_size(&parser, 4096);
  Gathered gathered;
  const auto hand_over = [&] {
    return std::ranges::all_of(std::exchange(gathered.rows, {}), take);
  };
  bool is_in_a_row = false;
  for (size_t line = 1; !text.empty(); ++line) {
    size_t size = std::min(text.find_first_of("\r\n"), text.size() - 1) + 1;
    if (text.substr(size - 1).starts_with("\r\n")) ++size;
    if (!is_in_a_row) gathered.row.line = line;
    csv_parse(&parser, text.data(), size, Gathered::add_cell, Gathered::end_row, &gathered);
    is_in_a_row = gathered.rows.empty() && (is_in_a_row || !trim(text.substr(0, size)).empty());
    text.remove_prefix(size);
    if (!hand_over()) return std::nullopt;
  }
  if (is_in_a_row) csv_parse(&parser, "\n", 1, Gathered::add_cell, Gathered::end_row, &gathered);
  if (is_in_a_row && gathered.rows.empty()) return gathered.row.line;
  hand_over();
  return std::nullopt;
}

// "From_Port" and "from port" are alike, and so are "4x NDR" and "4xndr".
std::string letters_and_digits(std::string_view text) {
  std::string kept = lower_case(text);
  std::erase_if(kept, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  return kept;
}

Columns columns_in(const TextFile& file, const Row& row) {
  Columns columns;
  for (size_t place = 0; place < row.cells.size(); ++place) {
    const auto* name =
        std::ranges::find(column_names, letters_and_digits(row.cells[place]), letters_and_digits);
    if (name != column_names.end() && std::exchange(columns.at(name - column_names.begin()), place))
      throw file.error_at(row.line, fmt::format("two columns are headed `{}`", *name));
  }
  return columns;
}

struct Header {
  char separator = ',';
  Row row{1};
  Columns columns;

  auto count() const {
    return std::count_if(columns.begin(), columns.begin() + link_column,
                         [](const auto& place) { return place.has_value(); });
  }
};

// The row that has most of the headings, with the separator that shows it.
Header header_of(const TextFile& file) {
  Header best;
  for (const char separator : {',', ';', '\t', '|'}) {
    for_each_row(file.content, separator, [&](const Row& row) {
      const Header header{separator, row, columns_in(file, row)};
      if (header.count() > best.count()) best = header;
      return best.count() < ptrdiff_t{link_column} && row.line <= most_title_lines;
    });
  }
  const auto* lacking = std::ranges::find(best.columns, std::optional<size_t>());
  if (best.count() == link_column) return best;
  throw file.error_at(
      best.row.line,
      fmt::format("no column is headed `{}`. A cabling plan is CSV with the columns `from`, "
                  "`from port`, `to`, `to port` and, if wanted, `link`",
                  column_names.at(lacking - best.columns.begin())));
}

class RowReader {
 public:
  RowReader(const TextFile& file, const Header& header, const Row& row)
      : file_(file), header_(header), row_(row) {}

  bool holds_a_cable() const {
    if (row_.line <= header_.row.line || row_.cells == header_.row.cells) return false;
    if (trim(row_.cells[0]).starts_with('#')) return false;
    return !(cell(0).empty() && cell(1).empty() && cell(2).empty() && cell(3).empty());
  }

  PlannedCable cable() const {
    const size_t headed = header_.row.cells.size();
    for (size_t place = headed; place < row_.cells.size(); ++place) {
      if (trim(row_.cells[place]).empty()) continue;
      throw file_.error_at(row_.line,
                           fmt::format("there are more cells than the {} headings. Put a name that "
                                       "holds the separator between quotation marks",
                                       headed));
    }
    return {row_.line, {PlannedEnd{filled(0), port(1)}, PlannedEnd{filled(2), port(3)}}, link()};
  }

 private:
  std::string_view cell(size_t column) const {
    const size_t place = header_.columns.at(column).value_or(most_columns);
    return place < row_.cells.size() ? trim(row_.cells[place]) : "";
  }

  std::string filled(size_t column) const {
    if (!cell(column).empty()) return std::string(cell(column));
    throw file_.error_at(row_.line,
                         fmt::format("`{}` is empty. Begin a row with # if it is no cable",
                                     column_names.at(column)));
  }

  UsageError wrong(size_t column, std::string_view wanted) const {
    return file_.error_at(row_.line,
                          fmt::format("`{}` is \"{}\", which is not {}", column_names.at(column),
                                      printable(cell(column).substr(0, 64)), wanted));
  }

  // A column of numbers may have been saved with one or two decimal places.
  uint8_t port(size_t column) const {
    std::string text = filled(column);
    for (const std::string_view zeros : {".0", ",0", ".00", ",00"}) {
      if (text.ends_with(zeros)) text.resize(text.size() - zeros.size());
    }
    const uint64_t number = parse_number(text).value_or(0);
    if (number >= 1 && number <= highest_port) return static_cast<uint8_t>(number);
    throw wrong(column, "a port's number as ibnetdiscover gives it, from 1 to 254");
  }

  std::optional<LinkMode> link() const {
    static const std::map<std::string, std::string> trade_names = {
        {"hdr100", "2xhdr"}, {"hdr200", "4xhdr"}, {"ndr200", "2xndr"}, {"ndr400", "4xndr"}};
    if (cell(link_column).empty()) return std::nullopt;
    const std::string text = letters_and_digits(cell(link_column));
    if (trade_names.contains(text)) return parse_link_mode(trade_names.at(text));
    for (const std::string& spelling : {text, "4x" + text}) {
      if (const std::optional<LinkMode> mode = parse_link_mode(spelling)) return mode;
    }
    throw wrong(link_column, "a link such as 4xNDR, 2xHDR or EDR");
  }

  const TextFile& file_;
  const Header& header_;
  const Row& row_;
};

}  // namespace

Plan parse_plan(const TextFile& file) {
  const Header header = header_of(file);
  Plan plan{file.path};
  const auto open_quote = for_each_row(file.content, header.separator, [&](const Row& row) {
    const RowReader reader(file, header, row);
    if (reader.holds_a_cable()) plan.cables.push_back(reader.cable());
    return true;
  });
  if (open_quote) throw file.error_at(*open_quote, "a quotation mark is never closed");
  if (plan.cables.empty()) throw file.error_at(header.row.line, "no cable follows the headings");
  return plan;
}

Plan read_plan(const std::string& path) { return parse_plan(read_text_file(path, largest_plan)); }

}  // namespace ibconform::cabling
