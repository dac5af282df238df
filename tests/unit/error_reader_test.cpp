// When the refresh reads failed jobs' output, how much, and what a hung file system does to it.

#include <algorithm>
#include <map>
#include <string>

#include <fmt/format.h>

#include "support/catch.h"
#include "support/simulation.h"

namespace cs {
namespace {

constexpr const char* kWithNotices = "NOTIFY=1";

void fail_job(Simulation& site, int id, milliseconds time_to_read = 0ms) {
  const int64_t now = to_unix(std::chrono::floor<seconds>(site.clock.true_time()));
  site.login.outputs[slurm::kOwnJobs].text +=
      replace_all(fmt::format("{0}|{0}|FAILED|1|1|cpu=1||||gpu|alice|lab|lab|normal|0:01|1:00|n1|1|"
                              "{1}|{1}|{1}|None||256|/w/%j|/w||run\x1e",
                              id, now),
                  "|", "\x1f");
  site.login.files[fmt::format("/w/{}", id)] = {.text = fmt::format("KeyError: {}\n", id),
                                                .took = time_to_read};
}

std::map<std::string, int> reads_by_path(const Simulation& site) {
  std::map<std::string, int> reads;
  for (const FakeTransport::Call& call : site.login.calls) {
    for (const scheduler::FilePart& file : call.files) {
      ++reads[file.path];
    }
  }
  return reads;
}

}  // namespace

TEST_CASE("A failure is told once, with its error line, for which its log is read once") {
  Simulation site(kWithNotices);
  site.poll_for(1min);
  fail_job(site, 7);
  site.poll_for(10min);
  REQUIRE(site.events.size() == 1);
  CHECK(site.events.front().job.error_line == "KeyError: 7");
  CHECK(reads_by_path(site) == std::map<std::string, int>{{"/w/7", 1}});
  CHECK(site.poll({.with_error_lines = true}).report.snapshot->jobs.at(0).error_line ==
        "KeyError: 7");
  CHECK_FALSE(site.poll().report.snapshot->jobs.at(0).error_line);
}

TEST_CASE("With ERROR_LINES=0 no log is read") {
  Simulation site("NOTIFY=1\nERROR_LINES=0");
  site.poll_for(1min);
  fail_job(site, 7);
  site.poll_for(2min);
  CHECK(site.events.size() == 1);
  CHECK(reads_by_path(site).empty());
}

TEST_CASE("Of many failures, twenty are read for each refresh and a hundred in all") {
  Simulation site;
  for (int id = 1; id <= 130; ++id) {
    fail_job(site, id);
  }
  site.poll_for(3min);
  CHECK(reads_by_path(site).size() == 100);
  for (const FakeTransport::Call& call : site.login.calls) {
    CHECK(call.files.size() <= 20);
    CHECK((call.files.empty() || call.sections.empty()));
  }
}

TEST_CASE("A hung file system delays neither the counts nor the news, and is then left alone") {
  Simulation site(kWithNotices);
  site.poll_for(1min);
  for (int id = 1; id <= 3; ++id) {
    fail_job(site, id, 24h);
    const Report report = site.poll_for(80s).report;
    CHECK(count_of(site.events) == id);
    CHECK_FALSE(report.is_stale());
  }
  CHECK(site.longest_poll < 1s);
  CHECK(reads_by_path(site) == std::map<std::string, int>{{"/w/1", 1}});

  site.login.files["/w/3"].took = 0ms;
  site.poll_for(3min);
  CHECK(site.poll({.with_error_lines = true}).report.snapshot->jobs.at(2).error_line ==
        "KeyError: 3");
}

}  // namespace cs
