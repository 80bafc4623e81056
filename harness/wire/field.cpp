#include "harness/wire/field.h"

#include <endian.h>

#include <cstring>
#include <stdexcept>

#include "harness/base/text.h"

namespace ibconform {
namespace {

void require_inside(size_t size, size_t offset, size_t width) {
  if (offset + width > size * 8) throw std::out_of_range("a field lies outside its record");
}

// Fields wider than 64 bits are always whole, aligned bytes.
template <class Byte>
std::span<Byte> block_of(const Field& field, std::span<Byte> record) {
  require_inside(record.size(), field.offset, field.width);
  return record.subspan(field.offset / 8, field.width / 8);
}

std::string describe_fields(const std::vector<const Field*>& fields, ByteView record) {
  std::string text;
  for (const Field* field : fields) {
    if (!text.empty()) text += ' ';
    text += std::string(field->name) + '=' + field->text_in(record);
  }
  return text;
}

}  // namespace

uint64_t read_bits(ByteView bytes, size_t offset, size_t width) {
  require_inside(bytes.size(), offset, width);
  uint64_t value = 0;
  if (width > 0 && offset % 8 + width <= 64 && offset / 8 + sizeof value <= bytes.size()) {
    std::memcpy(&value, &bytes[offset / 8], sizeof value);  // Nearly every field takes one load.
    return be64toh(value) << offset % 8 >> (64 - width);
  }
  while (width > 0) {
    const size_t left_in_byte = 8 - offset % 8;
    const size_t taken = std::min(width, left_in_byte);
    value = value << taken | ((bytes[offset / 8] >> (left_in_byte - taken)) & ((1U << taken) - 1));
    offset += taken;
    width -= taken;
  }
  return value;
}

void write_bits(std::span<uint8_t> bytes, size_t offset, size_t width, uint64_t value) {
  require_inside(bytes.size(), offset, width);
  while (width > 0) {
    const size_t left_in_byte = 8 - offset % 8;
    const size_t taken = std::min(width, left_in_byte);
    const size_t shift = left_in_byte - taken;
    const unsigned mask = ((1U << taken) - 1) << shift;
    width -= taken;
    uint8_t& byte = bytes[offset / 8];
    byte = static_cast<uint8_t>((byte & ~mask) | ((value >> width << shift) & mask));
    offset += taken;
  }
}

Bytes Field::value_in(ByteView record) const {
  if (width > 64) {
    const ByteView block = block_of(*this, record);
    return {block.begin(), block.end()};
  }
  Bytes value(value_size());
  write_bits(value, 0, value.size() * 8, read_bits(record, offset, width));
  return value;
}

void Field::store(std::span<uint8_t> record, ByteView value) const {
  if (width > 64) return Codec<Bytes>::write(*this, record, value);
  write_bits(record, offset, width, read_bits(value, 0, value.size() * 8));
}

bool Field::equal_in(ByteView a, ByteView b) const {
  if (width > 64) return std::ranges::equal(block_of(*this, a), block_of(*this, b));
  return read_bits(a, offset, width) == read_bits(b, offset, width);
}

bool Field::zero_in(ByteView record) const {
  if (width <= 64) return read_bits(record, offset, width) == 0;
  return std::ranges::all_of(block_of(*this, record), [](uint8_t byte) { return byte == 0; });
}

std::string Field::text_in(ByteView record) const {
  if (nature == Nature::secret) return zero_in(record) ? "0" : "(a key, withheld)";
  return to_text(*this, record);
}

std::string hex_text(const Field& field, ByteView record) {
  return "0x" + to_hex(field.value_in(record));
}

Gid Codec<Gid>::read(const Field& field, ByteView record) {
  return {read_bits(record, field.offset, 64), Guid{read_bits(record, field.offset + 64, 64)}};
}

void Codec<Gid>::write(const Field& field, std::span<uint8_t> record, Gid value) {
  write_bits(record, field.offset, 64, value.prefix);
  write_bits(record, field.offset + 64, 64, raw(value.guid));
}

std::string Codec<Gid>::text(const Field& field, ByteView record) {
  return to_text(read(field, record));
}

std::string Codec<std::string>::read(const Field& field, ByteView record) {
  const ByteView block = block_of(field, record);
  return {block.begin(), std::ranges::find(block, 0)};
}

void Codec<std::string>::write(const Field& field, std::span<uint8_t> record,
                               const std::string& value) {
  Codec<Bytes>::write(field, record, Bytes(value.begin(), value.end()));
}

std::string Codec<std::string>::text(const Field& field, ByteView record) {
  return '"' + printable(read(field, record)) + '"';
}

void Codec<Bytes>::write(const Field& field, std::span<uint8_t> record, ByteView value) {
  const std::span<uint8_t> block = block_of(field, record);
  std::ranges::fill(block, 0);
  std::copy_n(value.begin(), std::min(value.size(), block.size()), block.begin());
}

const Field* Layout::find(std::string_view field_name) const {
  const auto found = std::ranges::find(fields, field_name, &Field::name);
  return found == fields.end() ? nullptr : *found;
}

std::string Layout::describe(ByteView record, uint64_t mask) const {
  std::vector<const Field*> masked;
  for (const Field* field : fields) {
    if (field->mask & mask) masked.push_back(field);
  }
  return describe_fields(masked, record);
}

std::string Layout::describe_identity(ByteView record) const {
  return describe_fields(identity, record);
}

Bytes Layout::identity_of(ByteView record) const {
  Bytes key;
  for (const Field* field : identity) {
    for (const uint8_t byte : field->value_in(record)) key.push_back(byte);
  }
  return key;
}

void Layout::blank_secrets(std::span<uint8_t> record) const {
  for (const Field* field : fields) {
    if (field->nature == Nature::secret) field->store(record, Bytes(field->value_size()));
  }
}

}  // namespace ibconform
