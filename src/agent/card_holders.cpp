#include "card_holders.h"

#include <algorithm>

#include "cluster_status/text/collections.h"

namespace cs::agent {
namespace {

bool runs_on_card(const JobSample& job, const CardSample& card,
                  const std::vector<CardProcess>& processes) {
  return std::ranges::any_of(processes, [&](const CardProcess& process) {
    return process.card_uuid == card.uuid && contains(job.processes.pids, process.pid);
  });
}

bool was_granted_card(const JobSample& job, const CardSample& card) {
  const scheduler::GrantedCards& granted = job.granted_gpus;
  if (!granted.uuids.empty()) return contains(granted.uuids, card.uuid);
  return !granted.has_slices && card.card.number && contains(granted.numbers, *card.card.number);
}

// A job runs on a card that our numbers say it was not given.
bool jobs_disprove_numbers(const NodeSample& sample, const std::vector<CardProcess>& processes) {
  for (const JobSample& job : sample.jobs) {
    const std::vector<int64_t>& granted = job.granted_gpus.numbers;
    for (const CardSample& card : sample.gpus) {
      if (!granted.empty() && card.card.number && !contains(granted, *card.card.number) &&
          runs_on_card(job, card, processes)) {
        return true;
      }
    }
  }
  return false;
}

// A process on the card is proof. A job that holds a card and leaves it idle has none, and only its
// environment tells. A card that jobs share is nobody's.
const JobSample* job_on_card(const CardSample& card, const std::vector<JobSample>& jobs,
                             const std::vector<CardProcess>& processes) {
  std::vector<const JobSample*> users;
  std::vector<const JobSample*> holders;
  for (const JobSample& job : jobs) {
    if (runs_on_card(job, card, processes)) {
      users.push_back(&job);
    }
    if (was_granted_card(job, card)) {
      holders.push_back(&job);
    }
  }
  const std::vector<const JobSample*>& candidates = users.empty() ? holders : users;
  if (candidates.size() != 1 || holders.size() > 1) return nullptr;
  // A slice is not its card.
  return candidates.front()->granted_gpus.has_slices ? nullptr : candidates.front();
}

// A job that was given one card, and is found on one, tells that card's number.
void learn_number_from(const JobSample& job, std::vector<CardSample>& cards) {
  const std::vector<int64_t>& granted = job.granted_gpus.numbers;
  if (granted.size() != 1 || std::ranges::count(cards, job.id, &CardSample::job) != 1) return;
  const auto has_it = [&](const CardSample& card) { return card.card.number == granted.front(); };
  if (std::ranges::none_of(cards, has_it)) {
    std::ranges::find(cards, job.id, &CardSample::job)->card.number = granted.front();
  }
}

}  // namespace

void give_cards_to_jobs(NodeSample& sample, const std::vector<CardProcess>& processes,
                        bool knows_of_slices) {
  const auto has_slices = [](const JobSample& job) { return job.granted_gpus.has_slices; };
  const bool has_unseen_slices = !knows_of_slices && std::ranges::any_of(sample.jobs, has_slices);
  if (has_unseen_slices || jobs_disprove_numbers(sample, processes)) {
    for (CardSample& card : sample.gpus) {
      card.card.number.reset();
    }
  }

  for (CardSample& card : sample.gpus) {
    if (const JobSample* job = job_on_card(card, sample.jobs, processes)) {
      card.job = job->id;
    }
  }
  for (const JobSample& job : sample.jobs) {
    learn_number_from(job, sample.gpus);
  }
}

}  // namespace cs::agent
