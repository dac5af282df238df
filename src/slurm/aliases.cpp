#include "aliases.h"

#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/strings.h"
#include "fields.h"

namespace cs::slurm {

std::string Aliases::alias_of(NameKind kind, std::string_view name) {
  return unless_null(name).empty() ? std::string(name) : names_.alias_of(kind, name);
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
