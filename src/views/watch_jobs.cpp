// What `--watch` does with the job under the cursor: showing its output, and cancelling it.

#include <algorithm>
#include <limits>
#include <string>
#include <utility>

#include "cluster_status/model/request.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/keys.h"
#include "cluster_status/views/log_pane.h"
#include "cluster_status/views/translator.h"
#include "cluster_status/views/watch_view.h"

namespace cs::views {

// A job's details stand for the job too.
const JobTarget* WatchView::job_at_cursor() const {
  int depth = std::numeric_limits<int>::max();
  for (size_t i = std::min(cursor_ + 1, rows_.size()); i > 0 && depth > 0; --i) {
    const Row& row = rows_[i - 1];
    if (row.depth >= depth) continue;
    if (row.job) return &*row.job;
    if (row.has_key) break;
    depth = row.depth;
  }
  return nullptr;
}

WatchView::Request WatchView::open_log() {
  const Translator tr(overview_.language);
  const JobTarget* job = job_at_cursor();
  if (job == nullptr) {
    message_ = tr("Move to a job first");
    return Request::None;
  }
  target_ = *job;
  log_.emplace(tr("Reading…"));
  return Request::ReadLog;
}

void WatchView::ask_before_cancelling() {
  const Translator tr(overview_.language);
  const JobTarget* job = job_at_cursor();
  if (job == nullptr || !job->is_unfinished) {
    message_ = job == nullptr ? tr("Move to a job first") : tr("That job has ended");
    return;
  }
  // The rows may move before the answer comes.
  target_ = *job;
  is_asking_ = true;
  const std::string name = excerpt(job->name, 20);
  message_ = job->is_array ? tr("Cancel ALL of array {} ({})? y/N", job->id, name)
                           : tr("Cancel job {} ({})? y/N", job->id, name);
}

WatchView::Request WatchView::answer_question(const Key& key) {
  if (key.byte != 'y' && key.byte != 'Y') return Request::None;
  message_ = Translator(overview_.language)("Cancelling {}…", target_.id);
  return Request::Cancel;
}

WatchView::Request WatchView::press_on_log(LogPane& log, const Key& key) {
  if (key.byte == 'r') return Request::ReadLog;
  if (key.byte == 'q' || key.byte == 'o' || key.kind == Key::Kind::Escape ||
      key.kind == Key::Kind::Left) {
    log_.reset();
  } else {
    log.scroll(lines_moved_by(key));
  }
  return Request::None;
}

void WatchView::show_log(const JobTarget& job, std::string text) {
  if (log_ && job == target_) {
    log_->show(std::move(text));
  }
}

// The next key answers an open question, so that has to stay in view.
void WatchView::show_message(std::string text) {
  if (!is_asking_) {
    message_ = std::move(text);
  }
}

}  // namespace cs::views
