#include "cluster_status/scheduler/site_snapshot.h"

#include <cstdint>

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"
#include "embedded.h"

namespace cs::scheduler {
namespace {

// remote/read_snapshot.sh has these too.
constexpr std::string_view kSnapshotMagic = "cluster-status-snapshot ";
constexpr int kSnapshotFormat = 1;

std::string trouble_text(std::string_view kind, std::string_view section, std::string_view detail) {
  if (kind == "missing") return fmt::format("has no file \"{}\" that you may read", section);
  if (kind == "torn") return fmt::format("has a damaged file \"{}\"", section);
  if (kind == "newer") return "has a newer format than this cluster-status reads";
  if (kind == "foreign") return "is of another scheduler";
  if (kind == "future") return "is dated in the future";
  if (kind == "old") {
    return fmt::format("is {} old", format_duration(seconds(parse_count(detail).value_or(0))));
  }
  return "could not be read in time";
}

}  // namespace

std::string header_line(const SnapshotHeader& header) {
  return fmt::format("{}{} {} {} {} ,{} {}\n", kSnapshotMagic, kSnapshotFormat, header.scheduler,
                     to_unix(header.read_at), header.interval.count(),
                     join(header.private_group_ids, ","),
                     first_non_empty({header.checksum, "withheld"}));
}

bool is_snapshot_file(std::string_view text) { return text.starts_with(kSnapshotMagic); }

void add_snapshot_reader(const Query& query, std::string_view scheduler_key, Script& script) {
  script.define(embedded::kPublishedSh);
  if (!query.snapshot) return;

  const SnapshotRequest& request = *query.snapshot;
  const int64_t delay = request.delay.count();
  script.set_variable("SNAPSHOT_DIR", request.folder);
  script.set_variable("SITE_FILE", kSiteSnapshotFile);
  script.set_variable("FALLBACK_DELAY", fmt::format("{}.{:03}", delay / 1000, delay % 1000));
  script.set_variable("READ_SNAPSHOT", compact_shell(embedded::kReadSnapshotSh));
  std::vector<std::string> words{"read_snapshot", std::string(scheduler_key)};
  for (const auto& [section, version] : request.known_versions) {
    const char* kind = section.topic == Topic::OwnJobs ? "own" : "all";
    words.push_back(fmt::format("{}:{}:{}", kind, section.name, version));
  }
  script.call(words);
}

std::optional<Publication> publication_in(const Reply& reply, const Section& section) {
  const std::string* note = find_value(reply.notes, fmt::format("published.{}", section.name));
  if (note == nullptr) return std::nullopt;
  std::string_view rest = *note;
  const auto age = parse_count(take_word(rest));
  const auto interval = parse_count(take_word(rest));
  if (!age || !interval) return std::nullopt;
  return Publication{
      .age = seconds(*age), .interval = seconds(*interval), .version = std::string(trim(rest))};
}

std::string snapshot_trouble_in(const Reply& reply) {
  const std::string* note = find_value(reply.notes, "snapshot_trouble");
  const std::string* folder = find_value(reply.notes, "snapshot_folder");
  if (note == nullptr || folder == nullptr) return "";
  std::string_view rest = *note;
  const std::string_view kind = take_word(rest);
  const std::string_view section = take_word(rest);
  return fmt::format("The site's snapshot in {} {}, so the cluster is asked directly",
                     excerpt(*folder, 100), trouble_text(kind, section, take_word(rest)));
}

}  // namespace cs::scheduler
