#include <algorithm>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/report.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/summary.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/keys.h"
#include "cluster_status/views/menu.h"
#include "cluster_status/views/watch_view.h"
#include "slurm/sections.h"
#include "support/catch.h"
#include "support/dice.h"
#include "support/snapshots.h"

namespace cs {
namespace {

using KeyKind = views::Key::Kind;

Overview cluster_of(const std::vector<std::string>& nodes) {
  std::string text;
  for (const std::string& name : nodes) {
    text += node_line(name);
  }
  Report report{.snapshot = std::make_shared<Snapshot>(snapshot_of({{slurm::kNodes, text}})),
                .read_at = kNow,
                .now = kNow,
                .show_jobs = false};
  report.summary = summarize(*report.snapshot, {});
  return {.clusters = {report}};
}

Overview with_running_jobs(const std::vector<std::string>& ids) {
  Overview overview = cluster_of({"n1"});
  Report& report = overview.clusters.front();
  Snapshot snapshot = *report.snapshot;
  for (const std::string& id : ids) {
    snapshot.jobs.push_back(
        {.id = id, .name = "job" + id, .state = JobState::Running, .nodes = "n1"});
  }
  report.snapshot = std::make_shared<Snapshot>(std::move(snapshot));
  report.summary = summarize(*report.snapshot, {});
  report.own_jobs.read_at = kNow;
  report.show_jobs = true;
  return overview;
}

}  // namespace

TEST_CASE("Keys are the same however their bytes are split among reads") {
  const std::string bytes = "j\x1b[A\x1bOB\x1b[5~\x1b[1;5C\x1b[6;2~\x1b[15~\t\x1b[Zq\r";
  const std::vector<views::Key> expected{
      {.byte = 'j'},       {KeyKind::Up},  {KeyKind::Down},    {KeyKind::PageUp}, {KeyKind::Right},
      {KeyKind::PageDown}, {KeyKind::Tab}, {KeyKind::BackTab}, {.byte = 'q'},     {KeyKind::Enter}};
  for (size_t size = 1; size <= bytes.size(); ++size) {
    views::KeyReader reader;
    std::vector<views::Key> keys;
    for (size_t at = 0; at < bytes.size(); at += size) {
      append(keys, reader.read(std::string_view(bytes).substr(at, size)));
    }
    REQUIRE(keys == expected);
  }

  views::KeyReader reader;
  CHECK(reader.read("\x1b").empty());
  CHECK(reader.read("") == std::vector<views::Key>{{KeyKind::Escape}});
}

TEST_CASE("The cursor stays on its row when others come and go") {
  views::WatchView view(views::Lens::Nodes, /*with_colour=*/false);
  view.show(cluster_of({"b", "c", "d"}), kNow, {.columns = 80, .rows = 20});
  view.press({KeyKind::Down});
  view.show(cluster_of({"a", "b", "c"}), kNow, {.columns = 80, .rows = 20});
  CHECK(contains(view.frame(), "▸ c "));
}

TEST_CASE("Only a y cancels, and only the job that the question named") {
  using Request = views::WatchView::Request;
  const views::WatchView::Screen screen{.columns = 80, .rows = 20};
  views::WatchView view(views::Lens::Types, /*with_colour=*/false);
  view.show(with_running_jobs({"7", "8"}), kNow, screen);
  CHECK(view.press({.byte = 'y'}) == Request::None);
  for (const views::Key& other : {views::Key{KeyKind::Enter}, views::Key{.byte = 'c'}}) {
    view.press({.byte = 'c'});
    CHECK(view.press(other) == Request::None);
    CHECK(view.press({.byte = 'y'}) == Request::None);
  }

  view.press({.byte = 'c'});
  view.show(with_running_jobs({"6", "8"}), kNow, screen);
  view.show_message("the answer to an earlier one");
  CHECK(contains(view.frame(), "Cancel job 7 (job7)? y/N"));
  CHECK(view.press({.byte = 'y'}) == Request::Cancel);
  CHECK(view.target().id == "7");
}

TEST_CASE("A log opens at its end, and one that comes late is not shown for another job") {
  views::WatchView view(views::Lens::Types, /*with_colour=*/false);
  view.show(with_running_jobs({"7", "8"}), kNow, {.columns = 80, .rows = 4});
  REQUIRE(view.press({.byte = 'o'}) == views::WatchView::Request::ReadLog);
  const views::JobTarget first = view.target();
  for (const char letter : {'q', 'j', 'o'}) {
    view.press({.byte = letter});
  }
  view.show_log(first, "late\n");
  CHECK_FALSE(contains(view.frame(), "late"));

  view.show_log(view.target(), "first\nsecond\nthird\n");
  CHECK((contains(view.frame(), "third") && !contains(view.frame(), "first")));
  view.press({.byte = 'g'});
  CHECK(contains(view.frame(), "first"));
}

TEST_CASE("Whatever is pressed on whatever screen, a frame fills the screen and no more") {
  Dice dice(1);
  const std::vector<std::string> typed{"j",      "k",      "G",  "g",    " ", "b",    "\r",
                                       "\t",     "/",      "?",  "n",    "1", "\x7f", "\x1b",
                                       "\x1b[D", "\x1b[C", "训", "\xff", "o", "c",    "y"};
  const std::vector<Overview> clusters{cluster_of(expand_hosts("n[1-30]")),
                                       with_running_jobs({"7", "8_1", "8_2"})};
  views::WatchView view(views::Lens::Types, /*with_colour=*/false);
  views::KeyReader reader;
  for (size_t round = 0; round < 300; ++round) {
    const views::WatchView::Screen screen{.columns = 8 + dice.below(100),
                                          .rows = 1 + dice.below(40)};
    view.show(dice.below(10) == 0 ? Overview{.clusters = {Report()}} : clusters[round % 2], kNow,
              screen);
    for (const views::Key& key : reader.read(dice.mix(typed, 12))) {
      view.press(key);
    }

    const std::string frame = replace_all(replace_all(view.frame(), "\x1b[K", ""), "\x1b[H", "");
    REQUIRE(std::ranges::count(frame, '\n') + 1 == screen.rows);
    for (const std::string_view line : split_lines(frame)) {
      REQUIRE(display_width(line) < screen.columns);
    }
  }
}

}  // namespace cs
