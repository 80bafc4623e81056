// Fields and records. Byte order lives here and nowhere else.
#pragma once

#include <algorithm>
#include <bit>

#include "harness/wire/types.h"

namespace ibconform {

// Offsets count bits from the most significant bit of the first byte. Widths are at most 64.
uint64_t read_bits(ByteView bytes, size_t offset, size_t width);
void write_bits(std::span<uint8_t> bytes, size_t offset, size_t width, uint64_t value);

// What a change in a field means.
enum class Nature : uint8_t { hardware, configuration, transient, secret };

// What a field may tell of whose fabric this is. An anonymised bundle replaces all but `nothing`.
enum class Reveals : uint8_t { nothing, guid, gid, prefix, name, anything };

// A number that reads best in hexadecimal: a mask, a key or an id.
template <class Number>
struct Hex {};

struct Field {
  std::string_view name;
  uint16_t offset;
  uint16_t width;
  uint64_t mask;  // Its component-mask bits; 0 where it has none.
  Nature nature;
  Reveals reveals;
  std::string (*to_text)(const Field&, ByteView record);

  // For code that treats all fields alike. A value is big-endian, in whole bytes.
  Bytes value_in(ByteView record) const;
  void store(std::span<uint8_t> record, ByteView value) const;
  bool equal_in(ByteView a, ByteView b) const;
  bool zero_in(ByteView record) const;
  // For people, and safe to print: secrets are withheld and text is escaped.
  std::string text_in(ByteView record) const;
  size_t value_size() const { return (width + 7U) / 8U; }
};

// How each C++ type sits in a field.
template <class T>
struct Codec {
  using Value = T;
  static T read(const Field& field, ByteView record) {
    const uint64_t bits = read_bits(record, field.offset, field.width);
    if constexpr (std::is_same_v<T, Rate>) {
      return Rate{static_cast<uint8_t>(bits)};
    } else {
      return static_cast<T>(bits);
    }
  }
  static void write(const Field& field, std::span<uint8_t> record, T value) {
    write_bits(record, field.offset, field.width, raw(value));
  }
  static std::string text(const Field& field, ByteView record) {
    if constexpr (std::is_integral_v<T>) {
      return std::to_string(raw(read(field, record)));
    } else {
      return to_text(read(field, record));
    }
  }
};

std::string hex_text(const Field& field, ByteView record);

template <class Number>
struct Codec<Hex<Number>> : Codec<Number> {
  static std::string text(const Field& field, ByteView record) { return hex_text(field, record); }
};

template <>
struct Codec<Gid> {
  using Value = Gid;
  static Gid read(const Field& field, ByteView record);
  static void write(const Field& field, std::span<uint8_t> record, Gid value);
  static std::string text(const Field& field, ByteView record);
};

// Text up to the first NUL, as raw as the fabric gave it.
template <>
struct Codec<std::string> {
  using Value = std::string;
  static std::string read(const Field& field, ByteView record);
  static void write(const Field& field, std::span<uint8_t> record, const std::string& value);
  static std::string text(const Field& field, ByteView record);
};

// A block of bytes. A short value is padded with zeros.
template <>
struct Codec<Bytes> {
  using Value = Bytes;
  static Bytes read(const Field& field, ByteView record) { return field.value_in(record); }
  static void write(const Field& field, std::span<uint8_t> record, ByteView value);
  static std::string text(const Field& field, ByteView record) { return hex_text(field, record); }
};

constexpr uint64_t bit(unsigned number) { return uint64_t{1} << number; }
constexpr uint64_t no_mask = 0;

// Unless its declaration says otherwise, a field that is wider than 32 bits may hold anything.
template <class T>
constexpr Reveals revealed_by(size_t width) {
  if (std::is_same_v<T, Guid>) return Reveals::guid;
  if (std::is_same_v<T, Gid>) return Reveals::gid;
  if (std::is_same_v<T, std::string>) return Reveals::name;
  return width > 32 ? Reveals::anything : Reveals::nothing;
}

// A field of record R that holds a T.
template <class R, class T>
struct FieldOf : Field {
  using Value = typename Codec<T>::Value;

  constexpr FieldOf(std::string_view name, uint16_t offset, uint16_t width, uint64_t mask = no_mask,
                    Nature nature = Nature::configuration)
      : FieldOf(name, offset, width, mask, revealed_by<T>(width), nature) {}
  constexpr FieldOf(std::string_view name, uint16_t offset, uint16_t width, uint64_t mask,
                    Reveals reveals, Nature nature = Nature::configuration)
      : Field{name, offset, width, mask, nature, reveals, &Codec<T>::text} {}

  Value read(ByteView record) const { return Codec<T>::read(*this, record); }
  void write(std::span<uint8_t> record, const Value& value) const {
    Codec<T>::write(*this, record, value);
  }
};

struct Layout {
  std::string_view name;
  uint16_t attribute;
  size_t size;  // In bytes, without padding.
  std::vector<const Field*> fields;
  std::vector<const Field*> identity;  // The fields that tell one record of a table from another.

  size_t stride() const { return (size + 7) / 8 * 8; }
  const Field* find(std::string_view field_name) const;
  // "LID=3 PortNum=1", for the fields with a bit in `mask`.
  std::string describe(ByteView record, uint64_t mask) const;
  std::string describe_identity(ByteView record) const;
  Bytes identity_of(ByteView record) const;
  void blank_secrets(std::span<uint8_t> record) const;
};

// The bytes of one record, read and written through its fields: `node[NodeRecord::lid]`.
template <class R, size_t Size>
struct Record {
  template <class T>
  using F = FieldOf<R, T>;
  static constexpr size_t size = Size;

  std::array<uint8_t, Size> bytes{};

  static R from(ByteView source) {
    R record;
    std::copy_n(source.begin(), std::min(Size, source.size()), record.bytes.begin());
    return record;
  }
  template <class T>
  auto operator[](const F<T>& field) const {
    return field.read(bytes);
  }
  template <class T>
  R& set(const F<T>& field, const typename F<T>::Value& value) {
    field.write(bytes, value);
    return static_cast<R&>(*this);
  }
  bool operator==(const Record&) const = default;
};

}  // namespace ibconform
