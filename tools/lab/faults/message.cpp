#include "tools/lab/faults/message.h"

namespace ibconform::faults {

Message Message::from(ByteView mad) {
  Message message{SaHeader::from(mad)};
  if (mad.size() > SaHeader::size) message.payload.assign(mad.begin() + SaHeader::size, mad.end());
  if (!message.is_table() || !message.ok()) {
    message.payload.resize(std::max(message.payload.size(), mad_size - SaHeader::size));
  }
  return message;
}

Bytes Message::bytes() const {
  Bytes mad(SaHeader::size + payload.size());
  std::ranges::copy(payload, std::ranges::copy(header.bytes, mad.begin()).out);
  return mad;
}

bool Message::is_query() const {
  return method() == Method::get || method() == Method::get_table || method() == Method::get_multi;
}

bool Message::is_table() const {
  return method() == Method::get_table_response || method() == Method::get_multi_response;
}

Message Message::answer(Status status) const {
  Message reply = *this;
  reply.header.set(SaHeader::method, response_to(method()))
      .set(SaHeader::status, status)
      .set(SaHeader::sm_key, 0);
  if (is(MultiPathRecord::layout)) {
    reply.header.set(SaHeader::attribute, PathRecord::layout.attribute);
  }
  if (reply.is_table()) reply.header.set(SaHeader::attribute_offset, 0);
  if (reply.is_table() && reply.ok()) {
    reply.header.set(SaHeader::rmpp_flags, rmpp_active);
    reply.payload.clear();
  }
  return reply;
}

std::vector<RecordBytes> Message::records() {
  const Layout* layout = layout_of(header[SaHeader::attribute]);
  if (!ok() || layout == nullptr) return {};
  const size_t stride = is_table() ? header[SaHeader::attribute_offset] * 8U : payload.size();
  if (stride < layout->size) return {};

  std::vector<RecordBytes> found;
  for (size_t start = 0; start + stride <= payload.size(); start += stride) {
    found.push_back(RecordBytes(payload).subspan(start, stride));
  }
  return found;
}

void Message::remove_if(const std::function<bool(RecordBytes)>& unwanted) {
  const std::vector<RecordBytes> all = records();
  if (all.empty()) return;
  if (!is_table()) {
    if (unwanted(all.front())) header.set(SaHeader::status, Status::no_records);
    return;
  }
  Bytes kept;
  for (const RecordBytes record : all) {
    if (!unwanted(record)) kept.insert(kept.end(), record.begin(), record.end());
  }
  payload = std::move(kept);
  if (payload.empty()) header.set(SaHeader::attribute_offset, 0);
}

void Message::add(ByteView record) {
  const Layout* layout = layout_of(header[SaHeader::attribute]);
  if (!ok() || !is_table() || layout == nullptr) return;
  Bytes padded(record.begin(), record.end());
  padded.resize(layout->stride());
  payload.insert(payload.end(), padded.begin(), padded.end());
  header.set(SaHeader::attribute_offset, static_cast<uint16_t>(layout->stride() / 8));
}

void flip(const Field& field, RecordBytes record) {
  // In text and in a block of entries the start is in use, and the end seldom is.
  const size_t last_bit = field.offset + (field.width > 128 ? 16 : field.width) - 1;
  write_bits(record, last_bit, 1, read_bits(record, last_bit, 1) ^ 1);
}

}  // namespace ibconform::faults
