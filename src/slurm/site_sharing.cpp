#include "site_sharing.h"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "commands.h"
#include "fields.h"
#include "queue_row.h"
#include "sections.h"
#include "site.h"
#include "squeue.h"

namespace cs::slurm {
namespace {

using scheduler::PublicSections;

constexpr std::array kSharedSections{kConfig, kAllPartitions, kPartitions, kReservations,
                                     kNodes,  kOwnJobs,       kQueue};

// `part` is a view into `text`.
std::string with_part_replaced(std::string_view text, std::string_view part,
                               std::string_view replacement) {
  return std::string(text).replace(static_cast<size_t>(part.data() - text.data()), part.size(),
                                   replacement);
}

std::optional<std::string> private_data_in(std::string_view config) {
  for (std::string_view line : split_lines(config)) {
    if (trim(take_until(line, '=')) == "PrivateData") return to_lower(trim(line));
  }
  return std::nullopt;
}

/// Takes out of each section what is about the partitions that not every user is shown. One that it
/// has not been told of counts as such.
class PublicView {
 public:
  PublicView(std::string_view all_partitions, const std::vector<std::string>& open_groups) {
    for (const std::string_view entry : split_records(all_partitions, "PartitionName=")) {
      const Record record(entry);
      const std::vector<std::string> groups = record.list("AllowGroups");
      const bool is_open =
          groups.empty() || std::ranges::find_first_of(groups, open_groups) != groups.end();
      if (record["Hidden"] == "NO" && is_open) {
        public_names_.emplace(record["PartitionName"]);
        partitions_ += fmt::format("{}\n", entry);
        const std::vector<std::string> nodes = expand_hosts(record["Nodes"]);
        public_nodes_.insert(nodes.begin(), nodes.end());
      } else if (record["Hidden"] == "NO") {
        for (const std::string& group : groups) {
          add_unique(private_groups_, group);
        }
      }
    }
  }

  const std::string& partitions() const { return partitions_; }
  const std::vector<std::string>& private_groups() const { return private_groups_; }

  std::string nodes(std::string_view text) const {
    std::string kept;
    for (std::string_view line : split_lines(text)) {
      // These are the administrators' free notes, which we never show.
      line = line.substr(0, std::min(line.find(" Comment="), line.find(" Extra=")));
      const std::string_view list = Record(line)["Partitions"];
      if (line.starts_with("NodeName=") && !public_among(list).empty()) {
        kept += with_part_replaced(line, list, public_among(list)) + "\n";
      }
    }
    return kept;
  }

  std::string reservations(std::string_view text) const {
    std::string kept;
    for (const std::string_view entry : split_records(text, "ReservationName=")) {
      const Record record(entry);
      const std::string nodes = public_nodes_among(record["Nodes"]);
      if (nodes.empty()) continue;
      std::string line = with_part_replaced(entry, record["Nodes"], nodes);
      line = line.substr(0, line.find(" Comment="));
      if (const std::string_view partition = Record(line)["PartitionName"];
          !partition.empty() && public_among(partition).empty()) {
        line = with_part_replaced(line, partition, "(null)");
      }
      kept += line + "\n";
    }
    return kept;
  }

  std::string queue(std::string_view text) const {
    std::string kept;
    bool lacks_rows_that_matter = false;
    for (const std::string_view line : split_lines(text)) {
      if (!is_whole_row(line)) continue;
      const QueueRow row = split_queue_row(line);
      const std::string partitions = public_among(row.partitions);
      const std::string_view nodes =
          first_non_empty({unless_null(row.nodes), unless_null(row.planned_nodes)});
      if (partitions.empty()) {
        lacks_rows_that_matter = lacks_rows_that_matter || !public_nodes_among(nodes).empty();
      } else if (partitions != row.partitions && public_nodes_among(nodes).empty()) {
        const std::string unplanned = with_part_replaced(line, row.planned_nodes, "(null)");
        kept += partitions + unplanned.substr(row.partitions.size()) + "\n";
      } else {
        kept += with_part_replaced(line, row.partitions, partitions) + "\n";
      }
    }
    return lacks_rows_that_matter ? kept.append(kRowsAreWithheld) : kept;
  }

  /// Each line is a user's number and one job, or the word that not all of that user's are listed.
  std::string jobs(std::string_view text, std::string_view token) const {
    std::map<int64_t, std::string> by_user;
    std::set<int64_t> with_hidden_jobs;
    for (size_t end = text.find(token); end != std::string_view::npos; end = text.find(token)) {
      std::string_view record = text.substr(0, end);
      text.remove_prefix(end + token.size());
      const auto user = parse_int(trim(take_until(record, kFieldSeparator)));
      if (!user) continue;
      if (const std::string_view list = partitions_in_record(record); public_among(list) != list) {
        with_hidden_jobs.insert(*user);
      } else {
        by_user[*user] += fmt::format("{} {}\n", *user, without_paths(record));
      }
    }
    for (const int64_t user : with_hidden_jobs) {
      by_user[user] = fmt::format("{} withheld\n", user);
    }

    std::string kept;
    for (const auto& [user, lines] : by_user) {
      kept += lines;
    }
    return kept;
  }

 private:
  std::string public_among(std::string_view list) const {
    std::vector<std::string> names = split_list(list);
    std::erase_if(names, [&](const std::string& name) { return !public_names_.contains(name); });
    return join(names, ",");
  }

  std::string public_nodes_among(std::string_view list) const {
    std::vector<std::string> names = expand_hosts(list);
    const size_t hidden = std::erase_if(
        names, [&](const std::string& name) { return !public_nodes_.contains(name); });
    return hidden == 0 ? std::string(list) : join(names, ",");
  }

  std::set<std::string, std::less<>> public_names_;
  std::set<std::string, std::less<>> public_nodes_;
  std::string partitions_;
  std::vector<std::string> private_groups_;
};

class SlurmSharing final : public scheduler::SiteSharing {
 public:
  std::span<const Section> sections() const override { return kSharedSections; }
  bool is_asked_for(const Section& section) const override { return section != kPartitions; }

  PublicSections public_part_of(const scheduler::Query& query, const scheduler::Reply& reply,
                                const std::vector<std::string>& open_groups) const override {
    const auto text_of = [&](const Section& section) -> std::optional<std::string_view> {
      const scheduler::Answer* answer = reply.find(section.name);
      if (answer == nullptr || !has_worked(section, *answer)) return std::nullopt;
      return answer->output.view;
    };
    const auto config = text_of(kConfig);
    const auto partitions = text_of(kAllPartitions);
    const auto private_data = private_data_in(config.value_or(""));
    if (private_data && contains_any(*private_data, {"jobs", "nodes", "partitions"})) {
      return {.refusal = fmt::format("This site keeps data from its users (PrivateData={}), which "
                                     "a snapshot would show them",
                                     *private_data)};
    }
    // Without these there is no telling what is private.
    if (!config || !private_data || !partitions) return {};

    const PublicView view(*partitions, open_groups);
    if (view.partitions().empty()) {
      return {.refusal = "Every partition is hidden, or only for a group; see --groups"};
    }
    PublicSections shared{.entries = {{kConfig, without_other_settings(*config)},
                                      {kAllPartitions, view.partitions()},
                                      {kPartitions, view.partitions()}},
                          .private_groups = view.private_groups()};
    if (contains(*private_data, "reservations")) {
      shared.entries.push_back({kReservations, std::nullopt});
    } else if (const auto text = text_of(kReservations)) {
      shared.entries.push_back({kReservations, view.reservations(*text)});
    }
    if (const auto text = text_of(kQueue)) {
      shared.entries.push_back({kQueue, view.queue(*text)});
    }
    if (const auto text = text_of(kOwnJobs)) {
      shared.entries.push_back({kOwnJobs, view.jobs(*text, query.site_token)});
    }
    if (const auto text = text_of(kNodes)) {
      shared.entries.push_back({kNodes, view.nodes(*text)});
    }
    return shared;
  }
};

}  // namespace

const scheduler::SiteSharing& slurm_site_sharing() {
  static const SlurmSharing kSharing;
  return kSharing;
}

}  // namespace cs::slurm
