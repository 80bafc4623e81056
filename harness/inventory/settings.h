// The lasting fields of a record, of which a source may have given only some.
#pragma once

#include "harness/wire/topology_records.h"

namespace ibconform {

// The fields that an inventory keeps as settings: not transient, not secret, and not held
// elsewhere in it. For NodeRecord, PortInfoRecord and SwitchInfoRecord.
const std::vector<const Field*>& setting_fields(const Layout& layout);

template <class R>
struct Settings {
  R values;            // Zero in every field that is not known.
  uint64_t known = 0;  // A bit for each of setting_fields(), in order.

  static Settings of(const R& record);

  bool has(size_t index) const { return (known & bit(index)) != 0; }
  template <class T>
  auto get(const FieldOf<R, T>& field) const -> std::optional<decltype(values[field])> {
    if (!has(index_of(field))) return std::nullopt;
    return values[field];
  }
  // These two ignore a field that is not a setting.
  void set(const Field& field, uint64_t value);
  void forget(const Field& field);

  bool operator==(const Settings&) const = default;

 private:
  static size_t index_of(const Field& field);
};

}  // namespace ibconform
