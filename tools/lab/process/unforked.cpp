#include "tools/lab/process/unforked.h"

#include <sys/mman.h>

namespace ibconform::lab {

UnforkedBytes::UnforkedBytes(std::string_view bytes) : size_(bytes.size()) {
  if (bytes.empty()) return;
  void* pages = mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  madvise(pages, size_, MADV_DONTFORK);
  memory_.reset(static_cast<char*>(pages), [size = size_](char* start) { munmap(start, size); });
  bytes.copy(memory_.get(), size_);
}

}  // namespace ibconform::lab
