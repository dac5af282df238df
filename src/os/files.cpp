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
#include <filesystem>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/os/terminal.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "descriptor.h"

namespace cs::os {
namespace {

constexpr std::string_view kTemporaryMark = ".tmp";
// Below this, reading is faster than mapping.
constexpr size_t kSmallestMapped = kMebibyte / 2;

std::optional<struct stat> status_of(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return status;
}

timespec modification_time(const struct stat& status) {
#ifdef __APPLE__
  return status.st_mtimespec;
#else
  return status.st_mtim;
#endif
}

int open_to_read(const std::string& path) { return open(path.c_str(), O_RDONLY | O_CLOEXEC); }

std::optional<std::string> read_to_end(const Descriptor& file, size_t limit) {
  if (!file.is_open()) return std::nullopt;
  std::string text;
  std::array<char, 16384> buffer;
  while (text.size() <= limit) {
    const ssize_t count = read(file.get(), buffer.data(), buffer.size());
    if (count < 0) return std::nullopt;
    if (count == 0) return text;
    text.append(buffer.data(), static_cast<size_t>(count));
  }
  errno = EFBIG;
  return std::nullopt;
}

// Some file systems do not say what an entry is.
bool is_subdir(const std::string& folder, const dirent& entry) {
  return entry.d_type == DT_DIR ||
         (entry.d_type == DT_UNKNOWN && is_dir(folder + "/" + entry.d_name));
}

std::vector<std::string> list_entries(const std::string& path, bool only_subdirs) {
  std::vector<std::string> names;
  DIR* dir = opendir(path.c_str());
  if (dir == nullptr) return names;
  while (const dirent* entry = readdir(dir)) {
    const std::string_view name = entry->d_name;
    if (name == "." || name == "..") continue;
    if (!only_subdirs || is_subdir(path, *entry)) {
      names.emplace_back(name);
    }
  }
  closedir(dir);
  std::ranges::sort(names);
  return names;
}

bool write_new_file(const std::string& path, std::initializer_list<std::string_view> parts,
                    unsigned mode) {
  Descriptor file(
      open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, static_cast<mode_t>(mode)));
  if (!file.is_open()) return false;
  for (const std::string_view part : parts) {
    if (!write_all(file.get(), part)) return false;
  }
  // NFS reports a full disk only on close.
  return file.close();
}

struct Unmapper {
  void* start;
  size_t size;

  void operator()(const void* /*mapped*/) const { munmap(start, size); }
};

}  // namespace

SharedText SharedText::from(std::string text) {
  const auto kept = std::make_shared<const std::string>(std::move(text));
  return {.view = *kept, .owner = kept};
}

std::optional<std::string> read_file(const std::string& path, size_t limit) {
  return read_to_end(Descriptor(open_to_read(path)), limit);
}

void SharedText::page_out() const {
  if (const auto* mapping = std::get_deleter<Unmapper>(owner)) {
    madvise(mapping->start, mapping->size, MADV_DONTNEED);
  }
}

std::optional<SharedText> map_file(const std::string& path, size_t limit) {
  const Descriptor file(open_to_read(path));
  struct stat status {};
  if (!file.is_open() || fstat(file.get(), &status) != 0) return std::nullopt;
  const auto size = static_cast<size_t>(status.st_size);
  if (size > limit) {
    errno = EFBIG;
    return std::nullopt;
  }

  if (size > kSmallestMapped) {
    void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
    if (start != MAP_FAILED) {
      return SharedText{.view = {static_cast<const char*>(start), size},
                        .owner = {start, Unmapper{.start = start, .size = size}}};
    }
  }
  auto text = read_to_end(file, std::min(limit, kLargestFile));
  if (!text) return std::nullopt;
  return SharedText::from(std::move(*text));
}

std::string why_unread(size_t limit) {
  const std::error_code error = last_error();
  if (error != std::errc::file_too_large) return error.message();
  return fmt::format("it is larger than {} MB", limit / kMebibyte);
}

std::string read_small_file(const std::string& path) {
  const Descriptor file(open_to_read(path));
  if (!file.is_open()) return "";
  std::array<char, 1024> buffer;
  const ssize_t count = read(file.get(), buffer.data(), buffer.size());
  return {buffer.data(), static_cast<size_t>(std::max<ssize_t>(count, 0))};
}

std::optional<std::string> read_standard_input(size_t limit) {
  return read_to_end(Descriptor(dup(STDIN_FILENO)), limit);
}

std::error_code replace_file(const std::string& path, std::initializer_list<std::string_view> parts,
                             unsigned mode) {
  const std::string temporary = fmt::format("{}{}{}", path, kTemporaryMark, getpid());
  unlink(temporary.c_str());
  if (write_new_file(temporary, parts, mode) && std::rename(temporary.c_str(), path.c_str()) == 0) {
    return {};
  }
  const std::error_code error = last_error();
  unlink(temporary.c_str());
  return error;
}

std::error_code append_to_file(const std::string& path, std::string_view text) {
  Descriptor file(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (file.is_open() && write_all(file.get(), text) && file.close()) return {};
  return last_error();
}

std::error_code move_file(const std::string& from, const std::string& to) {
  return std::rename(from.c_str(), to.c_str()) == 0 ? std::error_code() : last_error();
}

void let_others_read_new_files() { umask(S_IWGRP | S_IWOTH); }

void set_permissions(const std::string& path, unsigned mode) {
  chmod(path.c_str(), static_cast<mode_t>(mode));
}

bool is_half_written(std::string_view name) { return contains(name, kTemporaryMark); }

std::error_code make_dirs(const std::string& path, unsigned mode) {
  if (is_dir(path)) return {};
  const size_t slash = path.rfind('/');
  if (slash != std::string::npos && slash > 0) {
    make_dirs(path.substr(0, slash), mode);
  }
  if (mkdir(path.c_str(), static_cast<mode_t>(mode)) == 0) return {};
  // Another run may have made it just now.
  const std::error_code error = last_error();
  return is_dir(path) ? std::error_code() : error;
}

bool make_private_dir(const std::string& path) {
  mkdir(path.c_str(), 0700);
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0) return false;
  const bool others_can_write = (status.st_mode & (S_IWGRP | S_IWOTH)) != 0;
  return S_ISDIR(status.st_mode) && status.st_uid == geteuid() && !others_can_write;
}

void remove_file(const std::string& path) { std::remove(path.c_str()); }

std::vector<std::string> list_dir(const std::string& path) {
  return list_entries(path, /*only_subdirs=*/false);
}

std::vector<std::string> list_subdirs(const std::string& path) {
  return list_entries(path, /*only_subdirs=*/true);
}

std::vector<std::string> glob(const std::string& pattern) {
  glob_t found{};
  std::vector<std::string> paths;
  if (::glob(pattern.c_str(), 0, nullptr, &found) == 0) {
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  }
  globfree(&found);
  return paths;
}

std::string target_of(const std::string& path) {
  // Links may make a circle.
  constexpr int kMostLinks = 40;
  std::filesystem::path target = path;
  std::error_code error;
  for (int links = 0; links < kMostLinks && std::filesystem::is_symlink(target, error); ++links) {
    target = target.parent_path() / std::filesystem::read_symlink(target, error);
  }
  return target.string();
}

bool exists(const std::string& path) { return status_of(path).has_value(); }

bool is_same_file(const std::string& a, const std::string& b) {
  const auto first = status_of(a);
  const auto second = status_of(b);
  return first && second && first->st_dev == second->st_dev && first->st_ino == second->st_ino;
}

bool is_dir(const std::string& path) {
  const auto status = status_of(path);
  return status && S_ISDIR(status->st_mode);
}

bool is_regular_file(const std::string& path) {
  const auto status = status_of(path);
  return status && S_ISREG(status->st_mode);
}

bool is_program(const std::string& path) {
  return access(path.c_str(), X_OK) == 0 && !is_dir(path);
}

std::optional<int64_t> owner_of(const std::string& path) {
  const auto status = status_of(path);
  if (!status) return std::nullopt;
  return status->st_uid;
}

std::optional<unsigned> permissions_of(const std::string& path) {
  const auto status = status_of(path);
  if (!status) return std::nullopt;
  return status->st_mode & 0777;
}

std::optional<sys_milliseconds> modified_at(const std::string& path) {
  const auto status = status_of(path);
  if (!status) return std::nullopt;
  const timespec time = modification_time(*status);
  return from_unix(time.tv_sec) + milliseconds(time.tv_nsec / 1'000'000);
}

std::string file_stamp(const std::string& path) {
  const auto status = status_of(path);
  if (!status || !S_ISREG(status->st_mode)) return "";
  const timespec time = modification_time(*status);
  return fmt::format("{}.{}/{}/{};", time.tv_sec, time.tv_nsec, status->st_size, status->st_mode);
}

bool socket_answers(const std::string& path) {
  sockaddr_un address{};
  if (path.empty() || path.size() >= sizeof address.sun_path) return false;
  address.sun_family = AF_UNIX;
  path.copy(address.sun_path, path.size());

  const Descriptor client(socket(AF_UNIX, SOCK_STREAM, 0));
  fcntl(client.get(), F_SETFL, O_NONBLOCK);
  const int result =
      connect(client.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address);
  // EAGAIN is a listener whose queue is full.
  return result == 0 || errno == EAGAIN;
}

std::error_code last_error() { return {errno, std::generic_category()}; }

}  // namespace cs::os
