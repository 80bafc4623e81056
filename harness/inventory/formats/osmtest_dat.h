// osmtest's inventory file, as the records that it lists.
#pragma once

#include "harness/base/files.h"
#include "harness/inventory/inventory.h"
#include "harness/wire/path_records.h"

namespace ibconform {

// A keyword of the file, and the bits of the record that it holds. Some span several fields.
struct DatKeyword {
  enum class Form { number, gid, port_state };
  std::string_view name;
  uint16_t offset;
  uint16_t width;
  Form form = Form::number;
  bool commented = false;  // osmtest writes it as a comment, and never reads it.
};

// In the order written, for NodeRecord, PortInfoRecord, PathRecord and LinkRecord. A node's
// description follows these, as the comment `# node_desc`.
std::span<const DatKeyword> dat_keywords(const Layout& layout);

// One block. A keyword that is left out is not to be compared.
template <class R>
struct DatBlock {
  R record;
  R given;  // All ones in the bits that the block gives, in comments too.
  size_t line = 0;

  bool has(const Field& field) const { return !field.zero_in(given.bytes); }
};

struct OsmtestDat {
  std::vector<DatBlock<NodeRecord>> nodes;
  std::vector<DatBlock<PortInfoRecord>> ports;
  std::vector<DatBlock<PathRecord>> paths;
  std::vector<DatBlock<LinkRecord>> links;
};

// osmtest's paths are all pairs: 243 MB for 648 hosts.
constexpr size_t max_osmtest_dat_bytes = 1024 * mebibyte;

// A name in which we wrote \xNN for bytes outside printable ASCII, with those bytes back.
std::string without_escapes(std::string_view name);

// The SA shows osmtest every faster link as QDR.
constexpr Knowledge osmtest_dat_knowledge{
    .exact_names = false, .hidden_cables = false, .fastest = Speed::qdr};

// Both throw UsageError with the line. M_Keys are dropped.
OsmtestDat parse_osmtest_dat(const TextFile& file);
Inventory inventory_of_osmtest_dat(const TextFile& file);

}  // namespace ibconform
