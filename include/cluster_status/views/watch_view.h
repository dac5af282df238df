#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/report.h"
#include "cluster_status/model/request.h"
#include "cluster_status/text/time.h"
#include "cluster_status/views/keys.h"
#include "cluster_status/views/log_pane.h"
#include "cluster_status/views/menu.h"
#include "cluster_status/views/tone.h"

namespace cs::views {

/// The screen of `--watch`, and what the keys do to it. It does no I/O.
class WatchView {
 public:
  /// What a key asks of the program.
  enum class Request { None, Refresh, Quit, ReadLog, Cancel };

  struct Screen {
    int64_t columns = 0;
    int64_t rows = 0;

    bool operator==(const Screen&) const = default;
  };

  WatchView(Lens lens, bool with_colour) : lens_(lens), with_colour_(with_colour) {}

  /// Call it before the other two. The cursor stays on its row, and open rows stay open.
  void show(Overview overview, sys_seconds now, Screen screen);
  Request press(const Key& key);
  /// What redraws the whole screen.
  std::string frame();

  /// The job that `ReadLog` or `Cancel` is about.
  const JobTarget& target() const { return target_; }
  /// The answer to `ReadLog`. It is dropped if the user has moved on.
  void show_log(const JobTarget& job, std::string text);
  /// It stands in the last line until the next key.
  void show_message(std::string text);

 private:
  /// A line of the menu as it is drawn.
  struct Row {
    /// The keys of its parents and its own. For a note, its place among them stands in.
    std::string path;
    int depth = 0;
    bool has_key = false;
    bool has_submenu = false;
    bool is_open = false;
    std::optional<JobTarget> job;
    /// More than one where it wraps, and an empty one for a rule.
    std::vector<std::string> lines;

    bool is_blank() const { return lines.front().empty(); }
  };

  // In watch_rows.cpp.
  void build();
  void lay_out();

  // In watch_jobs.cpp.
  const JobTarget* job_at_cursor() const;
  Request open_log();
  Request press_on_log(LogPane& log, const Key& key);
  void ask_before_cancelling();
  Request answer_question(const Key& key);

  /// 0 for a key that moves nothing.
  int64_t lines_moved_by(const Key& key) const;
  Request press_on_rows(const Key& key);
  Request press_letter(char letter);
  void type_filter(const Key& key);
  void turn_lens(int step);
  void move_cursor(int64_t lines);
  void set_open(bool is_open);
  void go_to_parent();

  int64_t page_lines() const;
  std::vector<std::string> page();
  std::vector<std::string> help_page() const;
  std::string footer() const;
  std::string in_style(std::string_view text, Tone tone) const;

  Lens lens_;
  bool with_colour_;
  Overview overview_;
  sys_seconds now_;
  Screen screen_;
  Menu menu_;
  /// The first of the menu's lines, which does not scroll.
  std::string headline_;
  std::vector<Row> rows_;

  /// An index into `rows_`, and that row's path. The path is empty until the user has moved.
  size_t cursor_ = 0;
  std::string cursor_path_;
  /// The first line on the page.
  int64_t top_ = 0;
  std::set<std::string> open_paths_;
  std::string filter_;
  bool is_typing_ = false;
  bool shows_help_ = false;

  JobTarget target_;
  std::optional<LogPane> log_;
  std::string message_;
  /// The message is the question whether to cancel the target.
  bool is_asking_ = false;
};

}  // namespace cs::views
