// Bytes that child processes do not inherit. Each fork takes time for all memory that they do.
#pragma once

#include <memory>
#include <string_view>

namespace ibconform::lab {

class UnforkedBytes {
 public:
  UnforkedBytes() = default;
  explicit UnforkedBytes(std::string_view bytes);

  std::string_view view() const { return {memory_.get(), size_}; }

 private:
  std::shared_ptr<char> memory_;
  size_t size_ = 0;
};

}  // namespace ibconform::lab
