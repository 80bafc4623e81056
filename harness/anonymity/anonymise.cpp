#include "harness/anonymity/anonymise.h"

#include <set>
#include <utility>

#include "harness/anonymity/pseudonyms.h"
#include "harness/base/json_document.h"
#include "harness/base/text.h"
#include "harness/bundle/concealment.h"
#include "harness/bundle/framing.h"
#include "harness/wire/records.h"

namespace ibconform {
namespace {

// Gives rising numbers others that rise too. The checks ask about the number next to one that they
// have seen, so neighbours stay neighbours, and others stay apart.
class Renumbering {
 public:
  explicit Renumbering(uint64_t start) : last_(start & ~uint64_t{1}) {}

  uint64_t next(uint64_t real) {
    const uint64_t gap = real - std::exchange(last_real_, real);
    return last_ += gap > 0 && gap < 4 ? gap : 4 + gap % 2;
  }

 private:
  uint64_t last_real_ = 0;
  uint64_t last_;
};

Bytes bytes_of(uint64_t number) {
  Bytes bytes(sizeof number);
  write_bits(bytes, 0, 64, number);
  return bytes;
}

std::string name_in(const Bytes& bytes) { return {bytes.begin(), std::ranges::find(bytes, 0)}; }

// Those that the nodes give in any case, and the one of the GUIDs that OpenSM assigns.
std::set<uint64_t> vendors_in(const Bundle& bundle) {
  std::set<uint64_t> vendors{0x001405};
  for (const Exchange& exchange : bundle.exchanges) {
    const Framing framing = framing_of(exchange);
    for (size_t index = 0; framing.layout == &NodeRecord::layout && index < framing.count;
         ++index) {
      const ByteView node = ByteView(exchange.answer).subspan(framing.offset_of(index));
      vendors.insert(NodeRecord::vendor_id.read(node));
    }
  }
  return vendors;
}

// Each kind of value must be given in rising order.
class NumberStandIns {
 public:
  NumberStandIns(std::set<uint64_t> vendors, uint32_t chance)
      : vendors_(std::move(vendors)),
        chance_(chance),
        serials_(uint64_t{0xa0} << 32 | chance),
        prefixes_(0xfec0'00a0'0000'0000 | chance) {}

  Bytes prefix(ByteView real) { return bytes_of(prefixes_.next(read_bits(real, 0, 64))); }

  // A site may have chosen the first three bytes too, so only a vendor's stay.
  Bytes guid(ByteView real) {
    const uint64_t oui = read_bits(real, 0, 24);
    if (std::exchange(last_real_oui_, oui) != oui) oui_ = vendors_.contains(oui) ? oui : oui_ + 1;
    return bytes_of(oui_ << 40 | serials_.next(read_bits(real, 0, 64)));
  }

  // The scope and the signature stay, as do IPoIB's P_Key and what marks a solicited-node group.
  // The rest may be a part of an address, or the subnet prefix.
  Bytes group(ByteView real) {
    constexpr uint64_t solicited = 0x1ff;
    const Gid mgid = McMemberRecord::mgid.read(real);
    const uint64_t head = mgid.prefix & ~uint64_t{is_for_ipoib(mgid) ? UINT16_MAX : UINT32_MAX};
    const uint64_t start = raw(mgid.guid) >> 24 == solicited ? solicited << 24 : 0x0a00'0000;
    Renumbering& tails = tails_.try_emplace({head, start}, start | chance_ >> 9).first->second;
    Bytes bytes(real.size());
    McMemberRecord::mgid.write(bytes, {head, Guid{tails.next(raw(mgid.guid))}});
    return bytes;
  }

 private:
  std::set<uint64_t> vendors_;
  uint32_t chance_;
  uint64_t last_real_oui_ = 0;
  uint64_t oui_ = 0;
  Renumbering serials_;
  Renumbering prefixes_;
  std::map<std::pair<uint64_t, uint64_t>, Renumbering> tails_;
};

Pseudonyms pseudonyms_for(const std::vector<FabricValue>& values, const std::string& host) {
  std::vector<std::string> names{host};
  for (const FabricValue& value : values) {
    if (value.kind == Reveals::name) names.push_back(name_in(value.bytes));
  }
  return Pseudonyms(names);
}

StandIns stand_ins_for(std::vector<FabricValue> values, NumberStandIns numbers,
                       const Pseudonyms& pseudonyms) {
  StandIns stand_ins = numbered(values);
  std::sort(values.begin(), values.end());
  for (const FabricValue& value : values) {
    if (value.kind == Reveals::guid) stand_ins[value] = numbers.guid(value.bytes);
    if (value.kind == Reveals::prefix) stand_ins[value] = numbers.prefix(value.bytes);
    if (value.kind == Reveals::gid) stand_ins[value] = numbers.group(value.bytes);
    if (value.kind != Reveals::name) continue;
    const std::string name = pseudonyms.of(name_in(value.bytes));
    (stand_ins[value] = Bytes(name.begin(), name.end())).resize(value.bytes.size());
  }
  return stand_ins;
}

Json mapping_entry(std::string_view kind, const std::string& real, const std::string& stand_in) {
  return {{"kind", kind}, {"stand_in", stand_in}, {"real", real}};
}

Json mapping_entry(const FabricValue& value, const Bytes& stand_in) {
  const auto entry = [&](std::string_view kind, const auto& text_of) {
    return mapping_entry(kind, text_of(value.bytes), text_of(stand_in));
  };
  if (value.kind == Reveals::name)
    return entry("name", [](const Bytes& bytes) { return printable(name_in(bytes)); });
  if (value.kind == Reveals::gid)
    return entry("MGID", [](ByteView bytes) { return to_text(McMemberRecord::mgid.read(bytes)); });
  const std::string_view of_no_field = value.kind == Reveals::guid ? "GUID" : "prefix";
  return entry(value.field ? value.field->name : of_no_field,
               [](ByteView bytes) { return "0x" + to_hex(bytes); });
}

// A device's name may tell its slot, or be the site's own.
void rename_devices(Bundle& bundle, JsonDocument& mapping) {
  std::map<std::string, std::string> names;
  const auto rename = [&](LocalPort& port) {
    const auto [known, is_new] = names.emplace(port.device, "hca" + std::to_string(names.size()));
    if (is_new) mapping.add_item(mapping_entry("device", known->first, known->second));
    port.device = known->second;
  };
  for (HostPort& each : bundle.host_ports) rename(each.local);
  for (PortReading& each : bundle.own_port) rename(each.port);
}

}  // namespace

std::string anonymise(Bundle& bundle, World& world) {
  bundle.visit.anonymised = true;
  const std::vector<FabricValue> values = values_in(bundle);
  const Pseudonyms pseudonyms = pseudonyms_for(values, bundle.visit.host);
  const StandIns stand_ins =
      stand_ins_for(values, {vendors_in(bundle), world.random()}, pseudonyms);
  conceal(bundle, stand_ins);

  JsonDocument mapping;
  mapping.add({{"format", "ibconform-mapping"}, {"version", 1}});
  mapping.start_list("values");
  const std::string host = std::exchange(bundle.visit.host, pseudonyms.of(bundle.visit.host));
  mapping.add_item(mapping_entry("host", host, bundle.visit.host));
  rename_devices(bundle, mapping);
  for (const auto& [value, stand_in] : stand_ins) {
    if (!value.field || value.field->nature != Nature::secret)
      mapping.add_item(mapping_entry(value, stand_in));
  }
  return mapping.finish();
}

}  // namespace ibconform
