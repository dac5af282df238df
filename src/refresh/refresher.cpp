#include "refresher.h"

#include <utility>

#include "assemble.h"
#include "cluster_status/slurm/parse.h"
#include "cluster_status/slurm/sbatch.h"
#include "cluster_status/telemetry/redis.h"
#include "cluster_status/text/format.h"

namespace cs::refresh {
namespace {

using slurm::Section;
constexpr Int kLogOverlap = 300;
constexpr Int kLongestLog = 86400;

// The seconds past QUERY_TIMEOUT are for the VPN check and for signing in.
os::Millis run_limit(const Settings& settings) {
  return (settings.query_timeout + 3 + std::max<Int>(0, settings.ssh_timeout - 8)) * 1000;
}

}  // namespace

Request watched_request(const Settings& settings) {
  slurm::Submission submission;
  for (const auto& word : slurm::read_flags(split_words(settings.notify_fit), submission)) {
    if (!slurm::read_gpu_shorthand(word, submission.request)) wrong_call("\"{}\" is not COUNT or TYPE:COUNT", word);
  }
  slurm::check_request(submission.request);
  return submission.request;
}

Refresher::Refresher(const Settings& settings, const Ask& ask)
    : settings_(settings),
      ask_(ask),
      cache_(settings),
      lock_(cache_.path("lock")),
      started_(os::wall_ms()),
      deadline_(os::steady_ms() + run_limit(settings)) {
  load();
}

void Refresher::load() {
  state_ = cache_.load_state();
  memory_ = cache_.load_memory();
  reading_.capture = {};
  for (const Section section : schedule().wanted()) cache_.load(section, reading_.capture);
}

std::string Refresher::credentials() const { return credentials_digest(settings_, state_.refusal.kind == "host_key"); }

bool Refresher::may_ask() {
  const Int now = os::wall_ms();
  if (!state_.failure) return !schedule().due(now, forced()).empty();
  if (!has(state_.failed_with, credentials())) {
    state_.refusals = state_.failures = state_.retry_at = 0;
    return true;
  }
  const bool open = !settings_.local && Link(settings_, cache_.folder(), state_.route).is_open();
  if (state_.failure.needs_sign_in() && open) return true;
  if (state_.failure.needs_sign_in() && state_.refusals > 0) return state_.may_dial(now, forced());
  return forced() || !state_.backing_off(now);
}

// While the way there is broken, each run looks whether the VPN has come up.
bool Refresher::has_work() {
  const bool checked = state_.finished_at > started_ && state_.finished_at <= os::wall_ms();
  return may_ask() ||
         (!checked && vpn_configured(settings_) && one_of(state_.failure.kind, {"vpn", "network", "link"}));
}

Failure Refresher::cache_failure(const std::string& cause) const {
  return {"cache", fill("Cannot write the cache in {}: {}", settings_.cache_dir, cause),
          "Free some space or correct the folder's permissions, or set CACHE_DIR."};
}

bool Refresher::take_lock() {
  // Without a cache nothing would pace the front ends, so the cluster is not asked at all.
  if (const std::string cause = os::make_dirs(cache_.folder()); !cause.empty()) own_failure_ = cache_failure(cause);
  for (std::string stamp = os::file_stamp(cache_.path("state")); !own_failure_;) {
    const auto outcome = lock_.try_take();
    if (outcome == os::DirLock::Outcome::Failed) own_failure_ = cache_failure(os::last_error());
    const bool taken = outcome == os::DirLock::Outcome::Taken;
    const std::string latest = os::file_stamp(cache_.path("state"));
    if (latest != std::exchange(stamp, latest) || (taken && cache_.load_state().finished_at != state_.finished_at)) {
      load();
      if (!has_work()) return false;
    }
    if (taken) return true;
    if (!ask_.wait && !forced() && (reading_.capture.has(Section::Nodes) || state_.failure)) return false;
    if (!own_failure_ && (os::steady_ms() >= deadline_ || !os::sleep_ms(25)))
      own_failure_ = {"busy", "Another run is still asking the cluster", "Try again in a moment."};
  }
  return false;
}

bool Refresher::vpn_allows() {
  const bool was_up = state_.vpn.connected();
  state_.vpn = check_vpn(settings_);
  if (state_.vpn.idle() && settings_.auto_connect && vpn_connectable(settings_) &&
      (forced() || state_.may_connect_vpn(os::wall_ms()))) {
    ++state_.connects;
    state_.connected_at = os::wall_ms();
    cache_.store(state_);
    state_.vpn = connect_vpn(settings_, state_.vpn, [this] { lock_.touch(); });
    deadline_ = os::steady_ms() + run_limit(settings_);
  }
  if (state_.vpn.connected()) state_.connects = 0;
  if (state_.failure.kind == "vpn" ||
      (state_.vpn.connected() && !was_up && one_of(state_.failure.kind, {"network", "link"})))
    state_.failures = state_.retry_at = 0;
  if (!state_.vpn.blocks()) return true;
  state_.failure = vpn_failure(state_.vpn, settings_);
  return false;
}

void Refresher::note_failure(const Failure& failure) {
  state_.fail(failure, os::wall_ms(), settings_.refresh_interval, os::random_number());
  if (state_.failed_with.size() >= 16) state_.failed_with.erase(state_.failed_with.begin());
  add_unique(state_.failed_with, credentials());
}

Failure Refresher::keep(const Exchange& exchange, const slurm::Query& query, Int at) {
  const auto& answers = exchange.reply.answers;
  for (const Section section : {Section::Nodes, Section::OwnJobs}) {
    if (!has(query.sections, section)) continue;
    const View command = section == Section::Nodes ? "scontrol" : "squeue";
    const auto found = answers.find(name_of(section));
    if (found == answers.end()) return {"slurm", fill("{} did not run", command), "Run: cluster-status doctor"};
    if (found->second.status != 0 ||
        (section == Section::OwnJobs && contains(found->second.error, "Invalid job format")))
      return slurm::explain(command,
                            found->second.status != 0 ? found->second : slurm::Answer{{}, found->second.error, 1});
    if (section == Section::Nodes && !contains(found->second.text, "NodeName="))
      return {"slurm", "scontrol shows no node",
              "Run scontrol show node on the login node: the site may hide its nodes from you."};
  }
  for (const Section section : schedule().wanted()) {
    const auto found = answers.find(name_of(section));
    if (found == answers.end() && has(query.sections, section)) state_.attempts[section] = {at, 0, "not asked"};
    if (found == answers.end() || (section == Section::Clock && !has(query.sections, section))) continue;
    const slurm::Answer& answer = found->second;
    const bool good =
        answer.status == 0 || (section == Section::Reservations && contains(answer.text, "No reservations"));
    state_.attempts[section] = {at, answer.took_ms, good ? "" : answer.cause(),
                                section == Section::NodeGpus       ? join(query.probe_partitions, ",")
                                : section == Section::Reservations ? exchange.reply.reserved
                                                                   : ""};
    if (!good) continue;
    reading_.capture.parts[section] = {answer.text, exchange.text, at};
    if (section == Section::Limits)
      reading_.capture.set(
          section, fill("{}{}{}", answer.text, View(&slurm::kRecord, 1), reading_.capture.text(Section::OwnJobs)), at);
    reading_.fresh.push_back(section);
  }
  return {};
}

void Refresher::read_agents(const Link& link, Int at) {
  const os::Millis began = os::steady_ms();
  std::string error;
  try {
    if (deadline_ - began < 2000) fail("no time was left for Redis");
    const auto address = telemetry::read_redis_url(settings_.redis_url);
    Snapshot nodes;
    nodes.now = to_int(before(reading_.capture.text(Section::Clock), ' ')).value_or(os::now());
    slurm::read_nodes(reading_.capture.text(Section::Nodes), nodes);
    std::optional<os::Child> tunnel;
    if (!settings_.local && !link.is_open()) fail("ssh cannot share its connection");
    if (!settings_.local) tunnel.emplace(link.tunnel(address.host, address.port), os::Child::Link::Socket);
    reading_.capture.set(Section::Agents, fetch_agents(settings_, nodes, tunnel ? tunnel->socket() : -1), at);
    reading_.fresh.push_back(Section::Agents);
  } catch (const std::runtime_error& problem) {
    error = problem.what();
    reading_.capture.parts.erase(Section::Agents);
    os::remove_file(cache_.path(name_of(Section::Agents)));
  }
  // Redis costs the controller nothing, so only a failure that kept us waiting slows it down.
  state_.attempts[Section::Agents] = {at, error.empty() || os::steady_ms() - began < 1000 ? 0 : os::steady_ms() - began,
                                      error};
}

void Refresher::follow_jobs(const Snapshot& snapshot) {
  const Int interval = schedule().interval(Section::Nodes) / 1000;
  reading_.events = track(memory_, snapshot,
                          {settings_.idle_gpu_time, settings_.idle_gpu_percent, interval,
                           has(reading_.fresh, Section::Accounting) || !snapshot.site.accounting});
  if (settings_.notify_fit.empty()) return;
  try {
    const Fit fit = find_fit(snapshot, watched_request(settings_), settings_.partitions);
    if (!track_fit(memory_, settings_.notify_fit, !fit.options.empty(), snapshot.now, interval)) return;
    Event event{"fits"};
    event.job.name = settings_.notify_fit;
    event.job.partition = fit.options[0].request.partitions[0];
    reading_.events.push_back(std::move(event));
  } catch (const UsageError&) {
    memory_.fit_request.clear();
  }
}

void Refresher::ask_cluster() {
  const Int at = os::wall_ms();
  const auto& attempts = state_.attempts;
  slurm::Query query;
  query.sections = schedule().due(at, forced());
  // After a failure, only the nodes can show that all is well again.
  if (state_.failure && !has(query.sections, Section::Nodes))
    query.sections.insert(query.sections.end(), {Section::Clock, Section::Nodes, Section::OwnJobs});
  query.budget = settings_.query_timeout;
  query.probe_timeout = settings_.gpu_detail_timeout;
  query.identity = reading_.capture.text(Section::Identity);
  query.reserved = attempts.contains(Section::Reservations) ? attempts.at(Section::Reservations).covers : "";
  query.probe_partitions = schedule().probe_partitions();
  const Int log_age =
      reading_.capture.has(Section::Log) ? (at - reading_.capture.parts.at(Section::Log).read_at) / 1000 : 0;
  query.log_from = -(std::clamp<Int>(log_age, 0, kLongestLog) + kLogOverlap);

  Link link(settings_, cache_.folder(), state_.route);
  const bool may_dial = state_.may_dial(at, forced());
  if (state_.refusals > 0 && may_dial && forced() && !link.is_open()) state_.insisted_at = at;
  const Exchange exchange = link.exchange(query, deadline_ - os::steady_ms(), may_dial, [this] { lock_.touch(); });
  Failure failure = exchange.failure ? exchange.failure : keep(exchange, query, at);
  if (failure.needs_sign_in() && link.dialled()) {
    ++state_.refusals;
    state_.refused_at = os::wall_ms();
    state_.refusal = failure;
  } else if (failure.needs_sign_in() && !may_dial) {
    failure = state_.refusal;
  } else if (os::stop_requested() && failure) {
    own_failure_ = {"busy", "The refresh was interrupted", "Try again."};
    return;
  } else if (exchange.reply.begun && link.dialled()) {
    state_.refusals = 0;
  }
  if (failure.kind == "network" && !state_.vpn.doubt.empty()) failure.message += ". " + state_.vpn.doubt;
  if (failure) return note_failure(failure);

  if (has(query.sections, Section::Agents)) read_agents(link, at);
  std::string cause;
  for (const Section section : reading_.fresh) {
    if (cause.empty()) cause = cache_.store(section, reading_.capture.parts.at(section));
  }
  if (cause.empty() && has(reading_.fresh, Section::OwnJobs)) {
    drop_outdated();
    snapshot_ = measured_snapshot(reading_.capture, "");
    follow_jobs(*snapshot_);
    cause = cache_.store(memory_);
  }
  if (cause.empty()) return state_.succeed();
  // What was not remembered would be told again.
  reading_.events.clear();
  note_failure(cache_failure(cause));
}

void Refresher::refresh() {
  if (state_.failure || state_.attempts.empty() || forced()) cache_.sweep();
  // A cache that cannot take this small file could not record the call either.
  if (const std::string cause = os::replace_file(cache_.path("writable"), {std::string(4096, '\n')}); !cause.empty()) {
    own_failure_ = cache_failure(cause);
    return;
  }
  // Renaming over a file makes ext4 write it out at once.
  os::remove_file(cache_.path("writable"));
  const bool was_forced = forced();
  if (vpn_allows() && may_ask()) ask_cluster();
  if (state_.failure) add_unique(state_.failed_with, credentials());
  state_.finished_at = os::wall_ms();
  if (was_forced) state_.forced_at = state_.finished_at;
  if (const std::string cause = cache_.store(state_); !cause.empty()) own_failure_ = cache_failure(cause);
}

Reading Refresher::run() {
  if (!ask_.cached_only && has_work() && take_lock()) refresh();
  lock_.release();
  return finish();
}

}  // namespace cs::refresh
