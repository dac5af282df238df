// SQLite, as much of it as the store needs.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <variant>

#include "cluster_status/text/strings.h"

struct sqlite3;
struct sqlite3_stmt;

namespace cs::history {

struct Value {
  Value(Int number) : content(number) {}
  Value(int number) : content(Int{number}) {}
  Value(View text) : content(text) {}
  Value(const char* text) : content(View(text)) {}
  Value(const std::string& text) : content(View(text)) {}
  Value(std::optional<Int> number) {
    if (number) content = *number;
  }
  std::variant<std::monostate, Int, View> content;
};

class Row {
 public:
  explicit Row(sqlite3_stmt* statement) : statement_(statement) {}
  Int number(int column) const;
  std::optional<Int> maybe(int column) const;
  /// Valid until the next row.
  View text(int column) const;

 private:
  sqlite3_stmt* statement_;
};

class Database {
 public:
  Database(const std::string& path, Int patience);
  /// One statement, which must be a literal: it is prepared once, and found again by its address.
  /// Returns how many rows it changed.
  Int run(const char* sql, std::initializer_list<Value> values = {}, const std::function<void(const Row&)>& each = {});
  /// The first column of the last row.
  std::optional<Int> number(const char* sql, std::initializer_list<Value> values = {});
  void script(const std::string& sql);
  /// Holds the write lock, and rolls back if `work` throws.
  void transaction(const std::function<void()>& work);

 private:
  [[noreturn]] void give_up() const;
  std::string path_;
  std::shared_ptr<sqlite3> handle_;
  std::map<const char*, std::shared_ptr<sqlite3_stmt>> statements_;
};

/// Brings the file to today's schema.
void migrate(Database& database, const std::string& path);

}  // namespace cs::history
