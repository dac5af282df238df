#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/model/report.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/summary.h"
#include "cluster_status/os/files.h"
#include "cluster_status/scheduler/scheduler.h"
#include "cluster_status/slurm/slurm.h"
#include "cluster_status/text/json.h"
#include "cluster_status/views/document.h"
#include "support/catch.h"
#include "support/snapshots.h"

namespace cs {

#include "support/catch.h"
namespace {

constexpr const char* kCaptures = PROJECT_DIR "/tests/captures";

// The JSON document for a folder that holds one file for each section.
ordered_json document_for(const std::string& folder, const std::string& user) {
  const scheduler::Scheduler& slurm = slurm::slurm_scheduler();
  Report report{
      .terms = slurm.terms(), .read_at = kNow, .own_jobs = {.read_at = kNow}, .now = kNow};
  report.snapshot = std::make_shared<Snapshot>(snapshot_in(folder, user));
  report.summary = summarize(*report.snapshot, {});
  return views::overview_json({.clusters = {report}});
}

const ordered_json* item_named(const ordered_json& list, std::string_view name) {
  for (const ordered_json& item : list) {
    if (item.at("name").get<std::string>() == name) return &item;
  }
  return nullptr;
}

void check_partition(const ordered_json& document, const std::string& name,
                     const ordered_json& expected) {
  const ordered_json* partition = item_named(document.at("partitions"), name);
  REQUIRE(partition != nullptr);
  for (const auto& field : expected.items()) {
    CAPTURE(name, field.key());
    CHECK(partition->at(field.key()).dump() == field.value().dump());
  }
}

void check_own_jobs(const ordered_json& jobs, const ordered_json& expected) {
  if (expected.contains("my_job_count")) {
    CHECK(jobs.size() == expected.at("my_job_count").get<size_t>());
  }
  for (const std::string& name : expected.value("my_job_names", std::vector<std::string>())) {
    CAPTURE(name);
    CHECK(item_named(jobs, name) != nullptr);
  }
}

}  // namespace

TEST_CASE("Each capture of a real Slurm gives the figures of the jobs that were set up on it") {
  const std::vector<std::string> names = os::list_subdirs(kCaptures);
  REQUIRE(names.size() >= 21);

  for (const std::string& name : names) {
    CAPTURE(name);
    const std::string folder = fmt::format("{}/{}", kCaptures, name);
    const ordered_json expected =
        ordered_json::parse(os::read_file(folder + "/expected.json").value_or(""));
    const ordered_json document = document_for(folder, expected.at("user").get<std::string>());

    for (const auto& field : expected.items()) {
      if (field.key().starts_with("gpu_")) {
        CAPTURE(field.key());
        CHECK(document.at(field.key()).dump() == field.value().dump());
      }
    }
    for (const auto& partition : expected.at("partitions").items()) {
      check_partition(document, partition.key(), partition.value());
    }
    check_own_jobs(document.at("my_jobs"), expected);
  }
}

}  // namespace cs
