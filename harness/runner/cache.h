#pragma once

#include <map>
#include <memory>
#include <typeindex>

#include "harness/sa/client.h"

namespace ibconform {

// Values of any type, each made once. The type of the lambda that makes one is its key.
class Cache {
 public:
  // Whoever gets a value has consulted the records that it was made from.
  explicit Cache(Layouts& consulted) : consulted_(&consulted) {}

  template <class Make>
  auto& get(const Make& make) {
    using Value = decltype(make());
    Kept& kept = values_[typeid(Make)];
    if (!kept.value) {
      const SetAside earlier(*consulted_);
      kept.value = std::make_shared<Value>(make());
      kept.sources = *consulted_;
    }
    consulted_->insert(kept.sources.begin(), kept.sources.end());
    return *static_cast<Value*>(kept.value.get());
  }

  void clear() { values_.clear(); }

 private:
  struct Kept {
    std::shared_ptr<void> value;
    Layouts sources;
  };
  class SetAside {
   public:
    explicit SetAside(Layouts& layouts) : layouts_(layouts) { aside_.swap(layouts_); }
    SetAside(const SetAside&) = delete;
    SetAside& operator=(const SetAside&) = delete;
    ~SetAside() { layouts_.merge(aside_); }

   private:
    Layouts& layouts_;
    Layouts aside_;
  };

  Layouts* consulted_;
  std::map<std::type_index, Kept> values_;
};

}  // namespace ibconform
