#include "cluster_status/lsf/lsf.h"

#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/text/errors.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/strings.h"
#include "lsf/gpu_names.h"
#include "lsf/sections.h"
#include "lsf/times.h"
#include "support/catch.h"
#include "support/sites.h"

namespace cs {
namespace {

// Hosts a and b have eight slots and two idle A100s each, and the queue gpu has `queue_lines`.
MadeUpSite lsf_site(std::string_view queue_lines = "HOSTS: all",
                    std::string_view status_of_b = "ok") {
  return {
      .scheduler = lsf::lsf_scheduler(),
      .sections = {{lsf::kHosts, fmt::format("HOST_NAME STATUS JL/U MAX NJOBS RUN SSUSP USUSP "
                                             "RSV\na ok - 8 0 0 0 0 0\nb {} - 8 0 0 0 0 0\n",
                                             status_of_b)},
                   {lsf::kGpus,
                    "HOST_NAME GPU_ID MODEL MUSED MRSV NJOBS RUN SUSP RSV\n"
                    "a 0 NVIDIAA10080GBPCIe 1G 0M 0 0 0 0\n  1 NVIDIAA10080GBPCIe 1G 0M 0 0 0 0\n"
                    "b 0 NVIDIAA10080GBPCIe 1G 0M 0 0 0 0\n  1 NVIDIAA10080GBPCIe 1G 0M 0 0 0 0\n"},
                   {lsf::kGroups,
                    "GROUP_NAME HOSTS GROUP_ADMIN\nrack a ( b )\nloop loop/ all ~rack/ ( - )\n"},
                   {lsf::kQueues, fmt::format("\nQUEUE: gpu\n  -- HOSTS: b\n{}\n", queue_lines)}}};
}

std::string lsf_jobs(const std::vector<ordered_json>& records) {
  return to_json_line({{"RECORDS", records}});
}

}  // namespace

TEST_CASE("LSF: a host's status decides for its idle cards") {
  CHECK(lsf_site().counts() == "gpu 0+4/4");
  CHECK(lsf_site("HOSTS: all", "closed_Full").counts() == "gpu 0+2/4 no_cpu=2");
  CHECK(lsf_site("HOSTS: all", "closed_Excl").counts() == "gpu 0+2/4 exclusive=2");
  for (const char* status : {"closed_Busy", "closed_Wind", "closed"}) {
    CHECK(lsf_site("HOSTS: all", status).counts() == "gpu 0+2/4 closed=2");
    CHECK(lsf_site("HOSTS: b", status).line_for("-n 1").empty());
  }
  for (const char* status : {"closed_Adm", "closed_Lock", "closed_LIM", "unreach", "unheard_of"}) {
    CHECK(lsf_site("HOSTS: all", status).counts() == "gpu 0+2/2");
  }
}

TEST_CASE("LSF: a queue's hosts, users and limits are read from bqueues -l") {
  const auto hosts_of = [](std::string_view list) {
    std::vector<std::string> names;
    for (const Node& node : lsf_site(fmt::format("HOSTS:  {} ", list)).snapshot().nodes) {
      names.insert(names.end(), node.partitions.size(), node.name);
    }
    return join(names, " ");
  };
  CHECK(hosts_of("rack/+2") == "a");
  CHECK(hosts_of("~rack/ all") == "b");
  CHECK(hosts_of("loop/") == "b");
  CHECK(hosts_of("a! others+1") == "a b");
  CHECK(hosts_of("none").empty());
  CHECK(contains(lsf_site("HOSTS: gone/").warnings(), "the group gone"));
  CHECK(lsf_site("USERS: staff/\nHOSTS: all").counts() == "gpu 0+0/4 not_allowed=4");

  const MadeUpSite limited = lsf_site(
      "PRIO NICE STATUS MAX JL/U NJOBS RUN\n 30 0 Open:Active - 4 0 0\nDEFAULT LIMITS:\n "
      "RUNLIMIT\n 15.0 min\n"
      "MAXIMUM LIMITS:\n CPULIMIT           RUNLIMIT\n 9.0 min of a       60.0 min of a\nHOSTS: "
      "all");
  CHECK(limited.snapshot().partitions.at(0).default_time == 15min);
  CHECK_FALSE(limited.line_for("1 -c 4 -t 60").empty());
  CHECK(limited.line_for("1 -t 61").empty());
  CHECK(limited.line_for("1 -c 5").empty());
}

TEST_CASE("LSF: a card's name gets its spaces back") {
  CHECK(lsf::spaced_model("NVIDIAH10080GBHBM3") == "NVIDIA H100 80GB HBM3");
  CHECK(lsf::spaced_model("NVIDIAA100_SXM4_40GB") == "NVIDIA A100 SXM4 40GB");
  CHECK(lsf::spaced_model("NVIDIAH100PCIe") == "NVIDIA H100 PCIe");
  CHECK(lsf::spaced_model("NVIDIAGeForceRTX3090") == "NVIDIA GeForce RTX 3090");
  CHECK(lsf::spaced_model("TeslaT4") == "Tesla T4");
  CHECK(lsf_site().snapshot().gpu_models.back().label == "A100 80G");
}

TEST_CASE("LSF: a time without a year is put in the right one") {
  const sys_seconds new_year = make_date(2027, 1, 1).value_or(kNow);
  CHECK(lsf::parse_moment("Dec  31 23:48 L", 1h, new_year) == new_year - 72min);
  CHECK(lsf::parse_moment("Jan  1 00:30", 1h, new_year) == new_year - 30min);
  CHECK(lsf::parse_moment("Jan  1 00:00:07 2027", 0s, new_year - 24h) == new_year + 7s);
  CHECK(lsf::parse_moment("-", 0s, new_year) == std::nullopt);
  CHECK(lsf::parse_run_time("00:01:19") == 79s);
  CHECK(lsf::parse_run_limit("1440.0/hostA") == 24h);
}

TEST_CASE("LSF: a job has what its record tells, and no more") {
  MadeUpSite site = lsf_site();
  site.sections[lsf::kOwnJobs] = lsf_jobs({
      {{"JOBID", "7"},
       {"JOBINDEX", "2"},
       {"STAT", "RUN"},
       {"EXEC_HOST", "4*a:4*b"},
       {"GPU_NUM", ""},
       {"OUTPUT_FILE", "o.%J.%I"},
       {"ERROR_FILE", "/e"},
       {"SUB_CWD", "$HOME/w"}},
      {{"JOBID", "8"},
       {"STAT", "PEND"},
       {"GPU_NUM", ""},
       {"RUNTIMELIMIT", ""},
       {"DEPENDENCY", "done(7) && ended(\"x\")"}},
      {{"JOBID", "9"}, {"STAT", "EXIT"}, {"EXIT_REASON", "TERM_OWNER: job killed by owner"}},
      {{"JOBID", "0"}, {"STAT", "RUN"}},
  });
  const std::vector<Job> jobs = site.snapshot().jobs;
  REQUIRE(jobs.size() == 3);
  CHECK((jobs[0].id == "7[2]" && jobs[0].nodes == "a,b" && jobs[0].amount("cpu") == 8 &&
         jobs[0].amount("gpu") == 0));
  CHECK(jobs[0].limit == std::nullopt);
  const auto files = site.scheduler.job_tools().log_files(jobs[0]);
  CHECK((files.at(0).path == "./w/o.7.2" && files.at(1).path == "/e"));
  CHECK((jobs[1].amount("gpu") == std::nullopt && jobs[1].limit == kUnlimited));
  CHECK(jobs[1].depends_on == split_words("7"));
  CHECK(jobs[2].state == JobState::Cancelled);
}

TEST_CASE("LSF: a sentence for an empty list is one, and other text is unreadable") {
  const scheduler::Scheduler& scheduler = lsf::lsf_scheduler();
  const auto is_kept = [&](const scheduler::Section& section, std::string_view output,
                           std::string error, int status) {
    scheduler::Capture capture;
    return scheduler.keep_answer(
        section, {.output = {.view = output}, .error = std::move(error), .status = status}, kNow,
        capture);
  };
  CHECK(is_kept(lsf::kQueue, "", "No unfinished job found", 255));
  CHECK(is_kept(lsf::kOwnJobs, R"({"JOBS":0,"RECORDS":[]})", "No job found", 255));
  CHECK(is_kept(lsf::kGpus, "", "bhosts: ... or the hosts that you specified do not have GPUs.",
                255));
  CHECK(is_kept(lsf::kQueue, "Cannot connect to LSF. Please wait ...\nq|RUN|bob\n", "", 0));
  CHECK_FALSE(is_kept(lsf::kQueue, "", "LSF is down", 255));
  CHECK_FALSE(is_kept(lsf::kOwnJobs, R"({"JOBS":1,"RECORDS":[{"JOBID":"1","STAT":"RUN")", "", 0));
  CHECK_FALSE(is_kept(lsf::kOwnJobs, "JOBID USER STAT\n1 bob RUN\n", "", 0));
  CHECK_FALSE(is_kept(lsf::kGpus, "", "", 0));
  CHECK_FALSE(is_kept(lsf::kHosts, "HOST_NAME|NGPUS\na|1\n", "", 0));
}

TEST_CASE("LSF: a request becomes a bsub line") {
  const auto flags_for = [](std::string_view words, std::string_view directives = "") {
    return replace_all(replace_all(lsf_site().line_for(words, directives), "bsub -q gpu ", ""),
                       " < job.sh", "");
  };
  CHECK(flags_for("a100:2 -c 4 -t 90") ==
        "-n 4 -R 'span[hosts=1]' -gpu num=2:j_exclusive=yes:gmodel=NVIDIAA10080GBPCIe -W 1:30");
  CHECK(flags_for("2 -N 2 -c 3") == "-n 6 -R 'span[ptile=3]' -gpu num=2:j_exclusive=yes");
  CHECK(flags_for("",
                  "#BSUB -n 2 -W 45 -J x\n#BSUB -gpu \"num=1/task:mode=shared\"\n#BSUB -R "
                  "\"select[ib] span[hosts=1]\"") ==
        "-n 2 -R 'select[ib]' -R 'span[hosts=1]' -gpu num=2:mode=shared -W 0:45");
  CHECK(flags_for("", "#BSUB -n 12 -gpu -") == "-n 12 -gpu num=1");
  for (const char* directives :
       {"#BSUB -n 12 -gpu - -R span[hosts=1]", "#BSUB -n 5 -gpu num=1/task",
        "#BSUB -n 3 -gpu - -R span[ptile=1]"}) {
    CAPTURE(directives);
    CHECK(flags_for("", directives).empty());
  }
  CHECK(lsf_site().submission("", "#BSUB -J \"s[1-8]%2\" -gpu -").request.array_throttle == 2);
  CHECK(contains(lsf_site().submission("1 --mem 9G").warnings.at(0), "does not weigh memory"));
  CHECK_THROWS_AS(lsf_site().submission("", "#BSUB -W 2h"), UsageError);
}

TEST_CASE("LSF: an anonymous capture gives the same counts, and no name") {
  MadeUpSite site = lsf_site(
      "MAXIMUM LIMITS:\n RUNLIMIT\n 60.0 min of secret\nUSERS: secret/ alice\nHOSTS: all ~rack/ "
      "secret+1\nPRE_EXEC: /secret");
  site.sections[lsf::kQueue] = "gpu|RUN|secret|1|0\n";
  site.sections[lsf::kVersion] = "IBM Spectrum LSF 10.1\nMy cluster name is secret\n";
  site.sections[lsf::kOwnJobs] = lsf_jobs({{{"JOBID", "7"},
                                            {"STAT", "PEND"},
                                            {"JOB_NAME", "secret[secret]"},
                                            {"SUB_CWD", "/secret"},
                                            {"PEND_REASON", "Not enough hosts: secret;"}}});
  const scheduler::Capture anonymous = site.scheduler.anonymise(site.capture(), site.snapshot());
  for (const auto& [section, part] : anonymous.parts) {
    CAPTURE(part.text.view);
    CHECK_FALSE(contains_any(part.text.view, {"secret", "alice", "rack"}));
  }
  const Snapshot replayed = site.scheduler.read_snapshot(anonymous, {});
  CHECK(MadeUpSite::counts_in(replayed) == "gpu 0+2/2");
  CHECK((replayed.partitions.at(0).max_time == 1h && replayed.partitions.at(0).running == 1));
  CHECK(replayed.jobs.at(0).cause == WaitCause::Resources);
}

}  // namespace cs
