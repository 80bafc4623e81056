// An SA MAD, opened up so that a fault can change it.
#pragma once

#include "harness/wire/mad.h"
#include "harness/wire/records.h"

namespace ibconform::faults {

using RecordBytes = std::span<uint8_t>;

struct Message {
  SaHeader header;
  Bytes payload;

  // Anything but a table is padded to a whole MAD, so that every field can be read.
  static Message from(ByteView mad);
  Bytes bytes() const;
  bool operator==(const Message&) const = default;

  Method method() const { return header[SaHeader::method]; }
  Status status() const { return header[SaHeader::status]; }
  bool ok() const { return status() == Status::ok; }
  bool trusted() const { return header[SaHeader::sm_key] != 0; }
  bool is(const Layout& layout) const { return header[SaHeader::attribute] == layout.attribute; }
  bool is_query() const;
  bool is_table() const;

  uint64_t mask() const { return header[SaHeader::component_mask]; }
  bool names(const Field& field) const { return (mask() & field.mask) != 0; }
  void name(const Field& field) { header.set(SaHeader::component_mask, mask() | field.mask); }
  template <class... Fields>
  void unname(const Fields&... fields) {
    header.set(SaHeader::component_mask, mask() & ~(fields.mask | ...));
  }

  // The fields of the first record.
  template <class R, class T>
  auto operator[](const FieldOf<R, T>& field) const {
    return field.read(payload);
  }
  template <class R, class T>
  void set(const FieldOf<R, T>& field, const typename FieldOf<R, T>::Value& value) {
    field.write(payload, value);
  }
  template <class R, class T>
  void name(const FieldOf<R, T>& field, const typename FieldOf<R, T>::Value& value) {
    name(field);
    set(field, value);
  }

  // The reply to this request that echoes it, or an empty table if that is what OK means.
  Message answer(Status status) const;

  // None in a refusal, or in a table whose records cannot be told apart.
  std::vector<RecordBytes> records();
  // If this is the reply to a Get and its record goes, it becomes NO_RECORDS.
  void remove_if(const std::function<bool(RecordBytes)>& unwanted);
  // Only a table takes one.
  void add(ByteView record);
};

// The smallest change that makes a field wrong. A second call undoes the first.
void flip(const Field& field, RecordBytes record);

}  // namespace ibconform::faults
