#include "tools/lab/process/checksum.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/base/errors.h"

namespace ibconform::lab {
namespace {

std::string sha256_from(const Descriptor& input) {
  const Descriptor output(memfd_create("sum", MFD_CLOEXEC));
  run_to_end({.arguments = {"sha256sum"}, .input = input.get(), .output = output.get()});
  std::string sum(64, '\0');
  if (pread(output.get(), sum.data(), sum.size(), 0) != std::ssize(sum)) {
    throw CouldNotTest("sha256sum gave no checksum");
  }
  return sum;
}

}  // namespace

std::string sha256_of(std::string_view bytes) {
  const Descriptor input(memfd_create("bytes", MFD_CLOEXEC));
  if (pwrite(input.get(), bytes.data(), bytes.size(), 0) != std::ssize(bytes)) {
    throw CouldNotTest("there is no memory to take a checksum");
  }
  return sha256_from(input);
}

std::string sha256_of_file(const Path& path) {
  const Descriptor input(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return input ? sha256_from(input) : "";
}

}  // namespace ibconform::lab
