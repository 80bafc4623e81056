#include "tools/lab/process/protocol.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <cerrno>

namespace ibconform::lab {
namespace {

// A socket's address holds 107 bytes, so the folder is named by a descriptor.
Descriptor socket_in(const std::string& folder, const char* name,
                     int (*attach)(int, const sockaddr*, socklen_t)) {
  const Descriptor place(open(folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  Descriptor result(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::string path = "/proc/self/fd/" + std::to_string(place.get()) + "/" + name;
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  if (attach(result.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
    return Descriptor();
  }
  return result;
}

bool write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = send(fd, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    if (sent > 0) bytes.remove_prefix(sent);
  }
  return true;
}

bool read_all(int fd, char* bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t got = recv(fd, bytes + done, size - done, MSG_WAITALL);
    if (got == 0 || (got < 0 && errno != EINTR)) return false;
    if (got > 0) done += got;
  }
  return true;
}

}  // namespace

Descriptor connect_to(const std::string& folder, const char* socket_name) {
  return socket_in(folder, socket_name, connect);
}

Descriptor listen_at(const std::string& folder, const char* socket_name) {
  Descriptor result = socket_in(folder, socket_name, bind);
  return result && listen(result.get(), SOMAXCONN) == 0 ? std::move(result) : Descriptor();
}

bool write_frame(int fd, Op op, int32_t value, std::string_view payload) {
  const FrameHeader header{op, value, static_cast<uint32_t>(payload.size())};
  constexpr size_t worth_copying = 4096;
  if (payload.size() > worth_copying) {
    return write_all(fd, bytes_of(header)) && write_all(fd, payload);
  }
  return write_all(fd, std::string(bytes_of(header)).append(payload));
}

std::optional<Frame> read_frame(int fd) {
  FrameHeader header{};
  if (!read_all(fd, reinterpret_cast<char*>(&header), sizeof header)) return std::nullopt;
  Frame frame{header.op, header.value, std::string(header.size, '\0')};
  if (!read_all(fd, frame.payload.data(), header.size)) return std::nullopt;
  return frame;
}

std::optional<Frame> ask(int fd, Op op, int32_t value, std::string_view payload) {
  return write_frame(fd, op, value, payload) ? read_frame(fd) : std::nullopt;
}

}  // namespace ibconform::lab
