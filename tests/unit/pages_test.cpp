// The logic behind the served pages. tests/browser/ drives the pages themselves.

#include <atomic>
#include <future>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/html/form.h"
#include "cluster_status/model/job.h"
#include "cluster_status/server/shared_answers.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/web/history_status.h"
#include "cluster_status/web/query.h"
#include "heatmap/idle_cards.h"
#include "heatmap/one_at_a_time.h"
#include "heatmap/search.h"
#include "heatmap/user_tags.h"
#include "server/week.h"
#include "support/catch.h"
#include "support/snapshots.h"

namespace cs {
namespace {

using heatmap::MapNode;
using heatmap::Square;

Job holder(const std::string& id, const std::string& user, seconds age) {
  Job job{.id = id, .state = JobState::Running};
  job.user = user;
  job.start = kNow - age;
  return job;
}

Square held_square(const Job& job, std::optional<double> recent, std::optional<double> last) {
  return {.held = true, .job = &job, .recent = recent, .last = last};
}

heatmap::IdleCards idle_among(const std::vector<Square>& squares) {
  return heatmap::find_idle_cards({{.name = "n", .squares = squares}}, 5, kNow);
}

server::WeekShares week_of(double share) {
  server::WeekShares shares;
  shares.fill(share);
  return shares;
}

std::string explanation_of(const web::HistoryState& state) {
  const std::optional<html::Notice> notice = web::explain_history(state);
  return notice ? notice->text + " " + notice->remedy : "";
}

}  // namespace

TEST_CASE("No two users share a tag, and a tag that suits two goes to neither") {
  CHECK(heatmap::tags_for({"alex", "alice", "bob", "李雷"}) ==
        std::map<std::string, std::string>{
            {"alex", "ale"}, {"alice", "ali"}, {"bob", "bo"}, {"李雷", "李雷"}});

  std::set<std::string> users{"", "#1", "u", "jo.park", "jo.smith"};
  for (int i = 0; i < 2000; ++i) {
    users.insert(fmt::format("user{:04}", i));
  }
  std::set<std::string> tags;
  for (const auto& [user, tag] : heatmap::tags_for(users)) {
    CHECK((!tag.empty() && display_width(tag) <= 5));
    tags.insert(tag);
  }
  CHECK(tags.size() == users.size());
}

TEST_CASE("A card is idle only where all that is known of it says so") {
  const Job job = holder("1", "ann", 2h);
  const auto cards =
      idle_among({held_square(job, 0, 0), held_square(job, 0, 90), held_square(job, 90, 0),
                  held_square(job, 5, 5), held_square(job, {}, 0), held_square(job, {}, {})});
  CHECK(cards.idle == 2);
  CHECK(cards.by_one_sample == 1);
  CHECK(cards.measured == 5);
  CHECK(cards.unmeasured == 1);
  CHECK(cards.users.at(0).jobs.at(0).held == 6);
}

TEST_CASE("Nobody is blamed for an idle card that may not be theirs") {
  const Job newcomer = holder("1", "ann", 2min);
  Square after_an_idle_job = held_square(newcomer, 1, 0);
  after_an_idle_job.mean = 40;
  Job suspended = holder("2", "bob", 2h);
  suspended.state = JobState::Suspended;
  const Job running = holder("3", "eve", 2h);
  Square uncertain = held_square(running, 0, 0);
  uncertain.job_may_have_another = true;

  const auto cards = idle_among({after_an_idle_job, held_square(suspended, 0, 0), uncertain});
  CHECK(cards.users.empty());
  CHECK(cards.of_unknown_jobs == 1);
}

TEST_CASE("The most idle cards come first, then the longest held, and a shared card counts once") {
  const Job brief = holder("1", "ann", 1h);
  const Job sharer = holder("2", "ann", 20min);
  const Job old = holder("3", "bob", 9h);
  const Job large = holder("4", "eve", 1h);
  Square shared = held_square(brief, 0, 0);
  shared.other_jobs = {&sharer};

  const auto cards = idle_among(
      {shared, held_square(old, 0, 0), held_square(large, 0, 0), held_square(large, 0, 0)});
  CHECK(names_of(cards.users) == std::vector<std::string>{"eve", "bob", "ann"});
  CHECK(cards.users.back().idle == 1);
  CHECK(cards.users.back().jobs.size() == 2);
}

TEST_CASE("A search takes a whole name before a part, and an array's number finds its tasks") {
  const Job task = holder("70_3", "ann", 1h);
  const Job other = holder("701", "anna", 1h);
  const auto found_by = [&](std::string_view text) {
    std::vector<MapNode> nodes{{.name = "n1", .squares = {held_square(task, 0, 0)}},
                               {.name = "n10", .squares = {held_square(other, 0, 0)}}};
    heatmap::keep_matches(nodes, text);
    return join(names_of(nodes), " ");
  };
  CHECK(found_by("N1") == "n1");
  CHECK(found_by("70") == "n1");
  CHECK(found_by("anna") == "n10");
  CHECK(found_by("an") == "n1 n10");
  CHECK(found_by("x").empty());
}

TEST_CASE("The best hours are the longest runs near the top, also across Sunday night") {
  server::WeekShares shares = week_of(0.2);
  CHECK(server::best_hours(shares).runs.empty());
  CHECK(server::best_hours(week_of(0)).runs.empty());
  CHECK(server::best_hours({}).runs.empty());

  shares[166] = shares[167] = shares[0] = 0.8;
  shares[46] = shares[47] = 0.75;
  shares[100] = 0.7;
  shares[1].reset();
  const server::BestHours best = server::best_hours(shares);
  CHECK(best.runs == std::vector<std::string>{"Sun 22:00 to Mon 01:00", "Tue 22:00 to 24:00"});
  CHECK(best.share == 0.75);
}

TEST_CASE("Hours that are good on every day are named once") {
  server::WeekShares shares = week_of(0);
  for (size_t hour = 0; hour < shares.size(); ++hour) {
    const bool is_sunday = hour / 24 == 6;
    if (hour % 24 >= 22 || hour % 24 < 6 || is_sunday) {
      shares.at(hour) = 1;
    }
  }
  CHECK(server::best_hours(shares).runs ==
        std::vector<std::string>{"every day 22:00 to 06:00", "Sat 22:00 to Mon 06:00"});
}

TEST_CASE("A share is not rounded to never or always") {
  CHECK(server::share_text(0) == "0%");
  CHECK(server::share_text(0.001) == "under 1%");
  CHECK(server::share_text(0.999) == "99%");
  CHECK(server::share_text(1) == "100%");
}

TEST_CASE("A page asks for a recorder only where nothing records") {
  const std::string command = "cluster-status record";
  for (const bool fails : {false, true}) {
    for (const auto until : {std::optional<sys_seconds>(), std::optional(kNow - 1h)}) {
      web::HistoryState state{.now = kNow, .recorded_until = until, .cluster_fails = fails};
      CHECK(contains(explanation_of(state), command));
      CHECK(contains(explanation_of(state), "cannot be read") == fails);
      state.recorder_runs = true;
      CHECK_FALSE(explanation_of(state).empty());
      CHECK_FALSE(contains(explanation_of(state), command));
    }
  }
  CHECK(explanation_of({.now = kNow, .recorded_until = kNow - 1min}).empty());
}

TEST_CASE("A query keeps what was typed, and shows a mistake beside its field") {
  web::Query query({{"days", "1"}, {"days", "x"}, {"all", ""}, {"cluster", "a b"}});
  query.read("days", [](const std::string& value) { require_whole_number("days", value, 1, 9); });
  query.read("all", [](const std::string&) { throw UsageError("an empty field was read"); });
  REQUIRE(query.mistakes().size() == 1);
  CHECK_THROWS_AS(query.refuse_mistakes(), UsageError);

  const std::string form =
      query.form_html({.fields = {{.kind = html::Field::Kind::Number, .name = "days"}}});
  CHECK(contains(form, R"(value="x")"));
  CHECK(contains(form, R"(class="error">Must be)"));
  CHECK(contains(form, R"(value="a b")"));
  CHECK(query.address_with("/p", {{"days", ""}, {"q", "&"}}) == "/p?all=&cluster=a%20b&q=%26");
}

TEST_CASE("Viewers of one address share its answer, and hold up no other") {
  server::SharedAnswers answers;
  std::promise<void> has_begun;
  std::promise<void> may_end;
  std::atomic<int> drawn = 0;
  const auto view_slow_page = [&] {
    return answers.get("slow", [&] {
      ++drawn;
      has_begun.set_value();
      may_end.get_future().wait();
      return net::HttpResponse{.body = "slow"};
    });
  };
  auto first = std::async(std::launch::async, view_slow_page);
  has_begun.get_future().wait();
  auto second = std::async(std::launch::async, view_slow_page);

  CHECK(answers.get("quick", [] { return net::HttpResponse{.body = "quick"}; }).body == "quick");
  CHECK_THROWS_AS(answers.get("bad", []() -> net::HttpResponse { throw UsageError("bad"); }),
                  UsageError);
  may_end.set_value();
  CHECK(first.get().body + second.get().body == "slowslow");
  CHECK(drawn == 1);
}

TEST_CASE("Nobody waits behind a question that hangs, and other servers are asked as usual") {
  using Turn = heatmap::OneAtATime::Turn;
  heatmap::OneAtATime line(1ms);
  {
    const Turn hanging(line, "a");
    CHECK_THROWS_AS(Turn(line, "a"), std::runtime_error);
    CHECK_NOTHROW(Turn(line, "b"));
  }
  CHECK_NOTHROW(Turn(line, "a"));
}

}  // namespace cs
