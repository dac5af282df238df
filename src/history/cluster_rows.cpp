#include "cluster_rows.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "marks.h"

namespace cs::history {
namespace {

std::string mark_of_other_host(std::string_view host) { return fmt::format("also {}", host); }

std::vector<ClusterRow> load_cluster_rows(Database& database) {
  std::vector<ClusterRow> rows;
  database.run("SELECT id, host, title, id FROM clusters ORDER BY id", {}, [&](Row& row) {
    rows.push_back({.id = row.take_number(),
                    .host = std::string(row.take_text()),
                    .title = std::string(row.take_text()),
                    .first_twin = row.take_number()});
  });
  return rows;
}

}  // namespace

std::optional<int64_t> find_cluster(Database& database, std::string_view host,
                                    const AddressOf& address_of) {
  if (const auto id = database.query_number("SELECT id FROM clusters WHERE host = ?", {host})) {
    return id;
  }
  if (const auto id = database.query_number("SELECT cluster FROM marks WHERE source = ?",
                                            {mark_of_other_host(host)})) {
    return id;
  }

  const std::vector<ClusterRow> rows = load_cluster_rows(database);
  if (rows.empty()) return std::nullopt;
  const std::string address = address_of(host);
  for (const ClusterRow& row : rows) {
    if (address_of(row.host) == address) return row.id;
  }
  return std::nullopt;
}

int64_t find_or_add_cluster(Database& database, const ClusterName& cluster,
                            const AddressOf& address_of) {
  const auto id = find_cluster(database, cluster.host, address_of);
  if (!id) {
    database.run("INSERT INTO clusters VALUES (NULL, ?, ?)", {cluster.host, cluster.title});
    return database.query_number("SELECT last_insert_rowid()").value_or(0);
  }

  database.run("UPDATE clusters SET title = ?2 WHERE id = ?1 AND title != ?2", {id, cluster.title});
  // Finding an address starts a process, so the answer is kept.
  if (!database.query_number("SELECT id FROM clusters WHERE host = ?", {cluster.host})) {
    set_mark(database, *id, mark_of_other_host(cluster.host), 1);
  }
  return *id;
}

std::vector<ClusterRow> cluster_rows(Database& database, std::string_view host,
                                     const AddressOf& address_of) {
  std::vector<ClusterRow> rows = load_cluster_rows(database);
  if (rows.size() > 1) {
    std::map<std::string, int64_t> first_at_address;
    for (ClusterRow& row : rows) {
      row.first_twin = first_at_address.try_emplace(address_of(row.host), row.id).first->second;
    }
  }
  if (host.empty()) return rows;

  const auto own = std::ranges::find(rows, find_cluster(database, host, address_of).value_or(0),
                                     &ClusterRow::id);
  if (own == rows.end()) return {};
  const int64_t first_twin = own->first_twin;
  std::erase_if(rows, [&](const ClusterRow& row) { return row.first_twin != first_twin; });
  return rows;
}

}  // namespace cs::history
