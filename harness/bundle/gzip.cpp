#include "harness/bundle/gzip.h"

#include <fmt/core.h>
#define ZLIB_CONST
#include <zlib.h>

#include <new>

namespace ibconform {
namespace {

constexpr int gzip_window = MAX_WBITS + 16;

z_stream stream_from(std::string_view input) {
  z_stream stream{};
  stream.next_in = reinterpret_cast<const Bytef*>(input.data());
  stream.avail_in = static_cast<uInt>(input.size());
  return stream;
}

// Runs `step` into one block after another, while it and `take` want more. Returns its last status.
int pump(z_stream& stream, const std::function<int()>& step,
         const std::function<bool(std::string_view)>& take) {
  std::string block(mebibyte / 16, '\0');
  for (;;) {
    stream.next_out = reinterpret_cast<Bytef*>(block.data());
    stream.avail_out = static_cast<uInt>(block.size());
    const int status = step();
    if (!take({block.data(), block.size() - stream.avail_out}) || status != Z_OK) return status;
  }
}

int unpack(std::string_view content, const std::function<bool(std::string_view)>& take) {
  z_stream stream = stream_from(content);
  if (inflateInit2(&stream, gzip_window) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, inflateEnd);
  const auto step = [&] {
    const int status = inflate(&stream, Z_NO_FLUSH);
    // A gzip file may be several in a row.
    return status == Z_STREAM_END && stream.avail_in > 0 ? inflateReset(&stream) : status;
  };
  return pump(stream, step, take);
}

}  // namespace

bool is_gzip(std::string_view content) { return content.starts_with("\x1f\x8b"); }

std::string gzipped(std::string_view content) {
  z_stream stream = stream_from(content);
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, gzip_window, MAX_MEM_LEVEL,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, deflateEnd);
  std::string packed;
  pump(
      stream, [&] { return deflate(&stream, Z_FINISH); },
      [&](std::string_view block) { return !packed.append(block).empty(); });
  return packed;
}

// The size that the file states may be false, so a first pass counts, and keeps nothing.
std::string gunzipped(const TextFile& file, size_t max_bytes) {
  size_t size = 0;
  const int status = unpack(
      file.content, [&](std::string_view block) { return (size += block.size()) <= max_bytes; });
  if (size > max_bytes) {
    throw UsageError(fmt::format("{}: unpacks to more than the limit of {} MiB", file.path,
                                 max_bytes / mebibyte));
  }
  if (status != Z_STREAM_END) {
    throw UsageError(fmt::format("{}: the file is {}; copy it again", file.path,
                                 status == Z_BUF_ERROR ? "cut short" : "damaged"));
  }
  return gunzipped_start(file.content, size);
}

std::string gunzipped_start(std::string_view content, size_t size) {
  std::string start;
  start.reserve(size);
  unpack(content, [&](std::string_view block) {
    return start.append(block.substr(0, size - start.size())).size() < size;
  });
  return start;
}

uint32_t crc32_with(uint32_t crc, ByteView more) {
  return more.empty() ? crc : crc32(crc, more.data(), static_cast<uInt>(more.size()));
}

}  // namespace ibconform
