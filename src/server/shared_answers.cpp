#include "cluster_status/server/shared_answers.h"

#include "cluster_status/text/time.h"

namespace cs::server {

net::HttpResponse SharedAnswers::get(const std::string& key,
                                     const std::function<net::HttpResponse()>& draw) {
  std::packaged_task<net::HttpResponse()> task(draw);
  std::unique_lock lock(mutex_);
  std::erase_if(entries_, [](const auto& entry) {
    return entry.second.done_at && os::steady_now() - *entry.second.done_at > 1s;
  });
  const auto [entry, is_ours] = entries_.try_emplace(key, Entry{.response = task.get_future()});
  const std::shared_future<net::HttpResponse> response = entry->second.response;
  lock.unlock();

  if (is_ours) {
    task();
    const std::lock_guard guard(mutex_);
    entry->second.done_at = os::steady_now();
  }
  return response.get();
}

}  // namespace cs::server
