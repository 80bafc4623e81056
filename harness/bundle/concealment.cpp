#include "harness/bundle/concealment.h"

#include <set>

#include "harness/bundle/framing.h"
#include "harness/wire/mad.h"
#include "harness/wire/records.h"

namespace ibconform {
namespace {

using Replacement = std::function<Bytes(const FabricValue&)>;

constexpr size_t gid_size = 16;
constexpr uint8_t made_up_mark = 0xee;

// Every fabric has these, and the checks know them by heart. A change here changes how a replay
// looks requests up, and so needs a new version of the format.
bool is_common(const FabricValue& value) {
  const ByteView bytes = value.bytes;
  if (std::ranges::all_of(bytes, [](uint8_t byte) { return byte == 0; })) return true;
  if (value.kind == Reveals::guid) return read_bits(bytes, 0, 64) == UINT64_MAX;
  if (value.kind == Reveals::prefix) return read_bits(bytes, 0, 64) == link_local_prefix;
  if (value.kind != Reveals::gid) return false;
  const Gid mgid = McMemberRecord::mgid.read(bytes);
  const bool is_well_known =
      is_for_ipoib(mgid) && (mgid.prefix & UINT16_MAX) == 0 && raw(mgid.guid) <= UINT8_MAX;
  // The checks ask for the group beside a broadcast group, to see it missed.
  return is_well_known || is_ipoib_broadcast({mgid.prefix, Guid{raw(mgid.guid) | 1}});
}

Bytes replaced(const FabricValue& value, const Replacement& replacement) {
  if (value.kind != Reveals::gid || value.bytes[0] == 0xff)
    return is_common(value) ? value.bytes : replacement(value);
  const auto middle = value.bytes.begin() + gid_size / 2;
  Bytes gid = replaced({Reveals::prefix, {value.bytes.begin(), middle}}, replacement);
  std::ranges::copy(replaced({Reveals::guid, {middle, value.bytes.end()}}, replacement),
                    std::back_inserter(gid));
  return gid;
}

Replacement by_stand_ins(const StandIns& stand_ins) {
  return [&stand_ins](const FabricValue& value) {
    if (const auto found = stand_ins.find(value); found != stand_ins.end()) return found->second;
    Bytes mark(value.bytes.size(), made_up_mark);
    if (value.kind == Reveals::gid) mark[0] = 0xff;
    return mark;
  };
}

class RecordRewriter {
 public:
  RecordRewriter(const Layout& layout, bool anonymised)
      : kept_bits_(layout.size, anonymised ? 0 : 0xff) {
    for (const Field* field : layout.fields) {
      if (anonymised) field->store(kept_bits_, Bytes(field->value_size(), 0xff));
      if (field->nature == Nature::secret || (anonymised && field->reveals != Reveals::nothing))
        concealed_.push_back(field);
    }
  }

  bool conceals() const { return !concealed_.empty(); }

  // `record` may go on beyond its end.
  Bytes operator()(ByteView record, const Replacement& replacement) const {
    Bytes result(kept_bits_.size());
    std::ranges::transform(record, kept_bits_, result.begin(), std::bit_and());
    for (const Field* field : concealed_)
      field->store(result, replaced(value_of(*field, record), replacement));
    return result;
  }

 private:
  static FabricValue value_of(const Field& field, ByteView record) {
    if (field.nature == Nature::secret || field.reveals == Reveals::anything)
      return {Reveals::anything, field.value_in(record), &field};
    FabricValue value{field.reveals, field.value_in(record)};
    if (value.kind == Reveals::name)
      std::fill(std::ranges::find(value.bytes, 0), value.bytes.end(), 0);
    return value;
  }

  Bytes kept_bits_;
  std::vector<const Field*> concealed_;
};

void put_at(Bytes& mad, size_t offset, ByteView bytes) {
  std::ranges::copy(bytes, std::span(mad).subspan(offset).begin());
}

// As long as the MAD, with only its header. A part of a header is read as if zeros followed.
Bytes header_only(ByteView mad) {
  SaHeader header = SaHeader::from(mad);
  header.set(SaHeader::tid_high, 0).set(SaHeader::tid, 0);
  if (header[SaHeader::sm_key] != 0) header.set(SaHeader::sm_key, stand_in_for_sa_key);
  Bytes result(header.bytes.begin(), header.bytes.end());
  result.resize(mad.size());
  return result;
}

Bytes rewritten_request(ByteView mad, bool anonymised, const Replacement& replacement) {
  Bytes result = header_only(mad);
  const Layout* layout = layout_of(SaHeader::from(mad)[SaHeader::attribute]);
  if (!layout || mad.size() < SaHeader::size + layout->size) return result;
  put_at(result, SaHeader::size,
         RecordRewriter(*layout, anonymised)(mad.subspan(SaHeader::size), replacement));
  if (layout != &MultiPathRecord::layout) return result;
  for (size_t at = SaHeader::size + layout->size; at + gid_size <= mad.size(); at += gid_size) {
    const ByteView gid = mad.subspan(at, gid_size);
    const FabricValue value{Reveals::gid, {gid.begin(), gid.end()}};
    put_at(result, at, anonymised ? replaced(value, replacement) : value.bytes);
  }
  return result;
}

Bytes rewritten_answer(const Exchange& exchange, bool anonymised, const Replacement& replacement) {
  Bytes result = header_only(exchange.answer);
  const Framing framing = framing_of(exchange);
  if (!framing.layout) return result;
  const RecordRewriter rewrite(*framing.layout, anonymised);
  for (size_t index = 0; index < framing.count; ++index) {
    const size_t at = framing.offset_of(index);
    put_at(result, at, rewrite(ByteView(exchange.answer).subspan(at), replacement));
  }
  return result;
}

Bytes rewritten_smp(const Exchange& smp, bool anonymised, const Replacement& replacement) {
  const SmpPart* part = part_in(smp);
  if (!part) return {};
  return part->answer_of(
      RecordRewriter(*part->layout, anonymised)(part->record_of(smp.answer), replacement));
}

Gid rewritten_gid(Gid gid, const Replacement& replacement) {
  Bytes bytes(gid_size);
  McMemberRecord::mgid.write(bytes, gid);
  return McMemberRecord::mgid.read(replaced({Reveals::gid, bytes}, replacement));
}

bool has_values_to_conceal(const Framing& framing, bool anonymised) {
  return framing.layout && RecordRewriter(*framing.layout, anonymised).conceals();
}

// What cannot be concealed is left out, and a replay then skips whatever needs it.
void drop_unreadable(Bundle& bundle) {
  std::erase_if(bundle.exchanges, [&](const Exchange& each) {
    const Framing framing = framing_of(each);
    return framing.is_doubtful && has_values_to_conceal(framing, bundle.visit.anonymised);
  });
  std::erase_if(bundle.smps,
                [](const Exchange& each) { return !each.answer.empty() && !part_in(each); });
}

bool echoes_request(const Exchange& exchange) {
  return exchange.answer.size() > SaHeader::size &&
         std::ranges::equal(ByteView(exchange.answer).subspan(SaHeader::size),
                            ByteView(exchange.request).subspan(SaHeader::size));
}

void conceal_exchange(Exchange& exchange, bool anonymised, const Replacement& replacement) {
  const bool echoes = echoes_request(exchange);
  exchange.answer = rewritten_answer(exchange, anonymised, replacement);
  exchange.request = rewritten_request(exchange.request, anonymised, replacement);
  if (echoes)
    put_at(exchange.answer, SaHeader::size, ByteView(exchange.request).subspan(SaHeader::size));
}

}  // namespace

std::vector<FabricValue> values_in(const Bundle& bundle) {
  const bool anonymised = bundle.visit.anonymised;
  std::vector<FabricValue> values;
  std::set<FabricValue> seen;
  std::set<FabricValue> asked;  // An answer that only repeats these does not vouch for them.
  const Replacement note_asked = [&](const FabricValue& value) {
    return asked.insert(value).first->bytes;
  };
  const Replacement note = [&](const FabricValue& value) {
    if (!asked.contains(value) && seen.insert(value).second) values.push_back(value);
    return value.bytes;
  };
  if (anonymised) {
    for (const PortReading& reading : bundle.own_port) rewritten_gid(reading.port.gid, note);
    for (const HostPort& port : bundle.host_ports) rewritten_gid(port.local.gid, note);
  }
  for (const Exchange& smp : bundle.smps) rewritten_smp(smp, anonymised, note);
  for (const Exchange& exchange : bundle.exchanges) {
    const Framing framing = framing_of(exchange);
    if (framing.is_doubtful || !has_values_to_conceal(framing, anonymised)) continue;
    asked.clear();
    rewritten_request(exchange.request, anonymised, note_asked);
    rewritten_answer(exchange, anonymised, note);
  }
  return values;
}

StandIns numbered(const std::vector<FabricValue>& values) {
  StandIns stand_ins;
  std::map<const Field*, uint64_t> counts;
  for (const FabricValue& value : values) {
    if (value.kind != Reveals::anything) continue;
    Bytes& bytes = stand_ins[value] = Bytes(value.bytes.size());
    const size_t width = std::min<size_t>(bytes.size() * 8, 64);
    const uint64_t number = ++counts[value.field];
    // The checks turn a low bit of a key to get one that no port has.
    write_bits(bytes, 0, width, width < 64 ? number : stand_in_for_sa_key << 48 | number << 16);
  }
  return stand_ins;
}

void conceal(Bundle& bundle, const StandIns& stand_ins) {
  const bool anonymised = bundle.visit.anonymised;
  const Replacement replacement = by_stand_ins(stand_ins);
  drop_unreadable(bundle);
  for (Exchange& exchange : bundle.exchanges) conceal_exchange(exchange, anonymised, replacement);
  for (Exchange& smp : bundle.smps) smp.answer = rewritten_smp(smp, anonymised, replacement);
  if (!anonymised) return;
  for (PortReading& each : bundle.own_port)
    each.port.gid = rewritten_gid(each.port.gid, replacement);
  for (HostPort& each : bundle.host_ports)
    each.local.gid = rewritten_gid(each.local.gid, replacement);
  for (DrawnSample& sample : bundle.samples) {
    for (Guid& guid : sample.guids) guid = rewritten_gid({0, guid}, replacement).guid;
  }
}

Bytes concealed_request(ByteView mad, const StandIns& stand_ins, bool anonymised) {
  return rewritten_request(mad, anonymised, by_stand_ins(stand_ins));
}

}  // namespace ibconform
