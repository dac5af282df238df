// SQLite, as much of it as the store needs.

#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "cluster_status/text/time.h"

struct sqlite3;
struct sqlite3_stmt;

namespace cs::history {

/// What fills a placeholder. A text is not copied.
struct SqlValue {
  SqlValue(int64_t number) : content(number) {}
  SqlValue(bool flag) : content(int64_t{flag}) {}
  SqlValue(sys_seconds time) : content(to_unix(time)) {}
  SqlValue(std::string_view text) : content(text) {}
  SqlValue(const char* text) : content(std::string_view(text)) {}
  SqlValue(const std::string& text) : content(std::string_view(text)) {}

  /// An unknown value is NULL.
  template <class Value>
  SqlValue(const std::optional<Value>& value) {
    if (value) {
      content = SqlValue(*value).content;
    }
  }

  std::variant<std::monostate, int64_t, std::string_view> content;
};

/// A row of a result. Each call takes the next column.
class Row {
 public:
  explicit Row(sqlite3_stmt* statement) : statement_(statement) {}

  /// Empty for NULL.
  std::optional<int64_t> take_optional();
  /// Valid until the next row.
  std::string_view take_text();
  int64_t take_number() { return take_optional().value_or(0); }
  bool take_flag() { return take_number() != 0; }
  sys_seconds take_time() { return from_unix(take_number()); }

 private:
  [[maybe_unused]] sqlite3_stmt* statement_;
  [[maybe_unused]] int column_ = 0;
};

class Database {
 public:
  using Values = std::initializer_list<SqlValue>;

  Database(const std::string& path, milliseconds patience);

  /// One statement, which must be a literal: it is prepared once, and found again by its address.
  /// Returns how many rows it changed.
  int64_t run(const char* sql, Values values = {},
              const std::function<void(Row&)>& for_each_row = {});
  /// Any number of statements, without placeholders.
  void run_script(const std::string& sql);
  /// Holds the write lock, and rolls back if `work` throws.
  void transaction(const std::function<void()>& work);

  bool is_read_only() const;

  /// The first column of the last row.
  std::optional<int64_t> query_number(const char* sql, Values values = {}) {
    std::optional<int64_t> found;
    run(sql, values, [&](Row& row) { found = row.take_optional(); });
    return found;
  }

 private:
  [[noreturn]] void throw_last_error() const;

  std::string path_;
  std::shared_ptr<sqlite3> handle_;
  std::map<const char*, std::shared_ptr<sqlite3_stmt>> statements_;
};

}  // namespace cs::history
