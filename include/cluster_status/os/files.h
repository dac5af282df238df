// Files. Failures are values, with the cause in `errno` or in the returned text.
#pragma once

#include <memory>
#include <vector>

#include "cluster_status/os/system.h"

namespace cs::os {

/// Immutable bytes that are cheap to copy: a string, or a mapped file.
struct Bytes {
  Bytes() = default;
  explicit Bytes(std::string text);
  std::string_view view;
  std::shared_ptr<const void> owner;
};

inline constexpr size_t kLargestFile = size_t{256} << 20;

/// Fails with EFBIG past `limit`, without reading the rest.
std::optional<std::string> read_file(const std::string& path, size_t limit = kLargestFile);
/// A file of at most 1 KB in one read, as in /proc. Empty on any failure.
std::string read_record(const std::string& path);
/// All of standard input.
std::string read_input();
/// Like `read_file`, but maps large files.
std::optional<Bytes> map_file(const std::string& path, size_t limit = kLargestFile);
/// Writes beside `path` and renames, so that readers see all or nothing. Returns the cause of a failure, or "".
std::string replace_file(const std::string& path, std::initializer_list<std::string_view> parts, unsigned mode = 0600);
/// With its parents. Returns the cause of a failure, or "".
std::string make_dirs(const std::string& path, unsigned mode = 0700);
/// Makes the folder if need be, and checks that it is ours alone and no link.
bool private_dir(const std::string& path);
void remove_file(const std::string& path);

/// Sorted names, without "." and "..".
std::vector<std::string> list_dir(const std::string& path);
std::vector<std::string> list_subdirs(const std::string& path);
std::vector<std::string> glob(const std::string& pattern);
bool exists(const std::string& path);
bool is_dir(const std::string& path);
bool is_program(const std::string& path);
std::optional<std::int64_t> owner_of(const std::string& path);
std::optional<Millis> modified_ms(const std::string& path);
/// Changes whenever the regular file does; empty for anything else.
std::string file_stamp(const std::string& path);
/// Whether something listens on this Unix socket.
bool socket_answers(const std::string& path);
/// The text for `errno`.
std::string last_error();

}  // namespace cs::os
