#include "tools/lab/drills/drill.h"

#include <fmt/format.h>
#include <glob.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "harness/base/text.h"
#include "tools/lab/faults/catalogue.h"
#include "tools/lab/model/sm_config.h"
#include "tools/lab/network/smp_trouble.h"

namespace ibconform::lab {
namespace {

constexpr EmbeddedFile drill_files[] = {
#include "drills.inc"
};

struct Grammar {
  Verb verb;
  std::string_view word;
  Operand kind;
  size_t operands;
};

constexpr Grammar grammar[] = {
    {Verb::kill, "kill", Operand::sm, 1},
    {Verb::stop, "stop", Operand::sm, 1},
    {Verb::start, "start", Operand::sm, 1},
    {Verb::restart, "restart", Operand::sm, 1},
    {Verb::upgrade, "upgrade", Operand::sm, 1},
    {Verb::downgrade, "downgrade", Operand::sm, 1},
    {Verb::hand_over, "hand-over", Operand::sm, 1},
    {Verb::stall, "stall", Operand::sm, 1},
    {Verb::deafen, "deafen", Operand::sm, 1},
    {Verb::cut, "cut", Operand::cable, 1},
    {Verb::mend, "mend", Operand::cable, 1},
    {Verb::flap, "flap", Operand::cable, 1},
    {Verb::swap, "swap", Operand::cable, 2},
    {Verb::power_off, "power-off", Operand::node, 1},
    {Verb::power_on, "power-on", Operand::node, 1},
    {Verb::reboot, "reboot", Operand::node, 1},
    {Verb::replace, "replace", Operand::node, 1},
    {Verb::leave, "leave", Operand::node, 1},
    {Verb::ignore, "ignore", Operand::smp, 3},
    {Verb::refuse, "refuse", Operand::smp, 3},
    {Verb::split, "split", Operand::none, 0},
    {Verb::join, "join", Operand::none, 0},
    {Verb::add_partitions, "add-partitions", Operand::count, 1},
    {Verb::remove_partitions, "remove-partitions", Operand::none, 0},
    {Verb::set, "set", Operand::option, 2},
    {Verb::fault, "fault", Operand::fault, 1},
    {Verb::wait, "wait", Operand::count, 1},
    {Verb::undo, "undo", Operand::none, 0},
    {Verb::random, "random", Operand::count, 1},
};

const Grammar& grammar_of(Verb verb) { return *std::ranges::find(grammar, verb, &Grammar::verb); }

size_t count_in(std::string_view word) {
  const auto count = parse_number(word);
  if (count && *count >= 1 && *count <= most_steps) return *count;
  throw UsageError(fmt::format("'{}' is not a number from 1 to {}", word, most_steps));
}

void require_option(const std::string& name, const std::string& value) {
  const OptionLine line = parse_sm_config({"", name + ' ' + value}, {}).lines.at(0);
  if (line.left_out || line.cut || line.name != name || names_input_file(name) ||
      name == "sm_priority") {
    throw UsageError("a drill cannot set this option");
  }
  if (line.value != value) throw UsageError("an options file cannot hold this value");
}

// The text up to the first of these characters that is not between double quotes.
std::string_view up_to_unquoted(std::string_view text, std::string_view ends) {
  bool quoted = false;
  for (size_t at = 0; at < text.size(); ++at) {
    if (!quoted && ends.find(text[at]) != ends.npos) return text.substr(0, at);
    if (text[at] == '"') quoted = !quoted;
  }
  if (quoted) throw UsageError("a quote is not closed");
  return text;
}

// Between quotes, two quotes stand for one.
std::string take_operand(std::string_view& text) {
  const std::string_view word = up_to_unquoted(text, " \t");
  text = trim(text.substr(word.size()));
  std::string operand;
  bool quoted = false;
  for (size_t at = 0; at < word.size(); ++at) {
    if (word[at] != '"') {
      operand += word[at];
    } else if (quoted && word.substr(at).starts_with("\"\"")) {
      operand += word[at++];
    } else {
      quoted = !quoted;
    }
  }
  if (operand.empty()) throw UsageError("there is nothing between the quotes");
  return operand;
}

std::string in_quotes_if_need_be(const std::string& operand) {
  if (operand.find_first_of(" \t;#\"") == operand.npos) return operand;
  std::string text;
  for (const char each : operand) text.append(each == '"' ? 2 : 1, each);
  return '"' + text + '"';
}

Act parse_act(std::string_view text) {
  const std::string word = lower_case(take_word(text));
  const auto* rule = std::ranges::find(grammar, word, &Grammar::word);
  if (rule == std::end(grammar)) {
    std::vector<std::string_view> words;
    for (const Grammar& each : grammar) words.push_back(each.word);
    throw UsageError(fmt::format("there is no event '{}'; there are {}", word.substr(0, 40),
                                 fmt::join(words, ", ")));
  }
  Act act{rule->verb};
  while (!text.empty()) {
    const std::string operand = take_operand(text);
    const bool is_option = rule->kind == Operand::option && act.operands.empty();
    act.operands.push_back(operand.starts_with('@') || is_option ? lower_case(operand) : operand);
  }
  act.cold = (act.verb == Verb::start || act.verb == Verb::restart) && act.operands.size() == 2 &&
             lower_case(act.operands[1]) == "cold";
  if (act.cold) act.operands.pop_back();
  if (act.operands.size() != rule->operands) {
    throw UsageError(fmt::format("'{}' takes {}", word, count_of(rule->operands, "operand")));
  }
  if (rule->kind == Operand::count) count_in(act.operands[0]);
  if (rule->kind == Operand::option) require_option(act.operands[0], act.operands[1]);
  if (rule->kind == Operand::smp) parse_smp_kind(act.operands[1], act.operands[2]);
  if (rule->kind == Operand::fault) faults::validate(act.operands[0]);
  return act;
}

std::string written(const Step& step, bool with_quotes) {
  std::vector<std::string> acts;
  for (Act act : step.acts) {
    if (act.verb == Verb::set && names_a_key(act.operands[0])) act.operands[1] = "(hidden)";
    std::string& text = acts.emplace_back(grammar_of(act.verb).word);
    for (const std::string& operand : act.operands) {
      text += ' ' + (with_quotes ? in_quotes_if_need_be(operand) : operand);
    }
    if (act.cold) text += " cold";
  }
  return printable(fmt::format("{}", fmt::join(acts, "; ")));
}

class DrillReader {
 public:
  explicit DrillReader(Drill& drill) : drill_(drill) {}

  void read(const Line& line) {
    std::string_view rest = line.text;
    const std::string word = lower_case(take_word(rest));
    if (word == "about") {
      drill_.about = printable(rest);
      return;
    }
    rest = trim(rest.substr(0, rest.find('#')));
    if (word == "with" && lower_case(rest) == "@standby") {
      drill_.with_standby = true;
    } else if (word == "repeat") {
      if (open_line_ != 0) throw UsageError("one 'repeat' cannot hold another");
      open_line_ = line.number;
      first_ = drill_.steps.size();
      times_ = count_in(rest);
    } else if (word == "end" && rest.empty()) {
      close_repeat();
    } else {
      add(parse_step(up_to_unquoted(line.text, "#")), line.number);
    }
  }

  size_t open_line() const { return open_line_; }

 private:
  void add(Step step, size_t line) {
    if (drill_.steps.size() == most_steps) {
      throw UsageError(fmt::format("a drill may have {} steps", most_steps));
    }
    step.line = line;
    for (const Act& act : step.acts) {
      drill_.from_old |= act.verb == Verb::upgrade || act.verb == Verb::downgrade;
      drill_.with_standby |= std::ranges::count(act.operands, "@standby") > 0;
    }
    drill_.steps.push_back(std::move(step));
  }

  void close_repeat() {
    if (std::exchange(open_line_, 0) == 0) throw UsageError("this 'end' has no 'repeat'");
    const std::vector<Step> body(drill_.steps.begin() + static_cast<ptrdiff_t>(first_),
                                 drill_.steps.end());
    for (size_t round = 1; round < times_; ++round) {
      for (const Step& step : body) add(step, step.line);
    }
  }

  Drill& drill_;
  size_t open_line_ = 0;
  size_t first_ = 0;
  size_t times_ = 0;
};

std::vector<TextFile> drill_files_matching(const std::string& pattern) {
  std::vector<TextFile> files = built_in_drills();
  std::erase_if(files, [&](const TextFile& file) { return !glob_matches(pattern, file.path); });
  if (!files.empty()) return files;
  std::vector<std::string> paths{pattern};
  if (pattern != "-" && !std::filesystem::exists(pattern)) {
    glob_t found{};
    glob(pattern.c_str(), 0, nullptr, &found);
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
    globfree(&found);
  }
  if (paths.empty()) {
    throw UsageError(fmt::format(
        "--drill {} matches no drill and no file; `ibconform drills` lists the drills", pattern));
  }
  for (const std::string& path : paths) files.push_back(read_text_file(path, mebibyte));
  return files;
}

}  // namespace

Operand Act::kind() const { return grammar_of(verb).kind; }

bool Step::has(Verb verb) const { return std::ranges::count(acts, verb, &Act::verb) > 0; }

std::string Step::text() const { return written(*this, false); }

std::string Step::line_text() const { return written(*this, true); }

UsageError Drill::error_at(const Step& step, std::string_view problem) const {
  return TextFile{path}.error_at(step.line, problem);
}

Step parse_step(std::string_view text) {
  constexpr size_t most_acts = 100;
  Step step;
  while (!trim(text).empty()) {
    const std::string_view act = up_to_unquoted(text, ";");
    text.remove_prefix(std::min(act.size() + 1, text.size()));
    if (step.acts.size() == most_acts) {
      throw UsageError(fmt::format("a step may have {} events", most_acts));
    }
    step.acts.push_back(parse_act(trim(act)));
  }
  if (step.acts.size() > 1 && step.has(Verb::random)) {
    throw UsageError("'random' needs a line of its own");
  }
  return step;
}

Drill parse_drill(const TextFile& file) {
  Drill drill{.name = printable(std::filesystem::path(file.path).stem().string()),
              .path = file.path};
  DrillReader reader(drill);
  for (const Line& line : file.lines()) {
    try {
      reader.read(line);
    } catch (const UsageError& error) {
      throw file.error_at(line.number, error.what());
    }
  }
  if (reader.open_line() != 0)
    throw file.error_at(reader.open_line(), "this 'repeat' has no 'end'");
  if (drill.steps.empty()) throw file.error_at(1, "the drill has no steps");
  return drill;
}

std::string file_text(const Drill& drill) {
  std::string text = "about " + drill.about + (drill.with_standby ? "\nwith @standby\n" : "\n");
  for (const Step& step : drill.steps) text += step.line_text() + '\n';
  return text;
}

std::vector<TextFile> built_in_drills() {
  std::vector<TextFile> files;
  for (const EmbeddedFile& file : drill_files) {
    files.push_back({std::filesystem::path(file.name).stem(), std::string(file.content)});
  }
  std::ranges::sort(files, {}, &TextFile::path);
  return files;
}

std::vector<Drill> drills_named(const std::vector<std::string>& patterns) {
  std::vector<Drill> drills;
  for (const std::string& pattern : patterns) {
    for (const TextFile& file : drill_files_matching(pattern)) {
      Drill drill = parse_drill(file);
      const auto namesake = std::ranges::find(drills, drill.name, &Drill::name);
      if (namesake == drills.end()) {
        drills.push_back(std::move(drill));
      } else if (namesake->path != drill.path) {
        throw UsageError(fmt::format("two drills are named {}: rename {}", drill.name, drill.path));
      }
    }
  }
  return drills;
}

}  // namespace ibconform::lab
