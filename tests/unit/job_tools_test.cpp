// Where Slurm writes a job's output, and the line that submits it again.

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/slurm/slurm.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/strings.h"
#include "slurm/sacct.h"
#include "support/catch.h"

namespace cs {
namespace {

const scheduler::JobTools& slurm_tools() { return slurm::slurm_scheduler().job_tools(); }

// Task 3 of array 7. `more` are the columns that newer versions add, from the submit line on.
Job accounted_task(std::string_view more, std::string_view work_dir = "/w") {
  const std::string row = fmt::format(
      "7_3|12|FAILED|gpu|alice|lab|lab|normal|1|2|3|00:01|01:00:00|n[4-5]|1:0|cpu=4,mem=8G,node=2||"
      "|{}|run{}\n",
      work_dir, more);
  return slurm::read_accounting(replace_all(row, "|", "\x1f"), 0s).at(0);
}

std::string paths_of(const Job& job) {
  std::vector<std::string> paths;
  for (const scheduler::LogFile& file : slurm_tools().log_files(job)) {
    paths.push_back(file.path);
  }
  return join(paths, " + ");
}

}  // namespace

TEST_CASE("A file's name is filled in as sbatch's manual says") {
  for (const auto& [pattern, path] : std::vector<std::pair<std::string, std::string>>{
           {"", "/w/slurm-7_3.out"},
           {"/l/%x-%j-%A_%a.%u", "/l/run-12-7_3.alice"},
           {"%4j.%3x.%N.100%%", "/w/0012.run.n4.100%"},
           {"\\%j", "/w/%j"}}) {
    Job job = accounted_task("");
    job.output.out = pattern;
    CHECK(paths_of(job) == path);
  }
}

TEST_CASE("An ended job's files come from the accounting, then its submit line, then its script") {
  CHECK(paths_of(accounted_task("|sbatch -o line job.sh|/o/%j|/e/%j")) == "/o/12 + /e/12");

  Job job = accounted_task("|sbatch -o line.%a ./job.sh");
  CHECK(slurm_tools().script_path(job) == "/w/job.sh");
  slurm_tools().read_output_from_script("#!/bin/sh\n#SBATCH -o script -e errors\n", job);
  CHECK(paths_of(job) == "/w/line.3 + /w/errors");

  CHECK(paths_of(accounted_task("|srun python t.py")).empty());
  CHECK(paths_of(accounted_task("", "/my `w`")) == "/my \"w\"/slurm-7_3.out");
}

TEST_CASE("A rerun keeps the flags, the arguments and the throttle, and drops the dependency") {
  const Job job = accounted_task("|sbatch -a 0-9%2 -d afterok:5 -p gpu job.sh big");
  const scheduler::Rerun rerun = slurm_tools().rerun(job, {5, 1, 4}, {}, "");
  CHECK(rerun.line == "sbatch --array=1,4-5%2 --chdir=/w --partition=gpu /w/job.sh big");
  CHECK(rerun.doubt.empty());
}

TEST_CASE("A list of tasks that is too long for sbatch is shared among several") {
  std::vector<int64_t> tasks;
  for (int64_t task = 1; task < 10'000; task += 3) {
    tasks.push_back(task);
  }
  std::vector<int64_t> submitted;
  const std::string line =
      slurm_tools().rerun(accounted_task("|sbatch job.sh"), tasks, {}, "").line;
  for (std::string_view word : split(line, ' ')) {
    if (!consume_prefix(word, "--array=")) continue;
    CHECK(word.size() <= 4096);
    append(submitted, expand_range(word));
  }
  CHECK(submitted == tasks);
}

TEST_CASE("A rerun asks for more memory in the way that the job did") {
  const Job job = accounted_task("|sbatch --time=60 job.sh");
  const auto line_for = [&](std::string_view script) {
    return slurm_tools().rerun(job, {}, {.memory = 8192, .time = 2h}, script).line;
  };
  CHECK(line_for("") == "sbatch --mem=8G --time=2:00:00 --chdir=/w /w/job.sh");
  CHECK(line_for("#!/bin/sh\n#SBATCH --mem-per-cpu=2G\n")
            .starts_with("sbatch --mem-per-cpu=4G --time"));
}

TEST_CASE("A rerun says what it cannot know, and its words stay words") {
  for (const char* more : {"", "|sbatch job.sh two words", "|sbatch -D /w job.sh"}) {
    CHECK_FALSE(slurm_tools().rerun(accounted_task(more), {3}, {}, "").doubt.empty());
  }
  CHECK(slurm_tools().rerun(accounted_task("|sbatch --wrap echo $(id); ls"), {}, {}, "").line ==
        "sbatch --chdir=/w '--wrap=echo $(id); ls'");
}

}  // namespace cs
