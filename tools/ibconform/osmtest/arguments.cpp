#include <getopt.h>

#include "harness/base/edit_distance.h"
#include "harness/base/text.h"
#include "tools/ibconform/osmtest/osmtest.h"

namespace ibconform {

const char* const osmtest_flags = R"(osmtest's flags:
  -f, --flow FLOW         c  write the inventory      v  validate it
                          s  services                 e  event forwarding
                          m  multicast                t  traps 64 and 65
                          q  QoS tables               f  stress
                          a  v, s, e, m and q; the default
  -c, --create            The same as -f c
  -i, --inventory FILE    The inventory (default osmtest.dat)
  -g, --guid GUID         The local port, in hexadecimal
  -p, --port              List the local ports and exit
  -G, --grh               Send requests with a GRH
  -t, --timeout MS        How long to wait for each reply
  -w, --wait SECONDS      How long flow t waits for a port to come or go (default 10)
  -s, --stress N          Flow f asks for 1 ports, 2 tables, 3 or 4 paths
  -M, --Multicast_Mode N  3 and 4 also run out of MLIDs, and need --disruptive
  -d, --debug N           1 leaves out the paths of all pairs
  -l, --log_file FILE     Write the report there; the verdict stays on standard output
  -v, -V, -vf FLAGS       List every case
  -m, --max_lid LID       Accepted, and not needed
  -h, --help              Print this

Ours:
  --writes                Needed by flows a, s, e, m and t
  --disruptive            Needed by flow f
  --smkey KEY, --smkey-file FILE
                          The SA key. It is never guessed, not even as 1
  --junit FILE, --json FILE
                          Also write the results there
)";

const char* const osmtest_help_ending = R"(Example:
  ibconform osmtest -f c -i osmtest.dat
  ibconform osmtest -f v -i osmtest.dat --smkey-file key

Exit status: 0 PASS; FAIL with 1 findings, 2 bad usage or input, 3 could not test.
)";

namespace {

enum LongOnly { log_flags = 256, writes, disruptive, smkey, smkey_file, junit, json };

// The leading colon tells a missing value from an unknown flag.
constexpr const char* short_options = ":f:l:m:M:d:g:s:t:i:w:pcvGVh";
constexpr option long_options[] = {{"create", no_argument, nullptr, 'c'},
                                   {"debug", required_argument, nullptr, 'd'},
                                   {"flow", required_argument, nullptr, 'f'},
                                   {"wait", required_argument, nullptr, 'w'},
                                   {"inventory", required_argument, nullptr, 'i'},
                                   {"max_lid", required_argument, nullptr, 'm'},
                                   {"guid", required_argument, nullptr, 'g'},
                                   {"port", no_argument, nullptr, 'p'},
                                   {"help", no_argument, nullptr, 'h'},
                                   {"stress", required_argument, nullptr, 's'},
                                   {"grh", no_argument, nullptr, 'G'},
                                   {"Multicast_Mode", required_argument, nullptr, 'M'},
                                   {"timeout", required_argument, nullptr, 't'},
                                   {"verbose", no_argument, nullptr, 'v'},
                                   {"log_file", required_argument, nullptr, 'l'},
                                   {"vf", required_argument, nullptr, log_flags},
                                   {"V", no_argument, nullptr, 'V'},
                                   {"writes", no_argument, nullptr, writes},
                                   {"disruptive", no_argument, nullptr, disruptive},
                                   {"smkey", required_argument, nullptr, smkey},
                                   {"smkey-file", required_argument, nullptr, smkey_file},
                                   {"junit", required_argument, nullptr, junit},
                                   {"json", required_argument, nullptr, json},
                                   {}};

constexpr const char* see_help = "see ibconform osmtest --help";

UsageError unknown_flag(const std::string& word) {
  const std::string flag = word.substr(0, word.find('='));  // Its value may be a key.
  std::vector<std::string> names;
  for (const option* each = long_options; each->name && flag.size() > 2; ++each) {
    names.push_back(std::string("--") + each->name);
  }
  return UsageError(fmt::format("no such flag: {}; {}", flag, did_you_mean(flag, names, see_help)));
}

uint64_t number_of(int flag, const std::string& value, uint64_t least, uint64_t most) {
  const auto number = parse_number(value);
  if (number && *number >= least && *number <= most) return *number;
  throw UsageError(
      fmt::format("-{:c} takes a number from {} to {}, not {}", flag, least, most, value));
}

void take(OsmtestArguments& into, int flag, const std::string& value) {
  constexpr uint64_t day_in_seconds = 86'400;
  switch (flag) {
    case 'c': into.flow = "c"; break;
    case 'f': into.flow = value; break;
    case 'i': into.inventory = value; break;
    case 'l': into.log_file = value; break;
    case 'p': into.list_ports = true; break;
    case 'h': into.help = true; break;
    case 'd': into.with_paths &= number_of(flag, value, 0, 255) != 1; break;
    case 's': into.stress_kind = number_of(flag, value, 1, 4); break;
    case 'M': into.multicast_mode = number_of(flag, value, 1, 4); break;
    case 'w': into.wait_seconds = number_of(flag, value, 0, day_in_seconds); break;
    case 'v':
    case 'V':
    case log_flags: into.reports.verbose = true; break;
    case writes: into.level = std::max(into.level, Level::write); break;
    case disruptive: into.level = Level::disruptive; break;
    case smkey: into.connection.key = value; break;
    case smkey_file: into.connection.key_file = value; break;
    case junit: into.reports.junit = value; break;
    case json: into.reports.json = value; break;
    case 'G': into.connection.grh = true; break;
    case 't': into.connection.timeout_ms = number_of(flag, value, 1, 600'000); break;
    case 'g': {
      const auto guid = parse_hex(value);
      if (!guid) throw UsageError("-g takes a port GUID in hexadecimal, not " + value);
      if (*guid != 0) into.connection.port_guid = to_text(Guid{*guid});
      break;
    }
    default: break;
  }
}

}  // namespace

OsmtestArguments parse_osmtest_arguments(std::vector<std::string> words) {
  words.insert(words.begin(), "osmtest");
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  const int count = static_cast<int>(argv.size());
  argv.push_back(nullptr);

  OsmtestArguments arguments;
  for (int flag = 0;
       (flag = getopt_long_only(count, argv.data(), short_options, long_options, nullptr)) != -1;) {
    if (flag == '?') throw unknown_flag(argv[optind - 1]);
    if (flag == ':')
      throw UsageError(fmt::format("a value must follow {}; {}", argv[optind - 1], see_help));
    take(arguments, flag, optarg ? optarg : "");
  }
  if (optind < count) throw UsageError(fmt::format("osmtest takes only flags; {}", see_help));
  return arguments;
}

}  // namespace ibconform
