// The lab's own folder, which holds everything that it writes.
#pragma once

#include "tools/lab/process/process.h"

namespace ibconform::lab {

class Folder {
 public:
  // Its files are copied to `keep` in the end, unless that is empty.
  explicit Folder(const std::string& keep);
  Folder(const Folder&) = delete;
  ~Folder();

  const Path& path() const { return path_; }
  Path operator/(const std::string& name) const { return path_ / name; }

 private:
  Path path_;
  Path keep_;
};

}  // namespace ibconform::lab
