#include "cluster_status/scheduler/aliases.h"

#include <vector>

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"

namespace cs::scheduler {
namespace {

std::string_view alias_stem(NameKind kind) {
  switch (kind) {
    case NameKind::User:
      return "user";
    case NameKind::Account:
      return "account";
    case NameKind::Group:
      return "group";
    case NameKind::Host:
      return "node";
    case NameKind::Job:
      return "job";
    case NameKind::Reservation:
      return "reservation";
    case NameKind::Cluster:
      return "cluster";
    default:
      return "";
  }
}

}  // namespace

std::string NameAliases::alias_of(NameKind kind, std::string_view name) {
  const bool has_a_meaning = kind != NameKind::Job && equals_any(name, {"root", "ALL"});
  if (name.empty() || has_a_meaning) return std::string(name);

  // Users, accounts and groups share their aliases, since a label or a partition may be named after
  // any of them.
  const bool is_personal =
      is_one_of(kind, {NameKind::Account, NameKind::Group, NameKind::MaybePersonal});
  auto& known = known_[is_personal ? NameKind::User : kind];
  if (const std::string* alias = find_value(known, name)) return *alias;
  if (kind == NameKind::MaybePersonal) return std::string(name);

  ++counts_[kind];
  std::string alias = fmt::format("{}{:03}", alias_stem(kind), counts_[kind]);
  known.emplace(name, alias);
  return alias;
}

Capture anonymise_common_sections(const Capture& capture, const Snapshot& snapshot,
                                  NameAliases& aliases) {
  Capture result;
  if (capture.has(kClock)) {
    result.set(kClock, std::string(capture.text(kClock)), {});
  }

  const std::string user = aliases.alias_of(NameKind::User, snapshot.user);
  std::vector<std::string> groups;
  groups.reserve(snapshot.groups.size());
  for (const std::string& group : snapshot.groups) {
    groups.push_back(aliases.alias_of(NameKind::Group, group));
  }
  result.set(kIdentity, fmt::format("user={}\ngroups={}\n", user, join(groups, " ")), {});

  if (capture.has(kNodeGpus)) {
    std::string rows;
    for (std::string_view row : split_lines(trim(capture.text(kNodeGpus)))) {
      const std::string host = aliases.alias_of(NameKind::Host, take_until(row, ','));
      rows += fmt::format("{},{}\n", host, row);
    }
    result.set(kNodeGpus, rows, {});
  }
  return result;
}

}  // namespace cs::scheduler
