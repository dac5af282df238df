#include "database.h"

#include "cluster_status/text/format.h"

#ifdef CLUSTER_STATUS_EXTRAS
#include <sqlite3.h>
#endif

namespace cs::history {

#ifdef CLUSTER_STATUS_EXTRAS

Int Row::number(int column) const { return sqlite3_column_int64(statement_, column); }
std::optional<Int> Row::maybe(int column) const {
  return sqlite3_column_type(statement_, column) == SQLITE_NULL ? std::nullopt : std::optional(number(column));
}

View Row::text(int column) const {
  const auto* start = reinterpret_cast<const char*>(sqlite3_column_text(statement_, column));
  return start == nullptr ? View() : View(start, static_cast<size_t>(sqlite3_column_bytes(statement_, column)));
}

// The rollback journal stays: homes may be on NFS, where a write-ahead log is not safe.
Database::Database(const std::string& path, Int patience) : path_(path) {
  sqlite3* handle = nullptr;
  const int status =
      sqlite3_open_v2(path.c_str(), &handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(handle, sqlite3_close_v2);
  if (status != SQLITE_OK) give_up();
  sqlite3_busy_timeout(handle, static_cast<int>(patience));
}

void Database::give_up() const { fail("Cannot use the history in {}: {}", path_, sqlite3_errmsg(handle_.get())); }

Int Database::run(const char* sql, std::initializer_list<Value> values, const std::function<void(const Row&)>& each) {
  auto& kept = statements_[sql];
  if (!kept) {
    sqlite3_stmt* fresh = nullptr;
    if (sqlite3_prepare_v2(handle_.get(), sql, -1, &fresh, nullptr) != SQLITE_OK) give_up();
    kept.reset(fresh, sqlite3_finalize);
  }
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_reset)> statement(kept.get(), sqlite3_reset);
  int place = 0;
  for (const auto& value : values) {
    const auto* text = std::get_if<View>(&value.content);
    const auto* integer = std::get_if<Int>(&value.content);
    ++place;
    text != nullptr      ? sqlite3_bind_text(kept.get(), place, text->empty() ? "" : text->data(),
                                             static_cast<int>(text->size()), nullptr)
    : integer != nullptr ? sqlite3_bind_int64(kept.get(), place, *integer)
                         : sqlite3_bind_null(kept.get(), place);
  }
  for (int status = 0; (status = sqlite3_step(kept.get())) != SQLITE_DONE;) {
    if (status != SQLITE_ROW) give_up();
    if (each) each(Row(kept.get()));
  }
  return sqlite3_changes(handle_.get());
}

void Database::script(const std::string& sql) {
  if (sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) give_up();
}

void Database::transaction(const std::function<void()>& work) {
  script("BEGIN IMMEDIATE");
  try {
    work();
    script("COMMIT");
  } catch (...) {
    sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

#else

Int Row::number(int /*column*/) const { return statement_ == nullptr ? 0 : 1; }
std::optional<Int> Row::maybe(int column) const { return number(column); }
View Row::text(int /*column*/) const { return {}; }
Database::Database(const std::string& path, Int /*patience*/) : path_(path) { give_up(); }
void Database::give_up() const { fail("This build has no history (CLUSTER_STATUS_EXTRAS is off)"); }
Int Database::run(const char* /*sql*/, std::initializer_list<Value> /*values*/,
                  const std::function<void(const Row&)>& /*each*/) {
  give_up();
}
void Database::script(const std::string& /*sql*/) { give_up(); }
void Database::transaction(const std::function<void()>& /*work*/) { give_up(); }

#endif

std::optional<Int> Database::number(const char* sql, std::initializer_list<Value> values) {
  std::optional<Int> found;
  run(sql, values, [&](const Row& row) { found = row.maybe(0); });
  return found;
}

}  // namespace cs::history
