#include "tools/ibconform/cli/manual.h"

#include <fmt/format.h>

#include "harness/base/text.h"
#include "harness/base/version.h"

namespace ibconform {
namespace {

constexpr std::string_view man_opening = R"(.SH NAME
ibconform \- test an InfiniBand subnet manager and its subnet administrator
.SH SYNOPSIS
.B ibconform
.I command
.RI [ flags ]
.SH DESCRIPTION
.B ibconform
checks that the subnet administrator (SA) answers correctly, and that the fabric is still what it
was before an upgrade. It only reads, unless a flag or the command says otherwise, and undoes what
it writes. Flags follow the command. In place of an input file,
.B \-
is standard input.
.SH COMMANDS
)";

constexpr std::pair<std::string_view, std::string_view> man_examples[] = {
    {"Try everything on a simulated fabric, with no adapter and no root:",
     "  ibconform lab -- ibconform run --writes"},
    {"Before an upgrade, record the fabric and try the new SM on a twin of it:",
     "  ibconform snapshot --smkey-file key -o before.json --routes routes.json\n"
     "  ibconform rehearse before.json --opensm /opt/new/sbin/opensm"},
    {"After it, wait for the fabric to settle, check the SA, and compare with the record:",
     "  ibconform run --smkey-file key --inventory before.json \\\n"
     "      --wait-ready 300 --html after.html"},
    {"Find a host, and follow its route to another:",
     "  ibconform show node017 --smkey-file key\n"
     "  ibconform show node017 storage:2"},
    {"Compare the cables with an old, compressed scan:",
     "  zcat old.topo.gz | ibconform diff - before.json"},
    {"Stand in for osmtest in an old script:",
     "  ibconform osmtest -f c -i osmtest.dat\n"
     "  ibconform osmtest -f v -i osmtest.dat"},
};

constexpr std::string_view man_ending = R"(.SH EXIT STATUS
.TP
.B 0
Everything that was asked for ran, and nothing failed.
.TP
.B 1
Findings.
.TP
.B 2
Bad usage or a bad input file.
.TP
.B 3
No findings, but could not test.
.SH FILES
.TP
.I /dev/infiniband/umad*
The way to the SA. Whoever runs a command on the live fabric must be able to read and write the
port's device, which usually only root can. That also allows any other management packet, so give it
only to those who administer the fabric. The lab, and commands on saved files, need no device.
.TP
.IR prefix /share/doc/ibconform
The manual, a page for each topic.
.TP
.IR prefix /share/ibconform
The JSON schemas and the lab's fabrics.
.SH SEE ALSO
.BR opensm (8),
.BR saquery (8),
.BR ibnetdiscover (8),
.BR rping (1)
)";

constexpr std::string_view bash_script = R"(# Completion of ibconform for bash.
_ibconform() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD - 1]}} flags='' words=''
  COMPREPLY=()
  if ((COMP_CWORD == 1)); then
    flags='--help --version' words='{}'
  else
    case ${{COMP_WORDS[1]}} in
{}    esac
  fi
  if [[ $word == -* ]]; then words=$flags; fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _ibconform ibconform
)";

constexpr std::string_view zsh_script = R"(#compdef ibconform
local -a subcommands=(
{})
if ((CURRENT == 2)); then
  _describe command subcommands
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)";

std::string joined(const std::vector<std::string>& words, std::string_view between) {
  return fmt::to_string(fmt::join(words, between));
}

// One line that roff will not take for a request.
std::string roff_line(std::string_view text) {
  return "\\&" + with_backslashes(text, "\\-") + '\n';
}

std::string man_entry(const FlagFacts& flag) {
  const std::string name = flag.names.empty() ? flag.positional : joined(flag.names, ", ");
  const std::string value = flag.choices.empty() ? flag.value : joined(flag.choices, "|");
  return fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR{}\n{}", with_backslashes(name, "-"),
                     with_backslashes(value, "-"), flag.required ? " (required)" : "",
                     roff_line(flag.help));
}

std::string roff_block(std::string_view lines) {
  std::string text = ".PP\n.EX\n";
  while (!lines.empty()) text += roff_line(take_line(lines));
  return text + ".EE\n";
}

std::string man_section(const Command& command, std::string_view own_flags) {
  std::string text = fmt::format(".SS {}\n{}", command.name, roff_line(command.summary));
  for (const FlagFacts& flag : flags_of(command)) text += man_entry(flag);
  if (!own_flags.empty()) text += roff_block(own_flags);
  return text + ".PP\nExample:\n" + roff_block(command.example);
}

// Where it offers no words, bash falls back on file names.
std::string bash_case(const Command& command) {
  std::vector<std::string> names = {"--help"};
  std::string words;
  std::string values;
  for (const FlagFacts& flag : flags_of(command)) {
    names.insert(names.end(), flag.names.begin(), flag.names.end());
    if (flag.names.empty()) {
      words += joined(flag.choices, " ");
    } else if (!flag.value.empty()) {
      values += fmt::format("          {}) words={} ;;\n", joined(flag.names, " | "),
                            shell_word(joined(flag.choices, " ")));
    }
  }
  return fmt::format(
      "      {})\n        flags={} words={}\n        case $before in\n{}        esac\n        ;;\n",
      command.name, shell_word(joined(names, " ")), shell_word(words), values);
}

std::string zsh_action(const FlagFacts& flag) {
  if (!flag.choices.empty()) return '(' + joined(flag.choices, " ") + ')';
  if (flag.value == "DIR") return "_files -/";
  if (flag.value == "HOST") return "_hosts";
  return flag.value == "FILE" || flag.value == "PATH" || flag.names.empty() ? "_files" : " ";
}

std::string zsh_case(const Command& command) {
  std::string text = fmt::format("  {})\n    _arguments '--help[Show the flags]'", command.name);
  const auto add = [&](const std::string& rule) { text += " \\\n      " + shell_word(rule); };
  for (const FlagFacts& flag : flags_of(command)) {
    const char* repeats = flag.repeats ? "*" : "";
    if (flag.names.empty())
      add(fmt::format("{}:{}:{}", repeats, flag.positional, zsh_action(flag)));
    const std::string value =
        flag.value.empty()
            ? ""
            : fmt::format(":{}:{}", with_backslashes(flag.value, ":"), zsh_action(flag));
    for (const std::string& name : flag.names) {
      add(fmt::format("{}{}[{}]{}", repeats, name, with_backslashes(flag.help, "[]\\"), value));
    }
  }
  return text + "\n    ;;\n";
}

}  // namespace

std::string man_page(std::string_view osmtest_flags) {
  std::string text =
      fmt::format(".TH IBCONFORM 1 \"\" \"ibconform {}\"\n{}", version(), man_opening);
  for (const Command& command : commands())
    text += man_section(command, command.name == "osmtest" ? osmtest_flags : "");
  text += ".SH EXAMPLES\n";
  for (const auto& [job, lines] : man_examples)
    text += ".PP\n" + roff_line(job) + roff_block(lines);
  return text.append(man_ending);
}

std::string bash_completion() {
  std::vector<std::string> names;
  std::string cases;
  for (const Command& command : commands()) {
    names.push_back(command.name);
    cases += bash_case(command);
  }
  return fmt::format(bash_script, joined(names, " "), cases);
}

std::string zsh_completion() {
  std::string summaries;
  std::string cases;
  for (const Command& command : commands()) {
    summaries += fmt::format("  {}\n", shell_word(command.name + ':' + command.summary));
    cases += zsh_case(command);
  }
  return fmt::format(zsh_script, summaries, cases);
}

}  // namespace ibconform
