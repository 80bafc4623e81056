#include "tools/lab/sm/log_reader.h"

#include <fstream>

namespace ibconform::lab {

uintmax_t size_of(const Path& file) {
  std::error_code missing;
  const uintmax_t size = file_size(file, missing);
  return missing ? 0 : size;
}

void LogReader::note_sweep() { sweep_began_ = size_of(log_); }

std::optional<LogReader::Failure> LogReader::failure() {
  std::ifstream log(log_);
  log.seekg(static_cast<std::streamoff>(read_));
  for (std::string line; std::getline(log, line) && !log.eof();) {
    read_ += line.size() + 1;
    const bool is_unroutable = line.find("No routing engine able") != line.npos;
    if (!is_unroutable && line.find("Errors during initialization") == line.npos) continue;
    failed_at_ = read_;
    failure_ = {line, is_unroutable};
  }
  return failed_at_ > sweep_began_ ? std::optional(failure_) : std::nullopt;
}

}  // namespace ibconform::lab
