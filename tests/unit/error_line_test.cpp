#include "cluster_status/model/error_line.h"

#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/slurm/slurm.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"
#include "support/catch.h"

namespace cs {
namespace {

ErrorLine error_in(const std::vector<std::string_view>& tails, JobState state = JobState::Failed) {
  return pick_error_line(tails, state, [](std::string_view line) {
    return slurm::slurm_scheduler().job_tools().read_notice(line);
  });
}

std::string traceback_of(const std::string& last_line) {
  return "Traceback (most recent call last):\n  File \"t.py\", line 9, in f\n    raise "
         "Error(\"fatal error: quoted\")\n" +
         last_line + "\n";
}

}  // namespace

TEST_CASE("The cause is found between harmless lines, and before its echoes") {
  const std::string earlier = "UserWarning: error: this is deprecated\nerror rate 0.3\n";
  const std::string later =
      "wandb: Synced 5 files\nsrun: error: n1: task 0: Exited with exit code 1\n";
  for (const std::string cause : {
           "ModuleNotFoundError: No module named 'torch'",
           "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB",
           "NCCL error in: ProcessGroupNCCL.cpp:1275, unhandled system error",
           "python: can't open file 'train.py': [Errno 2] No such file or directory",
           "cp: error writing 'ckpt': Disk quota exceeded",
           "slurm_script: line 4: python: command not found",
           "./a.out: error while loading shared libraries: libcudart.so.12",
           "slurmstepd: error: execve(): train: No such file or directory",
       }) {
    CHECK(error_in({join({earlier, cause, later}, "\n")}).text == cause);
  }
  CHECK(error_in({earlier}).text.empty());
}

TEST_CASE("Of a distributed job, the rank that failed is named and not those that lost it") {
  const std::string log =
      "[rank1]: Traceback (most recent call last):\n[rank1]:   File \"t.py\"\n[rank1]: KeyError: "
      "'label'\n" +
      traceback_of("torch.distributed.DistBackendError: NCCL error: remote process exited") +
      traceback_of("torch.distributed.elastic.multiprocessing.errors.ChildFailedError:");
  CHECK(error_in({log}).text == "KeyError: 'label'");
}

TEST_CASE("The last exception counts, unless Python ignored it") {
  const std::string log = traceback_of("KeyError: 1") + traceback_of("pkg.Stop: no data") +
                          "Exception ignored in: <function __del__>\n" +
                          traceback_of("TypeError: None");
  CHECK(error_in({log}).text == "pkg.Stop: no data");
}

TEST_CASE("Standard error wins between equals, and a cause in the output wins over its noise") {
  CHECK(error_in({"KeyError: out\n", "KeyError: err\n"}).text == "KeyError: err");
  CHECK(error_in({"KeyError: out\n", "srun: error: n1: task 0: Killed\n"}).text == "KeyError: out");
}

TEST_CASE("Slurm's notice explains its own kill, in the words of old and new versions") {
  const std::string notice = "JOB 7 ON n1 CANCELLED AT 2026-01-01T00:00:00 DUE TO TIME LIMIT";
  for (const char* writer :
       {"slurmstepd: ", " 50%|##| slurmstepd-n1: ", "[2026-01-01T00:00:00.001] "}) {
    const std::string log =
        join({traceback_of("KeyError: 1"), writer, "error: *** ", notice, " ***\n"}, "");
    CHECK(error_in({log}, JobState::TimedOut).text == notice);
  }
  const ErrorLine oom =
      error_in({"slurmstepd: error: Detected 1 oom_kill event in StepId=7.0. Some of the step "
                "tasks have been OOM Killed.\n"});
  CHECK(oom.text == "Detected 1 oom_kill event in StepId=7.0");
  CHECK(oom.shortage == ErrorLine::Shortage::Memory);
}

TEST_CASE("An earlier run's error does not explain this one") {
  const std::string log =
      traceback_of("KeyError: 1") +
      "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT X DUE TO JOB REQUEUE ***\nepoch 2\n";
  CHECK(error_in({log}).text.empty());
}

TEST_CASE("An error line is short, and only text") {
  CHECK(error_in({"50%\r\x1b[31mValueError: \x1b]0;x\abad\x1b[0m\r\n"}).text == "ValueError: bad");
  CHECK(error_in({"/spool/job07/slurm_script: line 9: ./a: Permission denied"}).text ==
        "slurm_script: line 9: ./a: Permission denied");
  CHECK(error_in({"/env/bin/python: No module named a"}).text ==
        "/env/bin/python: No module named a");
  CHECK(display_width(error_in({"ValueError: " + repeat("训", 5000)}).text) <= 300);
}

TEST_CASE("Errors are alike if only their numbers differ") {
  CHECK(error_pattern("Tried 900.00 MiB on GPU 0 at 0x7fab, loss=-1.5e-3") ==
        error_pattern("Tried 2 GiB on GPU 13 at 0x1, loss=4"));
  CHECK(error_pattern("KeyError: 'a1'") != error_pattern("KeyError: 'b1'"));
}

}  // namespace cs
