#include "harness/base/known_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <vector>

#include "harness/base/text.h"

namespace ibconform {
namespace {

using namespace std::string_view_literals;

struct Packing {
  std::string_view magic;
  std::string_view name;
  std::string_view command;
  size_t offset = 0;
};

constexpr auto compressions = std::to_array<Packing>({
    {"\x1f\x8b", "gzip", "zcat"},
    {"1AY&SY", "bzip2", "bzcat", 4},
    {"\xfd\x37zXZ\0"sv, "xz", "xzcat"},
    {"\x28\xb5\x2f\xfd", "zstd", "zstdcat"},
    {"\x04\x22\x4d\x18", "lz4", "lz4cat"},
});

constexpr auto archives = std::to_array<Packing>({
    {"PK\x03\x04", "zip", "unzip"},
    {"7z\xbc\xaf\x27\x1c", "7-Zip", "7z x"},
    {"ustar\0"sv, "tar", "tar -xf", 257},
    {"ustar  \0"sv, "tar", "tar -xf", 257},
});

struct KnownFile {
  std::string_view sign;  // A glob for one of its first lines, or what the file starts with.
  std::string_view name;
  std::string_view advice = {};
};

constexpr std::string_view takes_records =
    "`diff`, `show --inventory`, `run --inventory`, `rehearse` and `lab --topology` take it.";
constexpr std::string_view takes_inventories = "`diff` and `run --inventory` take an inventory.";
constexpr std::string_view takes_tables =
    "`ibconform routes` takes it, beside opensm-subnet.lst or the output of ibnetdiscover.";
constexpr std::string_view takes_subnet_list =
    "OpenSM writes opensm-subnet.lst into the same folder when its log_flags have the bit 0x40.";
constexpr std::string_view ibdiagnet_list =
    "ibdiagnet also writes ibdiagnet2.ibnetdiscover and ibdiagnet2.lst into its output folder.\n"
    "Either has the nodes and cables, and can be read. Older versions write only the .lst file.";

constexpr auto own_formats = std::to_array<KnownFile>({
    {"ibconform-inventory", "an inventory from `ibconform snapshot`", takes_records},
    {"ibconform-routes", "the routes from `ibconform snapshot --routes`",
     "`ibconform routes` and `show --routes` take it."},
    {"ibconform-results", "the results of an ibconform run",
     "`--baseline` and `ibconform merge` take it."},
    {"ibconform-bundle", "a bundle from `ibconform bundle`",
     "`--replay` takes it, as does any command that takes a record."},
    {"ibconform-mapping", "the mapping of an anonymised bundle"},
    {"ibconform-diff", "the report of `ibconform diff --json`"},
    {"ibconform-partitions", "the report of `ibconform partitions --json`"},
    {"ibconform-deviations", "a list of known deviations", "`--deviations` takes it."},
    {"ibconform-checks", "the catalogue from `ibconform list`"},
});

constexpr auto binary_files = std::to_array<KnownFile>({
    {"\x2b\x83\xe7\x8f", "a cache from `ibnetdiscover --cache`",
     "Turn it into text: ibnetdiscover --load-cache FILE > fabric.topo"},
    {"\xa1\xb2\xc3\xd4", "a packet capture", "Wireshark opens it."},
    {"\xd4\xc3\xb2\xa1", "a packet capture", "Wireshark opens it."},
});

// The first row that fits any line names the file. [[] and []] are brackets.
constexpr auto text_files = std::to_array<KnownFile>({
    {"<testsuite*", "a JUnit report"},
    {"<!doctype html*", "an HTML page"},
    {"ibconform-journal*", "an undo journal", "`ibconform cleanup` finds it by itself."},
    {"# * ibconform_*", "a file of Prometheus metrics"},
    {"*\"format\":*\"ibconform-*", "one of ibconform's JSON files", takes_inventories},
    {"define_node*", "an osmtest.dat", takes_records},

    {"{ * ports:* systemguid:*", "the .lst file of OpenSM or ibdiagnet", takes_records},
    {"# topology file: generated on *", "the output of ibnetdiscover", takes_records},
    {"[cs][aw] * 0x* - [cs][aw] *( '*", "the output of `ibnetdiscover -p`", takes_records},
    {"*: 0x* ports * devid 0x* vendid 0x*", "a list from ibnetdiscover -l, -H, -S or -R",
     "It has no ports and no cables; save the output without that flag."},
    {"[csr]*: 0x* ports * \"*", "a list from ibnodes, ibhosts, ibswitches or ibrouters",
     "It has no ports and no cables."},
    {"0x* \"*\" *[]] ==(*", "the output of `iblinkinfo -l`"},
    {"*[[]*[]] ==(*", "the output of iblinkinfo"},
    {"*record dump:*", "the output of saquery"},
    {"sa classportinfo:", "the output of saquery"},
    {"lid \"name\"", "the output of `saquery --list`"},
    {"ca '*'", "the output of ibstat", "It describes the adapters of one host."},
    {"ca: '*'", "the output of ibstat", "It describes the adapters of one host."},
    {"infiniband device '*' port * status:", "the output of ibstatus",
     "It describes the adapters of one host."},
    {"hca_id:*", "the output of ibv_devinfo", "It describes the adapters of one host."},
    {"sminfo: sm lid *", "the output of sminfo"},
    {"gid * lid start 0x*", "the output of ibaddr"},
    {"from * {0x*} portnum * lid *", "the output of ibtracert"},
    {"# port*counters*: *", "the output of perfquery"},
    {"# * info: [ld]*", "the output of smpquery"},
    {"## summary: * nodes checked*", "the output of ibqueryerrors"},
    {"errors for *\"*\"", "the output of ibqueryerrors"},

    {"unicast lids [[]0x*dr path*", "the output of dump_fts", takes_tables},
    {"unicast lids [[]0x*", "the output of ibroute or dump_lfts", takes_tables},
    {"unicast lids [[]*", "OpenSM's opensm-lfts.dump", takes_tables},
    {"multicast mlids [[]*", "the output of `dump_fts -M` or `ibroute -M`", takes_tables},
    {"dump_ucast_routes: switch*", "OpenSM's opensm.fdbs", takes_tables},
    {"*_dump_ucast_routes: switch*", "the .fdbs file of ibdiagnet or OpenSM", takes_tables},
    {"lid *: out port(s)*", "the .mcfdbs file of OpenSM or ibdiagnet", takes_tables},
    {"#in out : 0 *", "OpenSM's opensm-sl2vl.dump", takes_tables},
    {"switch: guid 0x*", "OpenSM's opensm-lid-matrix.dump", takes_subnet_list},
    {"mc group 0x*mgid=*", "OpenSM's opensm-sa.dump", takes_subnet_list},
    {"service record: id=*", "OpenSM's opensm-sa.dump", takes_subnet_list},
    {"0x???????????????? 0x???? 0x????", "OpenSM's cache guid2lid"},
    {"0x???????????????? 0x????????????????", "OpenSM's cache guid2mkey"},
    {"0x????????????????:* 0x????????????????:*", "OpenSM's cache neighbors"},
    {"0x???????????????? \"*\"", "a node name map", "--node-name-map takes it."},
    {"0x????????????????", "a list of GUIDs, such as OpenSM's root_guid_file"},
    {"*[]] 0x?? -> ibis_*", "the log of ibdiagnet", ibdiagnet_list},
    {"* ??:??:?? * [[]*[]] 0x?? -> *", "OpenSM's log"},

    {"start_nodes", "ibdiagnet's .db_csv file", ibdiagnet_list},
    {"#*: ib# *: sta *: physsta*", "ibdiagnet's .net_dump file", ibdiagnet_list},
    {"array set g {", "ibdiagnet's .db file", ibdiagnet_list},
    {"group pkey:0x*", "ibdiagnet's .pkey file", ibdiagnet_list},
    {"ibdiagnet fabric sm report", "ibdiagnet's .sm file", ibdiagnet_list},
    {"-i- discovering*", "the log of ibdiagnet", ibdiagnet_list},
    {"# this topology file was automatically generated by ibdm*",
     "a .topo file of IBDM, as ibdiagnet and UFM write it", ibdiagnet_list},
    {"*p[0-9]* -*-> *", "a .topo file of IBDM, as ibdiagnet and UFM write it", ibdiagnet_list},
    {"*startdevice,startport*", "an NDT file, which is UFM's plan of the cables"},
    {"*\"source_guid\"*", "a list of links from UFM's REST interface"},
    {"# this database file was automatically generated by ibdiag*", "a file from ibdiagnet",
     ibdiagnet_list},

    {"# device attributes options", "OpenSM's options file", "--opensm-config takes it."},
    {"routing_engine *", "OpenSM's options file", "--opensm-config takes it."},
    {"sm_priority *", "OpenSM's options file", "--opensm-config takes it."},
    {"subnet_prefix 0x*", "OpenSM's options file", "--opensm-config takes it."},
    {"log_flags 0x*", "OpenSM's options file", "--opensm-config takes it."},
    {"qos-ulps", "OpenSM's QoS policy file"},
    {"qos-levels", "OpenSM's QoS policy file"},
    {"[!#]*=*0x*:*;*", "OpenSM's partition file", "--partitions takes it."},
    {"[!#]*=*0x*:", "OpenSM's partition file", "--partitions takes it."},
});

// Comments too, since many tools sign their files there.
std::vector<std::string> first_lines(std::string_view text) {
  constexpr size_t most_lines = 300;
  constexpr size_t longest_line = 250;
  std::vector<std::string> lines;
  for (text = trim(text.substr(0, mebibyte)); !text.empty() && lines.size() < most_lines;) {
    lines.emplace_back(trim(take_line(text).substr(0, longest_line)));
    text = trim(text);
  }
  return lines;
}

std::string_view wanted_text(Wanted wanted) {
  switch (wanted) {
    case Wanted::record: return "a record of a fabric";
    case Wanted::routes: return "routes";
    case Wanted::results: return "the results of a run";
    case Wanted::deviations: return "a list of known deviations";
    case Wanted::bundle: return "a bundle";
    case Wanted::osmtest_dat: break;
  }
  return "an osmtest.dat";
}

[[noreturn]] void refuse_known(const std::string& place, const KnownFile& known, Wanted wanted) {
  throw UsageError(fmt::format("{}: this is {}, which cannot be read as {}\n{}{}{}", place,
                               known.name, wanted_text(wanted), known.advice,
                               known.advice.empty() ? "" : "\n", how_to_make(wanted)));
}

}  // namespace

Wanted wanted_as(std::string_view format) {
  if (format == "ibconform-routes") return Wanted::routes;
  if (format == "ibconform-bundle") return Wanted::bundle;
  if (format == "ibconform-results") return Wanted::results;
  return format == "ibconform-deviations" ? Wanted::deviations : Wanted::record;
}

std::string how_to_make(Wanted wanted) {
  switch (wanted) {
    case Wanted::record:
      return "To record the fabric: ibconform snapshot -o fabric.json\n"
             "Or, for its nodes and cables alone: ibnetdiscover > fabric.topo";
    case Wanted::routes:
      return "To save the routes: ibconform snapshot -o fabric.json --routes routes.json\n"
             "Or give both of these: ibnetdiscover > fabric.topo; dump_fts > tables.txt";
    case Wanted::results: return "To save results: ibconform run --json results.json";
    case Wanted::deviations: return "The manual's page on deviations shows how to write one.";
    case Wanted::bundle: return "To make one: ibconform bundle -o fabric.bundle.gz";
    case Wanted::osmtest_dat: break;
  }
  return "To write one: ibconform osmtest -f c -i osmtest.dat";
}

void refuse_packed(const TextFile& file) {
  const auto fits = [&](const Packing& packing) {
    return file.content.size() > packing.offset &&
           std::string_view(file.content).substr(packing.offset).starts_with(packing.magic);
  };
  if (const auto* found = std::ranges::find_if(compressions, fits); found != compressions.end()) {
    throw UsageError(fmt::format(
        "{0}: this is compressed with {1}\n"
        "Give - in its place, and pipe it in: {2} FILE | ibconform ...\n"
        "If it is an archive, unpack it and give a file from it: tar -xf FILE{3}",
        file.path, found->name, found->command,
        found == compressions.begin() ? "\nIf it is a bundle, give it to --replay." : ""));
  }
  if (const auto* found = std::ranges::find_if(archives, fits); found != archives.end()) {
    throw UsageError(
        fmt::format("{}: this is a {} archive\nUnpack it and give a file from it: {} FILE",
                    file.path, found->name, found->command));
  }
}

void refuse_by_name(const TextFile& file, Wanted wanted) {
  for (const KnownFile& known : binary_files) {
    if (file.content.starts_with(known.sign)) refuse_known(file.path, known, wanted);
  }
  const std::vector<std::string> lines = first_lines(file.content);
  const auto some_line_fits = [&](const std::string& sign) {
    return std::ranges::any_of(lines, [&](const auto& line) { return glob_matches(sign, line); });
  };
  for (const KnownFile& known : text_files) {
    if (!some_line_fits(std::string(known.sign))) continue;
    // Then it is of the right kind and damaged, and its reader has more to say.
    if (wanted == Wanted::record &&
        (known.advice == takes_records || known.advice == takes_inventories))
      return;
    refuse_known(file.path, known, wanted);
  }
}

void refuse_own_format(const std::string& place, std::string_view found, Wanted wanted) {
  for (const KnownFile& known : own_formats) {
    if (lower_case(trim(found)) == known.sign) refuse_known(place, known, wanted);
  }
}

}  // namespace ibconform
