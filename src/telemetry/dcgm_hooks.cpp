#include "cluster_status/telemetry/dcgm_hooks.h"

#include "cluster_status/os/process.h"
#include "cluster_status/telemetry/cgroups.h"
#include "cluster_status/text/format.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/lists.h"

namespace cs::telemetry {
namespace {

// Between its prolog and its first process a job shows no sign of life.
constexpr Int kLaunchMs = 30'000;

struct Entry {
  HookJob job;
  /// Empty until dcgmi has said which it is.
  std::string group;
  Int began = 0;
  bool reported = false;
};

std::string gpu_list(const HookJob& job) {
  Strings ids;
  for (const Int gpu : job.gpus) ids.push_back(std::to_string(gpu));
  return join(ids, ",");
}

std::string group_name(const HookJob& job) { return fill("slurm_{}_{}", job.node, job.id); }

bool shows_life(const HookJob& job) {
  const Host host{"/proc", "/sys/fs/cgroup", job.node};
  return find_jobs(host).contains(job.id) || any(os::list_subdirs(host.proc), [&](const std::string& name) {
           const auto pid = to_count(name);
           return pid && process_variable(host, *pid, "SLURM_JOB_ID") == job.id;
         });
}

class Hook {
 public:
  explicit Hook(const HookSettings& settings)
      : settings_(settings), deadline_(os::steady_ms() + settings.timeout * 1000) {}

  void prolog(const HookJob& job) {
    if (const auto earlier = load(path(job))) close(*earlier);
    if (job.gpus.empty()) return;
    sweep(job, os::wall_ms() - kLaunchMs, true);
    Entry entry{job, "", os::wall_ms()};
    if (!store(entry)) return;
    const Strings create{"group", "-c", group_name(job), "-a", gpu_list(job)};
    os::Result made = dcgmi(create);
    if (says(made, "limit")) {
      sweep(job, os::wall_ms() - 1000, false);
      made = dcgmi(create);
    }
    // The group may exist although adding the cards failed.
    const size_t at = made.out.find("group ID of ");
    const View id = at == npos ? "" : View(made.out).substr(at + 12);
    entry.group = id.substr(0, id.find_first_not_of("0123456789"));
    store(entry);
    if (made.ok() && !entry.group.empty() && start(entry)) return;
    settings_.log(fill("job {} runs without GPU statistics", job.id));
    entry.reported = true;
    made.end == os::Result::End::NotStarted ? os::remove_file(path(job)) : close(entry);
  }

  void epilog(const HookJob& job) {
    auto entry = load(path(job));
    // With the state lost, DCGM itself may still have the job.
    if (!entry && !job.gpus.empty()) entry = Entry{job, "", os::wall_ms()};
    if (!entry) return;
    if (!job.work_dir.empty()) entry->job.work_dir = job.work_dir;
    close(*entry);
    sweep(entry->job, entry->began, true);
  }

 private:
  static bool says(const os::Result& result, View phrase) {
    return !result.ok() && contains(lower(result.out + result.err), phrase);
  }
  std::string path(const HookJob& job) const { return fill("{}/{}-{}", settings_.state_dir, job.node, job.id); }

  // One call that hangs must leave time for the cleaning up.
  os::Result dcgmi(Strings words, bool quiet = false) const {
    words.insert(words.begin(), settings_.dcgmi);
    const os::Millis left = std::min(deadline_ - os::steady_ms(), settings_.timeout * 400);
    os::Result result =
        left > 0 ? os::run({words, left, {}, "", 4 << 20}) : os::Result{os::Result::End::TimedOut, -1, "", ""};
    if (!result.ok() && !quiet) settings_.log(fill("{}: {}", join(words, " "), result.cause()));
    return result;
  }

  bool start(const Entry& entry) const {
    if (!dcgmi({"stats", "-g", entry.group, "-e", "-u", "30000", "-m", std::to_string(settings_.retention)}).ok())
      return false;
    const Strings begin{"stats", "-g", entry.group, "-s", entry.job.id};
    // DCGM refuses an id that it still has.
    return dcgmi(begin, true).ok() ||
           (dcgmi({"stats", "-r", entry.job.id}, true).end == os::Result::End::Exited && dcgmi(begin).ok());
  }

  // Empty when dcgmi does not answer; "" when there is no such group.
  std::optional<std::string> find_group(const HookJob& job) const {
    const os::Result listed = dcgmi({"group", "-l"});
    if (listed.end != os::Result::End::Exited) return std::nullopt;
    std::string id;
    const auto cells = split(listed.out, '|');
    for (size_t i = 0; i + 1 < cells.size(); ++i) {
      if (contains(cells[i], "Group ID")) id = trim(cells[i + 1]);
      if (contains(cells[i], "Group Name") && trim(cells[i + 1]) == group_name(job)) return id;
    }
    return "";
  }

  // The report looks the group up, so the group goes last. The entry stays for another try until the group is gone.
  void close(Entry entry) const {
    const std::string& id = entry.job.id;
    dcgmi({"stats", "-x", id}, entry.reported);
    if (!entry.reported) {
      const os::Result report = dcgmi({"stats", "-v", "-j", id});
      if (report.ok()) settings_.deliver(entry.job, report.out);
    }
    entry.reported = true;
    const bool forgotten = dcgmi({"stats", "-r", id}, true).end == os::Result::End::Exited;
    const auto group = entry.group.empty() ? find_group(entry.job) : entry.group;
    const os::Result deleted = group.value_or("").empty() ? os::Result() : dcgmi({"group", "-d", *group});
    const bool answered = deleted.end == os::Result::End::Exited && !says(deleted, "connect");
    forgotten && (group == "" || answered) ? os::remove_file(path(entry.job)) : void(store(entry));
  }

  // Closes what missed epilogs left: jobs that began before `cutoff` and show no sign of life. An allocation with no
  // process shows none either, so unless DCGM is out of groups only a job whose cards have gone to `job` counts.
  void sweep(const HookJob& job, Int cutoff, bool only_overlapping) const {
    for (const auto& name : os::list_dir(settings_.state_dir)) {
      const auto entry = load(fill("{}/{}", settings_.state_dir, name));
      if (!entry || path(entry->job) == path(job) || deadline_ - os::steady_ms() < settings_.timeout * 500) continue;
      const bool overlaps =
          entry->job.node == job.node && any(entry->job.gpus, [&](Int gpu) { return has(job.gpus, gpu); });
      if (!entry->reported && (entry->began >= cutoff || (only_overlapping && !overlaps) || shows_life(entry->job)))
        continue;
      settings_.log(fill("cleaning up after job {}, whose epilog did not", entry->job.id));
      close(*entry);
    }
  }

  bool store(const Entry& entry) const {
    const HookJob& job = entry.job;
    // The folder's name need not be UTF-8, so it follows the JSON as it is.
    const Json json = Json::object({{"id", job.id},
                                    {"node", job.node},
                                    {"user", job.user},
                                    {"uid", job.uid},
                                    {"gid", job.gid},
                                    {"gpus", gpu_list(job)},
                                    {"group", entry.group},
                                    {"began", entry.began},
                                    {"reported", entry.reported}});
    const std::string cause = os::replace_file(path(job), {json.dump(), "\n", job.work_dir});
    if (!cause.empty()) settings_.log(fill("cannot write {}: {}", path(job), cause));
    return cause.empty();
  }

  static std::optional<Entry> load(const std::string& file) {
    const std::string text = os::read_file(file, 65536).value_or("");
    View rest = text;
    const Json parsed = Json::parse(take(rest, '\n'));
    const JsonView json = parsed.view();
    if (!to_int(json["id"].text())) return std::nullopt;
    return Entry{
        {json["id"].text(), json["node"].text(), json["user"].text(), std::string(rest),
         json["uid"].integer().value_or(-1), json["gid"].integer().value_or(-1), expand_range(json["gpus"].text())},
        json["group"].text(),
        json["began"].integer().value_or(0),
        json["reported"].is_true()};
  }

  const HookSettings& settings_;
  os::Millis deadline_;
};

}  // namespace

void dcgm_prolog(const HookSettings& settings, const HookJob& job) { Hook(settings).prolog(job); }
void dcgm_epilog(const HookSettings& settings, const HookJob& job) { Hook(settings).epilog(job); }

}  // namespace cs::telemetry
