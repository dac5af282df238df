#include "aliases.h"

#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/strings.h"
#include "fields.h"

namespace cs::slurm {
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

std::string Aliases::alias_of(NameKind kind, std::string_view name) {
  const bool has_a_meaning = kind != NameKind::Job && equals_any(name, {"root", "ALL"});
  if (unless_null(name).empty() || has_a_meaning) return std::string(name);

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

std::string Aliases::alias_of_id(std::string_view id) {
  constexpr size_t kFirstAlias = 1001;
  if (id == "0") return "0";
  return ids_.try_emplace(std::string(id), std::to_string(kFirstAlias + ids_.size())).first->second;
}

std::string Aliases::replace_in(NameKind kind, std::string_view value) {
  if (kind == NameKind::Harmless || unless_null(value).empty()) return std::string(value);
  if (kind == NameKind::Dropped) return "";
  if (kind == NameKind::WaitReason) {
    return std::string(value.ends_with("Reserved for maintenance")
                           ? value
                           : value.substr(0, value.find_first_of(",(")));
  }

  std::vector<std::string> items = kind == NameKind::Host ? expand_hosts(value) : split_list(value);
  for (std::string& item : items) {
    std::string_view rest = item;
    const std::string_view negation = consume_prefix(rest, "-") ? "-" : "";
    // An id in brackets may follow the name.
    const std::string_view name = take_until(rest, '(');
    std::string alias = fmt::format("{}{}", negation, alias_of(kind, name));
    if (consume_suffix(rest, ")")) {
      const bool is_a_persons = kind == NameKind::User || kind == NameKind::Group;
      alias += fmt::format("({})", is_a_persons ? alias_of_id(rest) : std::string(rest));
    }
    item = std::move(alias);
  }
  return join(items, ",");
}

}  // namespace cs::slurm
