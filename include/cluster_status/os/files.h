// Files. Failures are values: an error code, or nothing with the cause in `errno`.

#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "cluster_status/text/time.h"

namespace cs::os {

/// Immutable text that is cheap to copy: a string, a part of one, or a mapped file.
struct SharedText {
  static SharedText from(std::string text);

  std::string_view view;
  /// Keeps `view` alive.
  std::shared_ptr<const void> owner;

  /// A mapped file leaves our memory until it is read again.
  void page_out() const;
};

inline constexpr size_t kMebibyte = size_t{1} << 20;
inline constexpr size_t kLargestFile = 256 * kMebibyte;

/// Fails with EFBIG past `limit`, without reading the rest.
std::optional<std::string> read_file(const std::string& path, size_t limit = kLargestFile);
/// Like `read_file`, but maps a large file. A pipe or a device has to be held in memory, so its
/// limit is `kLargestFile` at most.
std::optional<SharedText> map_file(const std::string& path, size_t limit = kLargestFile);
/// Why one of those gave nothing. It names the limit, if that was the cause.
std::string why_unread(size_t limit);
/// A file of at most 1 KB in one read, as in /proc. Empty on any failure.
std::string read_small_file(const std::string& path);
std::optional<std::string> read_standard_input(size_t limit = kLargestFile);

/// Writes beside `path` and renames, so that readers see all of the parts or nothing.
std::error_code replace_file(const std::string& path, std::initializer_list<std::string_view> parts,
                             unsigned mode = 0600);
/// Into a pipe or a device, or at the end of a file that exists.
std::error_code append_to_file(const std::string& path, std::string_view text);
std::error_code move_file(const std::string& from, const std::string& to);
/// Whatever mask this process was started with.
void let_others_read_new_files();
void set_permissions(const std::string& path, unsigned mode);
/// Whether `replace_file` gave a file this name, and would have renamed it had it lived.
bool is_half_written(std::string_view name);
/// With its parents.
std::error_code make_dirs(const std::string& path, unsigned mode = 0700);
/// Makes the folder if need be. False unless it is ours alone, and no link.
bool make_private_dir(const std::string& path);
void remove_file(const std::string& path);

/// Sorted names, without "." and "..".
std::vector<std::string> list_dir(const std::string& path);
std::vector<std::string> list_subdirs(const std::string& path);
std::vector<std::string> glob(const std::string& pattern);

/// The path after following a link at its end, also where the link leads to nothing yet.
std::string target_of(const std::string& path);
bool exists(const std::string& path);
bool is_same_file(const std::string& a, const std::string& b);
bool is_dir(const std::string& path);
bool is_regular_file(const std::string& path);
bool is_program(const std::string& path);
std::optional<int64_t> owner_of(const std::string& path);
/// As for chmod.
std::optional<unsigned> permissions_of(const std::string& path);
std::optional<sys_milliseconds> modified_at(const std::string& path);
/// Changes whenever the regular file does. Empty for anything else.
std::string file_stamp(const std::string& path);
/// Whether something listens on this Unix socket.
bool socket_answers(const std::string& path);

/// The current `errno`.
std::error_code last_error();

}  // namespace cs::os
