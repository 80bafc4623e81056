#include "tools/lab/behaviour/discrepancies.h"

#include <fmt/core.h>
#include <infiniband/umad_sm.h>
#include <infiniband/umad_types.h>

#include <cstring>
#include <set>

#include "harness/base/text.h"
#include "harness/wire/mad.h"
#include "harness/wire/records.h"

namespace ibconform::lab {
namespace {

using Changes = std::vector<FieldChange>;
using NamedRecords = std::vector<std::pair<std::string, Bytes>>;

constexpr uint16_t congestion_key_info = 0x12;

const Layout envelope_layout{
    "",
    0,
    Envelope::size,
    {&Envelope::sl, &Envelope::has_grh, &Envelope::pkey_index, &Envelope::qp, &Envelope::qkey,
     &Envelope::timeout, &Envelope::retries}};
const Layout header_layout{
    "",
    0,
    SaHeader::size,
    {&SaHeader::base_version, &SaHeader::class_version, &SaHeader::method, &SaHeader::status,
     &SaHeader::attribute, &SaHeader::modifier, &SaHeader::rmpp_flags, &SaHeader::sm_key,
     &SaHeader::attribute_offset, &SaHeader::component_mask}};
const Layout sa_notice_layout{"",
                              0,
                              Notice::size,
                              {&Notice::is_generic, &Notice::type, &Notice::producer_type,
                               &Notice::issuer_lid, &Notice::issuer_gid}};
constexpr FieldOf<Layout, Hex<uint64_t>> cc_key{"CC_Key", 0, 64, no_mask, Nature::secret};
const Layout cc_key_layout{"", 0, sizeof(Programmed::data), {&cc_key}};
const Layout unknown_layout{};

// A block of a table is shown by the first entry that differs.
FieldChange change_of_block(const Layout& layout, const Field& field, ByteView a, ByteView b) {
  const bool is_lft = &layout == &LinearForwardingRecord::layout;
  const size_t bits = is_lft ? 8 : &layout == &SlToVlRecord::layout ? 4 : 16;
  const auto entry = [&](ByteView record, size_t index) {
    return read_bits(record, field.offset + index * bits, bits);
  };
  size_t index = 0;
  while (entry(a, index) == entry(b, index)) ++index;
  const auto text = [&](ByteView record) {
    if (!is_lft) return fmt::format("{:#x} in entry {}", entry(record, index), index);
    const size_t first =
        LinearForwardingRecord::block_num.read(record) * LinearForwardingRecord::lids_per_block;
    return fmt::format("port {} for LID {}", entry(record, index), first + index);
  };
  return {.field = std::string(field.name), .before = text(a), .after = text(b)};
}

void compare_fields(const Layout& layout, const std::string& row, ByteView a, ByteView b,
                    Changes& changes) {
  for (const Field* field : layout.fields) {
    if (field->equal_in(a, b)) continue;
    const bool is_block = field->to_text == &Codec<Bytes>::text && field->nature != Nature::secret;
    changes.push_back(
        is_block ? change_of_block(layout, *field, a, b)
                 : FieldChange{"", std::string(field->name), field->text_in(a), field->text_in(b)});
    changes.back().row = row;
    changes.back().declared = field;
  }
}

// The first byte that differs, of those that no field covers.
void compare_the_rest(const Layout& layout, const std::string& row, Bytes a, Bytes b,
                      Changes& changes) {
  for (const Field* field : layout.fields) field->store(b, field->value_in(a));
  const auto [one, other] = std::mismatch(a.begin(), a.end(), b.begin(), b.end());
  if (one == a.end() && other == b.end()) return;
  const auto text = [place = one - a.begin()](const Bytes& bytes, Bytes::iterator at) {
    if (at == bytes.end()) return count_of(bytes.size(), "byte");
    return fmt::format("{:#04x} in byte {}", *at, place);
  };
  changes.push_back(
      {row, layout.fields.empty() ? "data" : "reserved", text(a, one), text(b, other)});
}

// Records with one name are told apart by their order.
void number_namesakes(NamedRecords& records) {
  std::map<std::string, size_t> seen;
  for (auto& [name, bytes] : records) {
    if (const size_t count = ++seen[name]; count > 1) name += fmt::format(" #{}", count);
  }
}

using CompareRecord = std::function<void(const std::string&, const Bytes&, const Bytes&)>;

void compare_records(NamedRecords before, NamedRecords after, bool in_order,
                     const CompareRecord& compare, Changes& changes) {
  number_namesakes(before);
  number_namesakes(after);
  std::map<std::string, Bytes> left(after.begin(), after.end());
  bool are_the_same_ones = before.size() == after.size();
  for (const auto& [name, bytes] : before) {
    const auto other = left.extract(name);
    if (!other) {
      changes.push_back({name, "presence", "there", "missing"});
      are_the_same_ones = false;
    } else if (bytes != other.mapped()) {
      compare(name, bytes, other.mapped());
    }
  }
  for (const auto& [name, bytes] : left) changes.push_back({name, "presence", "missing", "there"});
  for (size_t at = 0; in_order && are_the_same_ones && at < before.size(); ++at) {
    if (before[at].first == after[at].first) continue;
    changes.push_back(
        {fmt::format("record {}", at + 1), "order", before[at].first, after[at].first});
    return;
  }
}

CompareRecord whole_records(const Layout& layout, Changes& changes) {
  return [&layout, &changes](const std::string& row, const Bytes& a, const Bytes& b) {
    compare_fields(layout, row, a, b, changes);
    compare_the_rest(layout, row, a, b, changes);
  };
}

struct SaMessage {
  explicit SaMessage(ByteView bytes)
      : envelope(bytes.first(Envelope::size)),
        header(SaHeader::from(bytes.subspan(Envelope::size))),
        payload(bytes.subspan(Envelope::size + SaHeader::size)) {}

  void compare_head(const SaMessage& other, const std::string& row, Changes& changes) const {
    compare_fields(envelope_layout, row, envelope, other.envelope, changes);
    compare_fields(header_layout, row, header.bytes, other.header.bytes, changes);
  }

  // What is no table is one record, with all that follows it.
  NamedRecords records(const Layout& layout) const {
    const size_t offset = size_t{header[SaHeader::attribute_offset]} * 8;
    const size_t stride = header.uses_rmpp() && offset > 0 ? offset : payload.size();
    NamedRecords all;
    for (size_t at = 0; at < payload.size(); at += stride) {
      const ByteView part = payload.subspan(at, std::min(stride, payload.size() - at));
      Bytes record(part.begin(), part.end());
      record.resize(std::max(record.size(), layout.size));
      all.emplace_back(header.uses_rmpp() ? layout.describe_identity(record) : "", record);
    }
    return all;
  }

  ByteView envelope;
  SaHeader header;
  ByteView payload;
};

std::string status_in(ByteView answer) {
  return answer.empty() ? "no answer" : to_text(SaMessage(answer).header[SaHeader::status]);
}

Changes changes_in_answer(ByteView before, ByteView after) {
  if (status_in(before) != status_in(after)) {
    return {{"", "Status", status_in(before), status_in(after)}};
  }
  const SaMessage a(before);
  const SaMessage b(after);
  const Layout* known = layout_of(a.header[SaHeader::attribute]);
  const Layout& layout = known != nullptr ? *known : unknown_layout;
  Changes changes;
  compare_records(a.records(layout), b.records(layout), true, whole_records(layout, changes),
                  changes);
  // An empty table has no offset.
  if (a.payload.empty() == b.payload.empty()) a.compare_head(b, "", changes);
  return changes;
}

// The SA makes these up itself, and nothing defines their count, toggle or unused details.
bool is_about_a_gid(uint16_t number) {
  return number >= trap::port_up && number <= trap::group_deleted;
}

NamedRecords reports_in(ByteView bytes, uint16_t number) {
  constexpr size_t each = Envelope::size + ibconform::mad_size;
  NamedRecords all;
  for (; bytes.size() >= each; bytes = bytes.subspan(each)) {
    const Notice notice = Notice::from(SaMessage(bytes).payload);
    all.emplace_back(is_about_a_gid(number) ? "about " + to_text(notice[Notice::subject_gid]) : "",
                     Bytes(bytes.begin(), bytes.begin() + each));
  }
  return all;
}

Changes changes_in_reports(uint16_t number, ByteView before, ByteView after) {
  Changes changes;
  const auto compare = [&](const std::string& row, const Bytes& one, const Bytes& other) {
    const SaMessage a(one);
    const SaMessage b(other);
    a.compare_head(b, row, changes);
    if (is_about_a_gid(number)) {
      return compare_fields(sa_notice_layout, row, a.payload, b.payload, changes);
    }
    compare_fields(Notice::layout, row, a.payload, b.payload, changes);
    compare_the_rest(Notice::layout, row, {a.payload.begin(), a.payload.end()},
                     {b.payload.begin(), b.payload.end()}, changes);
  };
  compare_records(reports_in(before, number), reports_in(after, number), false, compare, changes);
  return changes;
}

// The SA's record that holds an attribute of the hardware, and where in it that begins.
std::pair<const Layout*, size_t> record_holding(uint32_t attribute) {
  switch (attribute) {
    case code_of_set(UMAD_CLASS_CONG_MGMT, congestion_key_info): return {&cc_key_layout, 0};
    case UMAD_SM_ATTR_PORT_INFO: return {&PortInfoRecord::layout, 4};
    case UMAD_SM_ATTR_SWITCH_INFO: return {&SwitchInfoRecord::layout, 4};
    case UMAD_SM_ATTR_SM_INFO: return {&SmInfoRecord::layout, 4};
    case UMAD_SM_ATTR_PKEY_TABLE: return {&PKeyTableRecord::layout, 8};
    case UMAD_SM_ATTR_GUID_INFO: return {&GuidInfoRecord::layout, 8};
    case UMAD_SM_ATTR_LINEAR_FT: return {&LinearForwardingRecord::layout, 8};
    case UMAD_SM_ATTR_MCAST_FT: return {&MulticastForwardingRecord::layout, 8};
    case UMAD_SM_ATTR_SLVL_TABLE: return {&SlToVlRecord::layout, 8};
    case UMAD_SM_ATTR_VL_ARB_TABLE: return {&VlArbitrationRecord::layout, 8};
    default: return {&unknown_layout, 0};
  }
}

std::string meaning_of_modifier(uint32_t attribute, uint32_t modifier) {
  const uint32_t high = modifier >> 16;
  const uint32_t low = modifier & 0xffff;
  switch (attribute) {
    case UMAD_SM_ATTR_SWITCH_INFO: return "";
    case UMAD_SM_ATTR_PORT_INFO:
      return fmt::format("port {}{}", low, high != 0 ? " with extended speeds" : "");
    case UMAD_SM_ATTR_PKEY_TABLE: return fmt::format("port {} block {}", high, low);
    case UMAD_SM_ATTR_VL_ARB_TABLE: return fmt::format("port {} block {}", low, high);
    case UMAD_SM_ATTR_GUID_INFO:
    case UMAD_SM_ATTR_LINEAR_FT: return fmt::format("block {}", modifier);
    case UMAD_SM_ATTR_MCAST_FT: return fmt::format("position {} block {}", high >> 12, low);
    case UMAD_SM_ATTR_SLVL_TABLE:
      return fmt::format("from port {} to port {}",
                         (high & 2) != 0 ? "any" : std::to_string(low >> 8),
                         (high & 1) != 0 ? "any" : std::to_string(low & 0xff));
    default: return fmt::format("modifier {:#x}", modifier);
  }
}

// Each has one more byte at its end, which says whether it was sent in this step.
NamedRecords sets_in(ByteView bytes, uint32_t attribute) {
  const auto [layout, start] = record_holding(attribute);
  NamedRecords all;
  for (Programmed set{}; bytes.size() >= sizeof set; bytes = bytes.subspan(sizeof set)) {
    std::memcpy(&set, bytes.data(), sizeof set);
    Bytes record(start);
    record.insert(record.end(), set.data.begin(), set.data.end());
    record.resize(std::max(record.size(), layout->size));
    record.push_back(set.is_of_this_step);
    if (attribute == UMAD_SM_ATTR_LINEAR_FT) {
      LinearForwardingRecord::block_num.write(record, set.modifier);
    }
    all.emplace_back(meaning_of_modifier(attribute, set.modifier), std::move(record));
  }
  return all;
}

Changes changes_in_hardware(uint32_t attribute, ByteView before, ByteView after) {
  Changes changes;
  const auto compare = [&](const std::string& row, Bytes a, Bytes b) {
    const auto how = [](const Bytes& set) { return set.back() != 0 ? "sent" : "left alone"; };
    const FieldChange sending{row, "sending", how(a), how(b)};
    b.back() = a.back();
    if (a == b) return changes.push_back(sending);
    whole_records(*record_holding(attribute).first, changes)(row, a, b);
  };
  if (attribute != envelope_of_sets) {
    compare_records(sets_in(before, attribute), sets_in(after, attribute), false, compare, changes);
  } else if (!before.empty() && !after.empty()) {
    compare_fields(envelope_layout, "", before, after, changes);
  }
  return changes;
}

Changes changes_in(const Sample& sample, const std::string& before, const std::string& after) {
  switch (sample.channel) {
    case Channel::hardware:
      return changes_in_hardware(sample.code, view_of(before), view_of(after));
    case Channel::answer: return changes_in_answer(view_of(before), view_of(after));
    case Channel::report: return changes_in_reports(sample.code, view_of(before), view_of(after));
    case Channel::file: return changes_in_file(sample.attribute, before, after);
    case Channel::process: break;
  }
  return {{"", "state", '"' + before + '"', '"' + after + '"'}};
}

// Those that both sides reached, and left in the same state.
std::set<uint32_t> steps_alike(const Transcript& before, const Transcript& after) {
  std::set<uint32_t> steps;
  for (const auto& [key, sample] : before) {
    if (sample.channel != Channel::process || sample.attribute != state_of_sms) continue;
    const auto other = after.find(key);
    if (other != after.end() && other->second.value == sample.value) steps.insert(sample.step);
  }
  return steps;
}

}  // namespace

std::string Discrepancy::group() const {
  return fmt::format("{} {} {}", channel_names.at(raw(sample.channel)), sample.attribute, field);
}

std::vector<Discrepancy> discrepancies(const Transcript& before, const Transcript& after) {
  const std::set<uint32_t> steps = steps_alike(before, after);
  std::vector<Discrepancy> all;
  const auto add = [&](const std::string& key, const Sample& sample, const std::string& a,
                       const std::string& b) {
    if (a == b || (sample.channel != Channel::process && !steps.contains(sample.step))) return;
    const Sample about{sample.channel,   sample.code, sample.fields, sample.step,   sample.serial,
                       sample.attribute, sample.when, sample.object, sample.request};
    for (FieldChange& change : changes_in(sample, a, b)) {
      all.push_back({std::move(change), key, about});
    }
  };
  const auto absence_counts = [](const Sample& sample) {
    return sample.channel != Channel::answer && sample.channel != Channel::process;
  };
  for (const auto& [key, sample] : before) {
    const auto other = after.find(key);
    if (other != after.end()) {
      add(key, sample, sample.value, other->second.value);
    } else if (absence_counts(sample)) {
      add(key, sample, sample.value, "");
    }
  }
  for (const auto& [key, sample] : after) {
    if (absence_counts(sample) && !before.contains(key)) add(key, sample, "", sample.value);
  }
  return all;
}

}  // namespace ibconform::lab
