#include "database.h"

#include <stdexcept>

#include <fmt/format.h>
#include <sqlite3.h>

#include "cluster_status/history/store.h"
#include "cluster_status/text/collections.h"

namespace cs::history {
namespace {

void bind_value(sqlite3_stmt* statement, int place, const SqlValue& value) {
  if (const auto* text = std::get_if<std::string_view>(&value.content)) {
    // A null pointer would bind NULL.
    const char* start = text->empty() ? "" : text->data();
    sqlite3_bind_text(statement, place, start, static_cast<int>(text->size()), SQLITE_STATIC);
  } else if (const auto* number = std::get_if<int64_t>(&value.content)) {
    sqlite3_bind_int64(statement, place, *number);
  } else {
    sqlite3_bind_null(statement, place);
  }
}

}  // namespace

std::optional<int64_t> Row::take_optional() {
  const int column = column_++;
  if (sqlite3_column_type(statement_, column) == SQLITE_NULL) return std::nullopt;
  return sqlite3_column_int64(statement_, column);
}

std::string_view Row::take_text() {
  const int column = column_++;
  const auto* start = reinterpret_cast<const char*>(sqlite3_column_text(statement_, column));
  if (start == nullptr) return {};
  return {start, static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
}

// The rollback journal stays, because homes may be on NFS, where a write-ahead log is not safe.
Database::Database(const std::string& path, milliseconds patience) : path_(path) {
  constexpr int kFlags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
  sqlite3* handle = nullptr;
  const int status = sqlite3_open_v2(path.c_str(), &handle, kFlags, nullptr);
  handle_.reset(handle, sqlite3_close_v2);
  if (status != SQLITE_OK) {
    throw_last_error();
  }
  sqlite3_busy_timeout(handle, static_cast<int>(patience.count()));
}

bool Database::is_read_only() const { return sqlite3_db_readonly(handle_.get(), "main") == 1; }

void Database::throw_last_error() const {
  const std::string message =
      fmt::format("Cannot use the history in {}: {}", path_, sqlite3_errmsg(handle_.get()));
  if (is_one_of(sqlite3_errcode(handle_.get()), {SQLITE_CORRUPT, SQLITE_NOTADB})) {
    throw DamagedHistory(message +
                         ". To set it aside and begin anew, run: cluster-status record --reset");
  }
  throw std::runtime_error(message);
}

int64_t Database::run(const char* sql, Values values,
                      const std::function<void(Row&)>& for_each_row) {
  std::shared_ptr<sqlite3_stmt>& prepared = statements_[sql];
  if (!prepared) {
    sqlite3_stmt* fresh = nullptr;
    if (sqlite3_prepare_v2(handle_.get(), sql, -1, &fresh, nullptr) != SQLITE_OK) {
      throw_last_error();
    }
    prepared.reset(fresh, sqlite3_finalize);
  }
  // However this call ends, the statement is ready for the next.
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_reset)> statement(prepared.get(),
                                                                          sqlite3_reset);

  int place = 1;
  for (const SqlValue& value : values) {
    bind_value(statement.get(), place++, value);
  }

  int status = sqlite3_step(statement.get());
  while (status == SQLITE_ROW) {
    Row row(statement.get());
    if (for_each_row) {
      for_each_row(row);
    }
    status = sqlite3_step(statement.get());
  }
  if (status != SQLITE_DONE) {
    throw_last_error();
  }
  return sqlite3_changes(handle_.get());
}

void Database::run_script(const std::string& sql) {
  if (sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) {
    throw_last_error();
  }
}

void Database::transaction(const std::function<void()>& work) {
  run_script("BEGIN IMMEDIATE");
  try {
    work();
    run_script("COMMIT");
  } catch (...) {
    sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

}  // namespace cs::history
