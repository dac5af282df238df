#include "cluster_status/views/cluster_text.h"

#include <chrono>
#include <optional>

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/language.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"

namespace cs::views {
namespace {

std::string block_cause_text(const Translator& tr, BlockCause cause, int64_t count) {
  switch (cause) {
    case BlockCause::Closed:
      return tr("{} in a closed partition", count);
    case BlockCause::NotAllowed:
      return tr("{} not open to you", count);
    case BlockCause::Reserved:
      return tr("{} reserved", count);
    case BlockCause::Exclusive:
      return tr("{} on nodes held exclusively", count);
    case BlockCause::Completing:
      return tr("{} on nodes cleaning up", count);
    case BlockCause::NoCpu:
      return tr("{} without CPUs", count);
    case BlockCause::NoMemory:
      return tr("{} without memory", count);
    case BlockCause::Planned:
      return tr("{} planned for waiting jobs", count);
  }
  return "";
}

std::string block_causes_text(const Translator& tr, const Availability& idle) {
  std::vector<std::string> causes;
  for (const BlockCause cause : kBlockCauses) {
    if (idle.blocked_by(cause) > 0) {
      causes.push_back(block_cause_text(tr, cause, idle.blocked_by(cause)));
    }
  }
  return tr.list(causes);
}

// A failure's own remedy is in English. In another language, this one for its kind stands in.
std::optional<std::string> usual_remedy(const Translator& tr, Failure::Kind kind,
                                        const SchedulerTerms& terms) {
  switch (kind) {
    case Failure::Kind::Config:
      return tr("Set SSH_HOST in the config file, or run: cluster-status doctor");
    case Failure::Kind::Vpn:
      return tr("Connect the VPN, or run: cluster-status --connect");
    case Failure::Kind::Network:
      return tr("Check your network, the VPN and SSH_HOST");
    case Failure::Kind::Link:
      return tr("Check your network; the connection is opened again by itself");
    case Failure::Kind::Auth:
      return tr("Load your key (ssh-add), then run: cluster-status login");
    case Failure::Kind::HostKey:
      return tr("Check the key with your site, then run: cluster-status login");
    case Failure::Kind::LoginRequired:
      return tr("Run: cluster-status login");
    case Failure::Kind::SlowShell:
      return tr("It is given more time in the background; see your ~/.bashrc on the cluster");
    case Failure::Kind::SchedulerMissing:
      return tr("Check that SSH_HOST is a {} login node", terms.name);
    case Failure::Kind::Controller:
      return tr("It is asked again by itself; if it lasts, tell the administrators");
    case Failure::Kind::Denied:
      return tr("This site hides that from users; ask its administrators");
    case Failure::Kind::Cache:
      return tr("Free some space, correct the folder's permissions, or set CACHE_DIR");
    case Failure::Kind::Busy:
      return tr("Wait a moment");
    default:
      return std::nullopt;
  }
}

}  // namespace

std::string blocked_text(const Translator& tr, const Availability& idle) {
  if (idle.blocked_total() == 0) return "";
  return tr("{} available, {} more idle: {}", idle.available, idle.blocked_total(),
            block_causes_text(tr, idle));
}

std::string idle_but_blocked_text(const Translator& tr, const Availability& idle) {
  return idle.blocked_total() == 0 ? ""
                                   : tr("Idle, but not available: {}", block_causes_text(tr, idle));
}

std::string node_count_text(const Translator& tr, int64_t count) {
  return count == 1 ? tr("{} node", count) : tr("{} nodes", count);
}

std::string gpu_count_text(const Translator& tr, int64_t count) {
  return count == 1 ? tr("{} GPU", count) : tr("{} GPUs", count);
}

std::string available_for_text(const Translator& tr, const PartitionSummary& summary) {
  const seconds time = summary.available_for;
  if (summary.idle.available == 0 || time >= summary.partition->max_time.value_or(kNoEnd)) {
    return "";
  }
  // Rounded down, since a longer job would not start.
  return tr("for up to {}", format_duration(time >= 3h ? time - time % 1h : time));
}

std::string queue_text(const Translator& tr, const Partition& partition, const Snapshot& snapshot) {
  if (!snapshot.queue_known) return tr("queue unknown");
  if (!partition.competing) {
    return tr("{} running · {} pending · {} mine", partition.running, partition.pending,
              partition.mine);
  }
  const int64_t held = partition.pending - *partition.competing;
  if (held == 0) {
    return tr("{} running · {} waiting · {} mine", partition.running, *partition.competing,
              partition.mine);
  }
  return tr("{} running · {} waiting · {} held · {} mine", partition.running, *partition.competing,
            held, partition.mine);
}

std::string holder_text(const LimitHolder& holder) {
  switch (holder.kind) {
    case LimitHolder::Kind::UserInAccount:
      return fmt::format("your use of account {}", holder.account);
    case LimitHolder::Kind::Account:
      return fmt::format("account {}", holder.account);
    case LimitHolder::Kind::Qos:
      return fmt::format("QOS {}", holder.qos);
    case LimitHolder::Kind::UserInQos:
      return fmt::format("each user of QOS {}", holder.qos);
    case LimitHolder::Kind::AccountInQos:
      return fmt::format("account {} in QOS {}", holder.account, holder.qos);
    case LimitHolder::Kind::Partition:
      return holder.partition.empty() ? "the cluster" : "queue " + holder.partition;
    case LimitHolder::Kind::UserInPartition:
      return holder.partition.empty() ? "your use of the cluster"
                                      : "your use of queue " + holder.partition;
  }
  return "";
}

std::string gpu_limit_text(const Translator& tr, const GpuLimit& limit) {
  return tr("You may take {} more: the limit is {} ({})", limit.left, gpu_count_text(tr, limit.cap),
            holder_text(limit.holder));
}

std::string maintenance_text(const Translator& tr, const Reservation& reservation,
                             const Snapshot& snapshot) {
  const std::string nodes = node_count_text(tr, count_of(reservation.nodes));
  if (reservation.start <= snapshot.now) {
    return tr("Maintenance on {} until {}", nodes, moment_text(reservation.end, snapshot));
  }
  return tr("Maintenance in {} on {}: {}, for {}",
            format_duration(reservation.start - snapshot.now), nodes,
            moment_text(reservation.start, snapshot),
            format_duration(reservation.end - reservation.start));
}

std::string vpn_text(const Translator& tr, const VpnState& vpn) {
  if (!vpn.is_known()) return tr("unknown");
  return vpn.is_connected() ? tr("connected") : tr("not connected");
}

std::string failure_headline(const Translator& tr, const Report& report) {
  switch (report.failure.kind) {
    case Failure::Kind::Config:
      return tr("not set up");
    case Failure::Kind::Vpn:
      return tr("VPN is down");
    case Failure::Kind::Network:
      return tr("unreachable");
    case Failure::Kind::Link:
      return tr("connection lost");
    case Failure::Kind::Auth:
      return tr("sign-in refused");
    case Failure::Kind::SlowShell:
      return tr("slow shell");
    case Failure::Kind::HostKey:
      return tr("host key unknown");
    case Failure::Kind::LoginRequired:
      return tr("sign-in needed");
    case Failure::Kind::SchedulerMissing:
      return tr("{} not found", report.terms.name);
    case Failure::Kind::Unsupported:
      return tr("scheduler not supported");
    case Failure::Kind::Controller:
      return tr("{} is not answering", report.terms.name);
    case Failure::Kind::Denied:
      return tr("access denied");
    case Failure::Kind::Cache:
      return tr("cache not writable");
    case Failure::Kind::Busy:
      return tr("refreshing");
    default:
      return tr("error");
  }
}

Failure translated_failure(const Translator& tr, const Report& report) {
  Failure failure = report.failure;
  if (!failure || tr.language() == Language::English) return failure;
  // The message may quote ssh or the scheduler, so it stays, after a headline.
  failure.message = tr("{}: {}", failure_headline(tr, report), failure.message);
  if (!failure.remedy_is_specific) {
    failure.remedy = usual_remedy(tr, failure.kind, report.terms).value_or(failure.remedy);
  }
  return failure;
}

std::vector<std::string> summary_warnings(const Summary& summary, const SchedulerTerms& terms) {
  std::vector<std::string> warnings;
  if (summary.nodes_of_unknown_use > 0) {
    warnings.push_back(
        fmt::format("{} does not say how many GPUs are in use on {}; they count as used",
                    terms.name, format_count(summary.nodes_of_unknown_use, "busy node")));
  }

  if (summary.nodes_of_unknown_shares > 0) {
    warnings.push_back(fmt::format(
        "{} does not say whether idle GPUs carry shards or mps on {}; they count as available",
        terms.name, format_count(summary.nodes_of_unknown_shares, "busy node")));
  }

  for (const MissingPartition& missing : summary.missing_partitions) {
    if (missing.cause == MissingPartition::Cause::HasNoGpus) {
      warnings.push_back(
          fmt::format("Partition {} has no GPUs; GPU_ONLY=0 shows it", missing.name));
    } else {
      warnings.push_back(
          fmt::format("PARTITIONS names \"{}\", which the cluster does not show", missing.name));
    }
  }

  std::vector<std::string> doubtful;
  for (const PartitionSummary& partition : summary.partitions) {
    if (!partition.access_known) {
      doubtful.push_back(partition.name);
    }
  }
  if (!doubtful.empty()) {
    warnings.push_back("Your accounts and QOS are unknown, so you may not be allowed in: " +
                       join(doubtful, ", "));
  }
  return warnings;
}

std::string moment_text(sys_seconds time, const Snapshot& snapshot) {
  const auto day_of = [&](sys_seconds moment) {
    return std::chrono::floor<days>(local_time_since_epoch(snapshot.to_local_clock(moment)));
  };
  const bool is_today = day_of(time) == day_of(snapshot.now);
  return format_local(snapshot.to_local_clock(time), is_today ? "%H:%M" : "%m-%d %H:%M");
}

}  // namespace cs::views
