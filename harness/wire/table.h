// Any number of records of one type.
#pragma once

#include "harness/wire/field.h"

namespace ibconform {

class Table {
 public:
  explicit Table(const Layout& layout) : layout_(&layout) {}

  const Layout& layout() const { return *layout_; }
  size_t size() const { return data_.size() / layout_->size; }
  bool empty() const { return data_.empty(); }
  ByteView operator[](size_t index) const {
    return ByteView(data_).subspan(index * layout_->size, layout_->size);
  }
  // R must be the record of layout().
  template <class R>
  std::span<const R> as() const {
    static_assert(sizeof(R) == R::size && alignof(R) == 1);
    return {reinterpret_cast<const R*>(data_.data()), data_.size() / R::size};
  }

  void reserve(size_t records) { data_.reserve(records * layout_->size); }
  // Takes the record at the start of `record`, without its padding.
  void add(ByteView record) {
    data_.insert(data_.end(), record.data(), record.data() + layout_->size);
  }
  void append(const Table& more) {
    data_.insert(data_.end(), more.data_.begin(), more.data_.end());
  }

 private:
  const Layout* layout_;
  Bytes data_;
};

}  // namespace ibconform
