// Reading a job as sbatch does. tests/live/scripts.test.mjs puts the same kinds to the real one.

#include <cstdint>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include "cluster_status/model/snapshot.h"
#include "cluster_status/scheduler/read_request.h"
#include "cluster_status/scheduler/scheduler.h"
#include "cluster_status/scheduler/submission.h"
#include "cluster_status/slurm/slurm.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/strings.h"
#include "slurm/sections.h"
#include "support/catch.h"
#include "support/fits.h"
#include "support/snapshots.h"

namespace cs {
namespace {

scheduler::Submission submission_of(std::string_view directives, std::string_view words = "",
                                    std::string_view environment = "") {
  const scheduler::Scheduler& slurm = slurm::slurm_scheduler();
  scheduler::Submission submission = scheduler::read_request(slurm, words);
  submission.script = "job.sh";
  slurm.read_script(fmt::format("#!/bin/sh\n{}\nrun\n", directives), "job.sh", submission);
  slurm.read_environment(environment, submission);
  slurm.settle_request(submission);
  return submission;
}

std::string flags_of(std::string_view directives, std::string_view words = "",
                     std::string_view environment = "") {
  const scheduler::Submission submission = submission_of(directives, words, environment);
  return join(slurm::slurm_scheduler().flags_for(submission.request, submission, {}), " ");
}

std::string warnings_of(std::string_view directives) {
  return join(submission_of(directives, "1").warnings, "\n");
}

std::string refusal_of(std::string_view directives, std::string_view words = "",
                       std::string_view environment = "") {
  try {
    return "it is taken as " + flags_of(directives, words, environment);
  } catch (const UsageError& error) {
    return error.what();
  }
}

}  // namespace

TEST_CASE("A script's words are split as sbatch splits them") {
  CHECK(flags_of("#SBATCH -pgpu --gres gpu:a100:2 # x\n##SBATCH -N9\n#SBATCH --mem=8g -t 1-0 "
                 "--cpus-per-t=4") ==
        "--partition=gpu --gres=gpu:a100:2 --cpus-per-task=4 --mem=8G --time=1-00:00:00");
  CHECK(flags_of("#SBATCH --comment=try\\#4 --gres=gpu:6") == "--gres=gpu:6");
  CHECK(flags_of("#SBATCH -J \"it's #1\" -C 'a|b'") == "--constraint=a|b");
  CHECK(flags_of("#SBATCH -t 1- \\") == "--time=1-00:00:00");
  CHECK(flags_of("#SBATCH -t\n#SBATCH 20") == "--time=20:00");
  CHECK(flags_of("#SBATCH -vN2 -Qc 3") == "--nodes=2 --cpus-per-task=3");
  CHECK(flags_of("#SBATCH --tasks-per-node=2 --ntasks-per-node=3") == "--ntasks-per-node=3");
  CHECK(warnings_of("date\n#SBATCH -N2").starts_with("job.sh:3: sbatch ignores"));
  CHECK(refusal_of("#SBATCH -J my job") == "job.sh:2: \"job\" is not a flag");
  CHECK(refusal_of("#SBATCH -J 'open").starts_with("job.sh:2: a quote"));
}

TEST_CASE("An unknown flag is a warning in a script, and an error on the command line") {
  CHECK(flags_of("#SBATCH --image=a/b:3 -N2\n#SBATCH --module gpu -Z\n#SBATCH -c2") ==
        "--nodes=2 --cpus-per-task=2");
  CHECK(
      warnings_of("#SBATCH --partiton=gpu")
          .starts_with("job.sh:2: --partiton is not a flag of sbatch (did you mean --partition?)"));
  CHECK(refusal_of("", "--image=x") == "--image is not a flag of sbatch");
  CHECK(warnings_of("#SBATCH --cluster=lab").starts_with("--clusters affects"));
  CHECK(warnings_of("#SBATCH --container-type=x --mem-update=5").empty());
}

TEST_CASE("Our own spellings work on the command line only") {
  CHECK(flags_of("", "4xa100 -t 2d") == "--gres=gpu:a100:4 --time=2-00:00:00");
  CHECK(flags_of("", "2×3g.40gb -t 1h30m") == "--gres=gpu:3g.40gb:2 --time=1:30:00");
  CHECK(flags_of("", "rtx4090 -t 90") == "--gres=gpu:rtx4090:1 --time=1:30:00");
  CHECK(refusal_of("#SBATCH -t 2h", "-t 10").starts_with("job.sh:2: --time needs"));
}

TEST_CASE("The line overrides each of the script's flags for GPUs") {
  CHECK(flags_of("#SBATCH --gres=gpu:4 --gpus-per-node=4", "a100") ==
        "--gres=gpu:a100:4 --gpus-per-node=a100:4");
  CHECK(flags_of("#SBATCH --gpus=8", "2") == "--gres=gpu:2 --gpus=2");
  CHECK(flags_of("#SBATCH --gpus=v100:8 -N2", "2") == "--gres=gpu:v100:2 --gpus=v100:4 --nodes=2");
  CHECK(flags_of("#SBATCH --gpus-per-task=1 -n4", "2") ==
        "--gres=gpu:2 --gpus-per-task=0 --ntasks=4");
  CHECK(flags_of("#SBATCH --gres=gpu:1,gpumem:40g,shard:t4:1", "2") ==
        "--gres=gpu:2,gpumem:40g,shard:t4:1");
  CHECK(flags_of("#SBATCH --gres=gpu:a100:2", "--gres=gpu:1") == "--gres=gpu:1");
}

TEST_CASE("Counts that sbatch works out are worked out alike") {
  CHECK(flags_of("#SBATCH --gpus=a100") == "--gpus=a100:1");
  CHECK(flags_of("#SBATCH -N2 -n1") == "--nodes=1 --ntasks=1");
  CHECK(flags_of("#SBATCH -n4 --ntasks-per-gpu=2") == "--gpus=2 --ntasks=4 --ntasks-per-gpu=2");
  CHECK(flags_of("#SBATCH -N2 --gpus-per-task=4") == "--gpus-per-task=4 --nodes=2 --ntasks=2");
  CHECK(submission_of("#SBATCH --gres=gpumem:40g").request.extras.at("gpumem") == int64_t{40}
                                                                                      << 30);
  CHECK(submission_of("#SBATCH --gres=gpu:2 --gpus-per-node=4").request.gpus_per_node == 2);
}

TEST_CASE("Whole cores are counted where the job asks for them") {
  const Snapshot snapshot = snapshot_of({{slurm::kNodes, node_line("n", "ThreadsPerCore=2")}});
  CHECK(ask(snapshot, "1 -c8").fits());
  CHECK(ask(snapshot, "1 -c4 --hint=nomultithread").fits());
  CHECK_FALSE(ask(snapshot, "1 -c5 --hint=nomultithread").fits());
  CHECK_FALSE(ask(snapshot, "1 -c5 --threads-per-core=1").fits());
  CHECK_FALSE(ask(snapshot, "1 -N1 -n5 --ntasks-per-core=1").fits());
  CHECK_FALSE(ask(snapshot, "3 --ntasks-per-gpu=3").fits());
  CHECK_FALSE(ask(snapshot, "-n2 --ntasks-per-node=8 --gpus-per-task=1").fits());
  CHECK(ask(snapshot, "1 -n40 --overcommit").fits());
}

TEST_CASE("Tasks for a node without a number of nodes are all the tasks") {
  const Snapshot snapshot = snapshot_of({{slurm::kNodes, node_line("a") + node_line("b")}});
  CHECK(ask(snapshot, "--gpus=8").fits());
  CHECK(ask(snapshot, "--gpus=8 --ntasks-per-node=1 -N2").fits());
  CHECK(ask(snapshot, "--gpus=8 --ntasks-per-node=4").fits());
  CHECK_FALSE(ask(snapshot, "--gpus=8 --ntasks-per-node=1").fits());
}

TEST_CASE("What sbatch refuses is refused") {
  CHECK(contains(refusal_of("#SBATCH --mem=30G\n#SBATCH --mem-per-cpu=1G"), "exclude each other"));
  CHECK(contains(refusal_of("#SBATCH --mem=30G", "--mem-per-cpu=1G"), "exclude each other"));
  CHECK(refusal_of("#SBATCH --gpus=6 --gpus-per-node=4").starts_with("--gpus must be"));
  CHECK(refusal_of("#SBATCH --gpus=2 --gpus-per-task=1 -n4").starts_with("--gpus must be"));
  CHECK(refusal_of("#SBATCH -n3 --ntasks-per-gpu=2").starts_with("--ntasks-per-gpu needs"));
  CHECK(refusal_of("#SBATCH -N1 -w a[1-2]").starts_with("--nodelist names more"));
  CHECK(refusal_of("", "--wrap=ls").starts_with("--wrap and a job script"));
  CHECK(refusal_of("#SBATCH --requeue=1").ends_with("--requeue takes no value"));
  CHECK(refusal_of("#SBATCH --gres=gpu:1 --gpus-per-task=3 -N1").starts_with("the GPUs of a node"));
  CHECK(contains(refusal_of("#SBATCH --hint=fast"), "--hint takes"));
  CHECK(refusal_of("", "-a many").starts_with("--array needs"));

  scheduler::Submission bare;
  slurm::slurm_scheduler().read_script("#SBATCH -N1\n", "job.sh", bare);
  CHECK(contains(join(bare.warnings, ""), "#!"));
}

TEST_CASE("PBS lines beat SBATCH lines unless they are to be ignored") {
  CHECK(flags_of("#PBS -l nodes=6:ppn=4,walltime=1:00:00\n#PBS -q long\n#SBATCH -t 10") ==
        "--partition=long --nodes=6 --ntasks=24 --time=1:00:00");
  CHECK(contains(warnings_of("#PBS -l select=2"), "#PBS"));
  CHECK(contains(warnings_of("#BSUB -n 4"), "#BSUB"));
  CHECK(flags_of("#PBS -l nodes=6\n#SBATCH --ignore-pbs").empty());
}

TEST_CASE("Variables beat the script, and the command line beats them") {
  const std::string_view variables =
      "HOME=/"
      "x\nSBATCH_ACCOUNT=old\nSBATCH_ACCOUNT=env\nSBATCH_QOS=env\nSBATCH_PARTITION=env\nSBATCH_MEM_"
      "PER_NODE=1G\n";
  CHECK(flags_of("#SBATCH -A script -q script", "-q typed", variables) ==
        "--partition=env --mem=1G --account=env --qos=typed");
  CHECK(
      contains(flags_of("#SBATCH --mem-per-cpu=2G", "", variables), "--mem-per-cpu=2G --account"));
  CHECK(refusal_of("", "", "SBATCH_TIMELIMIT=soon").starts_with("SBATCH_TIMELIMIT: --time needs"));
}

TEST_CASE("The line ends as the job needs") {
  const scheduler::Scheduler& slurm = slurm::slurm_scheduler();
  const auto line_for = [&](std::string_view words, bool interactive) {
    scheduler::Submission submission = scheduler::read_request(slurm, words);
    submission.interactive = interactive;
    return slurm.submit_line(slurm.flags_for(submission.request, submission, {}), submission);
  };
  CHECK(line_for("1 --requeue", false) == "sbatch --gres=gpu:1 --requeue job.sh");
  CHECK(line_for("1 --wrap=ls", false) == "sbatch --gres=gpu:1 --wrap=ls");
  CHECK(line_for("1 --requeue -J a", true) == "srun --gres=gpu:1 --job-name=a --pty $SHELL");
}

TEST_CASE("A trial that says nothing about the job is no refusal") {
  using Verdict = scheduler::Trial::Verdict;
  const auto trial = [](const std::string& error, int status) {
    return slurm::slurm_scheduler().read_trial({.error = error, .status = status});
  };
  CHECK(trial("sbatch: Job 7 to start at 1 a using 2 processors", 0).verdict == Verdict::Accepted);
  CHECK(trial("allocation failure: Requested node configuration is not available", 1).verdict ==
        Verdict::Unknown);
  CHECK(trial("allocation failure: Unable to contact slurm controller", 1).verdict ==
        Verdict::Unknown);
  CHECK(trial("", 124).verdict == Verdict::Unknown);
  const scheduler::Trial refused =
      trial("sbatch: error: Name a project\nallocation failure: Unspecified error\n", 1);
  CHECK((refused.verdict == Verdict::Refused &&
         refused.message == "Name a project; Unspecified error"));
}

}  // namespace cs
