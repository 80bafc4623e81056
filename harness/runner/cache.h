#pragma once

#include <map>
#include <memory>
#include <typeindex>

namespace ibconform {

// Values of any type, each made once. The type of the lambda that makes one is its key.
class Cache {
 public:
  template <class Make>
  auto& get(const Make& make) {
    using Value = decltype(make());
    std::shared_ptr<void>& kept = values_[typeid(Make)];
    if (!kept) kept = std::make_shared<Value>(make());
    return *static_cast<Value*>(kept.get());
  }

  void clear() { values_.clear(); }

 private:
  std::map<std::type_index, std::shared_ptr<void>> values_;
};

}  // namespace ibconform
