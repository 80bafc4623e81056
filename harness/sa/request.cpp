#include "harness/sa/request.h"

#include <fmt/core.h>

namespace ibconform {

bool Request::is_query() const {
  return method == Method::get || method == Method::get_table || method == Method::get_multi;
}

Asked::Asked(const Request& request)
    : method(to_text(request.method)), record(request.layout->name), text(request.describe()) {}

std::string Request::describe() const {
  std::string text = fmt::format("{}({})", to_text(method), layout->name);
  std::string fields = layout->describe(payload, mask);
  if (layout == &InformInfo::layout) {  // It has no mask: every field counts.
    for (const Field* field : layout->fields) {
      fields +=
          fmt::format("{}{}={}", fields.empty() ? "" : " ", field->name, field->text_in(payload));
    }
  }
  if (!fields.empty()) text += ' ' + fields;
  if (layout == &MultiPathRecord::layout) {
    for (size_t bit = layout->size * 8; bit + 128 <= payload.size() * 8; bit += 128) {
      text +=
          ' ' + to_text(Gid{read_bits(payload, bit, 64), Guid{read_bits(payload, bit + 64, 64)}});
    }
  }
  if (modifier != 0) text += fmt::format(" modifier={:#x}", modifier);
  if (trust == Trust::untrusted) text += " (untrusted)";
  if (trust == Trust::wrong_key) text += " (wrong key)";
  return text;
}

Bytes Request::encode(uint32_t tid, uint64_t sm_key) const {
  SaHeader header;
  header.set(SaHeader::base_version, 1)
      .set(SaHeader::management_class, sa_class)
      .set(SaHeader::class_version, sa_class_version)
      .set(SaHeader::method, method)
      .set(SaHeader::tid, tid)
      .set(SaHeader::attribute, layout->attribute)
      .set(SaHeader::modifier, modifier)
      .set(SaHeader::sm_key, sm_key)
      .set(SaHeader::attribute_offset, static_cast<uint16_t>((payload.size() + 7) / 8))
      .set(SaHeader::component_mask, mask);
  if (rmpp) header.set(SaHeader::rmpp_flags, rmpp_active);

  // The peer sees the true length of an RMPP message; any other fills one MAD.
  const size_t length = SaHeader::size + payload.size();
  Bytes mad(rmpp ? length : std::max(length, mad_size));
  std::ranges::copy(payload, std::ranges::copy(header.bytes, mad.begin()).out);
  return mad;
}

AnyQuery::AnyQuery(const Layout& layout) : request_{Method::get, &layout, Bytes(layout.size)} {}

AnyQuery& AnyQuery::where(const Field& field, ByteView value) {
  field.store(request_.payload, value);
  request_.mask |= field.mask;
  return *this;
}

AnyQuery& AnyQuery::like(const Field& field, ByteView record) {
  return where(field, field.value_in(record));
}

AnyQuery& AnyQuery::without(const Field& field) {
  request_.mask &= ~field.mask;
  return *this;
}

AnyQuery& AnyQuery::modifier(uint32_t value) {
  request_.modifier = value;
  return *this;
}

AnyQuery& AnyQuery::trust(Trust value) {
  request_.trust = value;
  return *this;
}

Request AnyQuery::request(Method method) const {
  Request request = request_;
  request.method = method;
  return request;
}

Request multipath_request(Query<MultiPathRecord> query, std::span<const Gid> sources,
                          std::span<const Gid> destinations) {
  Request request =
      query.where(MultiPathRecord::sgid_count, static_cast<uint8_t>(sources.size()))
          .where(MultiPathRecord::dgid_count, static_cast<uint8_t>(destinations.size()))
          .request(Method::get_multi);
  request.rmpp = true;
  for (const auto gids : {sources, destinations}) {
    for (const Gid gid : gids) {
      const size_t end = request.payload.size() * 8;
      request.payload.resize(request.payload.size() + 16);
      write_bits(request.payload, end, 64, gid.prefix);
      write_bits(request.payload, end + 64, 64, raw(gid.guid));
    }
  }
  return request;
}

}  // namespace ibconform
