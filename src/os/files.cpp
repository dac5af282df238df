#include "cluster_status/os/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "descriptor.h"

namespace cs::os {
namespace {

std::optional<struct stat> status_of(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
}

timespec modified(const struct stat& status) {
#ifdef __APPLE__
  return status.st_mtimespec;
#else
  return status.st_mtim;
#endif
}

std::optional<std::string> read_rest(const Descriptor& file, size_t limit) {
  if (file.fd < 0) return std::nullopt;
  std::string text;
  std::array<char, 16384> buffer;
  for (;;) {
    const ssize_t count = read(file.fd, buffer.data(), buffer.size());
    if (count == 0) return text;
    if (count < 0) return std::nullopt;
    text.append(buffer.data(), static_cast<size_t>(count));
    if (text.size() > limit) {
      errno = EFBIG;
      return std::nullopt;
    }
  }
}

std::vector<std::string> list(const std::string& path, bool only_dirs) {
  std::vector<std::string> names;
  DIR* dir = opendir(path.c_str());
  if (dir == nullptr) return names;
  while (const dirent* entry = readdir(dir)) {
    const std::string_view name = entry->d_name;
    if (name == "." || name == "..") continue;
    if (!only_dirs || entry->d_type == DT_DIR || (entry->d_type == DT_UNKNOWN && is_dir(path + "/" + entry->d_name)))
      names.emplace_back(name);
  }
  closedir(dir);
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace

Bytes::Bytes(std::string text) {
  const auto kept = std::make_shared<const std::string>(std::move(text));
  view = *kept;
  owner = kept;
}

std::optional<std::string> read_file(const std::string& path, size_t limit) {
  return read_rest(Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC)), limit);
}

std::string read_record(const std::string& path) {
  std::array<char, 1024> buffer;
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return {buffer.data(),
          static_cast<size_t>(std::max<ssize_t>(0, file.fd < 0 ? 0 : read(file.fd, buffer.data(), buffer.size())))};
}

std::string read_input() { return read_rest(Descriptor(dup(0)), kLargestFile).value_or(""); }

std::optional<Bytes> map_file(const std::string& path, size_t limit) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (file.fd < 0 || fstat(file.fd, &status) != 0) return std::nullopt;
  const auto size = static_cast<size_t>(status.st_size);
  if (size > limit) {
    errno = EFBIG;
    return std::nullopt;
  }
  void* start = size > size_t{1} << 19 ? mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.fd, 0) : MAP_FAILED;
  if (start == MAP_FAILED) {
    auto text = read_rest(file, limit);
    return text ? std::optional(Bytes(std::move(*text))) : std::nullopt;
  }
  Bytes bytes;
  bytes.view = {static_cast<const char*>(start), size};
  bytes.owner = std::shared_ptr<void>(start, [size](void* mapped) { munmap(mapped, size); });
  return bytes;
}

std::string replace_file(const std::string& path, std::initializer_list<std::string_view> parts, unsigned mode) {
  const std::string temporary = path + ".tmp" + std::to_string(getpid());
  unlink(temporary.c_str());
  Descriptor file(open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, static_cast<mode_t>(mode)));
  bool good = file.fd >= 0;
  for (const auto part : parts) good = good && write_all(file.fd, part);
  // NFS reports a full disk only on close.
  if (good && file.close() && rename(temporary.c_str(), path.c_str()) == 0) return "";
  std::string cause = last_error();
  unlink(temporary.c_str());
  return cause;
}

std::string make_dirs(const std::string& path, unsigned mode) {
  if (is_dir(path)) return "";
  const size_t slash = path.rfind('/');
  if (slash != std::string::npos && slash > 0) make_dirs(path.substr(0, slash), mode);
  if (mkdir(path.c_str(), static_cast<mode_t>(mode)) == 0) return "";
  const std::string cause = last_error();
  return is_dir(path) ? "" : cause;
}

bool private_dir(const std::string& path) {
  mkdir(path.c_str(), 0700);
  struct stat status {};
  return lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
         (status.st_mode & 022) == 0;
}

void remove_file(const std::string& path) { std::remove(path.c_str()); }
std::vector<std::string> list_dir(const std::string& path) { return list(path, false); }
std::vector<std::string> list_subdirs(const std::string& path) { return list(path, true); }

std::vector<std::string> glob(const std::string& pattern) {
  glob_t found{};
  std::vector<std::string> paths;
  if (::glob(pattern.c_str(), 0, nullptr, &found) == 0) paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

bool exists(const std::string& path) { return status_of(path).has_value(); }

bool is_dir(const std::string& path) {
  const auto status = status_of(path);
  return status && S_ISDIR(status->st_mode);
}

bool is_program(const std::string& path) { return access(path.c_str(), X_OK) == 0 && !is_dir(path); }

std::optional<std::int64_t> owner_of(const std::string& path) {
  const auto status = status_of(path);
  return status ? std::optional<std::int64_t>(status->st_uid) : std::nullopt;
}

std::optional<Millis> modified_ms(const std::string& path) {
  const auto status = status_of(path);
  if (!status) return std::nullopt;
  return Millis{modified(*status).tv_sec} * 1000 + modified(*status).tv_nsec / 1'000'000;
}

std::string file_stamp(const std::string& path) {
  const auto status = status_of(path);
  if (!status || !S_ISREG(status->st_mode)) return "";
  return std::to_string(modified(*status).tv_sec) + "." + std::to_string(modified(*status).tv_nsec) + "/" +
         std::to_string(status->st_size) + "/" + std::to_string(status->st_mode) + ";";
}

bool socket_answers(const std::string& path) {
  sockaddr_un address{};
  if (path.empty() || path.size() >= sizeof address.sun_path) return false;
  address.sun_family = AF_UNIX;
  path.copy(address.sun_path, path.size());
  const Descriptor client(socket(AF_UNIX, SOCK_STREAM, 0));
  fcntl(client.fd, F_SETFL, O_NONBLOCK);
  return connect(client.fd, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 || errno == EAGAIN;
}

std::string last_error() { return std::strerror(errno); }

}  // namespace cs::os
