#include "harness/bundle/framing.h"

#include "harness/wire/mad.h"
#include "harness/wire/records.h"

namespace ibconform {
namespace {

constexpr size_t smp_data_size = 64;

constexpr auto smp_parts = std::to_array<SmpPart>({
    {SmpAttribute::node_info, &NodeRecord::layout, 4, 40},
    {SmpAttribute::node_description, &NodeRecord::layout, 44, 64},
    {SmpAttribute::port_info, &PortInfoRecord::layout, 4, 64},
    {SmpAttribute::switch_info, &SwitchInfoRecord::layout, 4, 20},
    {SmpAttribute::sm_info, &SmInfoRecord::layout, 4, 21},
    {SmpAttribute::guid_info, &GuidInfoRecord::layout, 8, 64},
    {SmpAttribute::pkey_table, &PKeyTableRecord::layout, 8, 64},
    {SmpAttribute::sl_to_vl_table, &SlToVlRecord::layout, 8, 8},
    {SmpAttribute::vl_arbitration_table, &VlArbitrationRecord::layout, 8, 64},
    {SmpAttribute::linear_forwarding_table, &LinearForwardingRecord::layout, 8, 64},
    {SmpAttribute::multicast_forwarding_table, &MulticastForwardingRecord::layout, 8, 64},
});

// A wider stride is believed if the usual one does not fit, or if it leaves only zeros between.
bool may_be_misframed(const Framing& framing, ByteView payload) {
  const size_t usual = framing.layout->stride();
  if (framing.stride == usual || payload.size() % usual != 0) return false;
  for (size_t at = 0; at < payload.size(); ++at) {
    if (at % framing.stride >= framing.layout->size && payload[at] != 0) return true;
  }
  return false;
}

}  // namespace

size_t Framing::offset_of(size_t index) const { return SaHeader::size + index * stride; }

Framing framing_of(const Exchange& exchange) {
  const SaHeader request = SaHeader::from(exchange.request);
  const SaHeader header = SaHeader::from(exchange.answer);
  const Layout* layout = layout_of(request[SaHeader::attribute]);
  if (layout == &MultiPathRecord::layout) layout = &PathRecord::layout;
  if (!layout || exchange.answer.size() < SaHeader::size + layout->size ||
      header[SaHeader::status] != Status::ok || header[SaHeader::attribute] != layout->attribute) {
    return {};
  }
  if (request[SaHeader::method] == Method::get) return {layout, layout->size, 1};

  const ByteView payload = ByteView(exchange.answer).subspan(SaHeader::size);
  const size_t stride = size_t{header[SaHeader::attribute_offset]} * 8;
  if (!header.uses_rmpp() || stride < layout->size || payload.size() % stride != 0) return {};
  Framing framing{layout, stride, payload.size() / stride};
  framing.is_doubtful = may_be_misframed(framing, payload);
  return framing;
}

Bytes SmpPart::record_of(ByteView answer) const {
  Bytes record(layout->size);
  std::ranges::copy(answer.first(size), std::span(record).subspan(offset).begin());
  return record;
}

Bytes SmpPart::answer_of(ByteView record) const {
  Bytes answer(smp_data_size);
  std::ranges::copy(record.subspan(offset, size), answer.begin());
  return answer;
}

const SmpPart* part_in(const Exchange& smp) {
  if (smp.answer.size() != smp_data_size) return nullptr;
  const auto attribute = static_cast<SmpAttribute>(read_bits(smp.request, 0, 16));
  const auto* found = std::ranges::find(smp_parts, attribute, &SmpPart::attribute);
  return found == smp_parts.end() ? nullptr : found;
}

}  // namespace ibconform
