// SHA-256 in hexadecimal, from coreutils' sha256sum. Use it only inside supervise().
#pragma once

#include "tools/lab/process/process.h"

namespace ibconform::lab {

std::string sha256_of(std::string_view bytes);
// Empty if the file cannot be opened.
std::string sha256_of_file(const Path& path);

}  // namespace ibconform::lab
