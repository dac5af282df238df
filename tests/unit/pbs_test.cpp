#include "cluster_status/pbs/pbs.h"

#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/model/job_choice.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/strings.h"
#include "pbs/sections.h"
#include "support/catch.h"
#include "support/sites.h"

namespace cs {
namespace {

// `words` are "NAME=VALUE", separated by semicolons. The first value of a name counts.
std::string pbs_record(std::string_view heading, std::string_view words) {
  std::string text = fmt::format("{}\n", heading);
  for (const std::string& word : split_list(words, ';')) {
    std::string_view value = word;
    const std::string name =
        replace_all(replace_all(take_until(value, '='), "has.", "resources_available."), "gave.",
                    "resources_assigned.");
    text += fmt::format("    {} = {}\n", name, value);
  }
  return text + "\n";
}

// Idle, with four A100s, except for what `words` say.
std::string vnode(std::string_view name, std::string_view words = "") {
  return pbs_record(name, fmt::format("{};state=free;has.host={};has.ngpus=4;has.gpu_type=a100;has."
                                      "ncpus=8;has.mem=16gb;gave.ngpus=0",
                                      words, before(name, '[')));
}

std::string pbs_queue(std::string_view name, std::string_view words = "") {
  return pbs_record(fmt::format("Queue: {}", name),
                    fmt::format("{};queue_type=Execution;enabled=True;started=True", words));
}

std::string pbs_job(std::string_view id, std::string_view words) {
  return pbs_record(
      fmt::format("Job Id: {}.pbs", id),
      fmt::format("{};Job_Name=j;Job_Owner=alice@login;queue=gpu;job_state=Q", words));
}

MadeUpSite pbs_site(const std::string& vnodes, const std::string& queues = pbs_queue("gpu")) {
  return {.scheduler = pbs::pbs_scheduler(),
          .sections = {{pbs::kNodes, vnodes}, {pbs::kQueues, queues}}};
}

std::vector<Job> pbs_jobs_in(const std::string& text) {
  MadeUpSite site = pbs_site(vnode("a"));
  site.sections[pbs::kOwnJobs] = text;
  return site.snapshot().jobs;
}

// bob's, with one card and one CPU of node a, unless `words` say otherwise.
std::string pbs_reservation(seconds from, std::string_view words = "") {
  return pbs_record(
      "Resv ID: R1.pbs",
      fmt::format("{};reserve_state=RESV_CONFIRMED;reserve_start={};reserve_end={};queue=R1;resv_"
                  "nodes=(a:ncpus=1:ngpus=1);Authorized_Users=bob@login",
                  words, to_unix(kNow + from), to_unix(kNow + from + 2h)));
}

}  // namespace

TEST_CASE("PBS: each vnode's state decides for its own cards") {
  const auto with_second = [](std::string_view words) {
    return pbs_site(vnode("n", "has.ngpus=0;has.ncpus=0;has.mem=0b") + vnode("n[0]") +
                    vnode("n[1]", words))
        .counts();
  };
  CHECK(with_second("") == "gpu 0+8/8");
  CHECK(with_second("state=job-exclusive;jobs=1.pbs/0;gave.ngpus=1") == "gpu 1+4/8 exclusive=3");
  CHECK(with_second("state=job-busy;jobs=1.pbs/0;gave.ncpus=8") == "gpu 0+4/8 no_cpu=4");
  CHECK(with_second("state=resv-exclusive;resv=R9.pbs;gave.ngpus=2") == "gpu 0+4/8 reserved=4");
  CHECK(with_second("state=provisioning") == "gpu 0+4/8 closed=4");
  for (const char* state : {"offline,resv-exclusive", "state-unknown,down", "Stale", "<various>"}) {
    CHECK(with_second(fmt::format("state={}", state)) == "gpu 0+4/4");
  }
  CHECK(pbs_site(vnode("n", "has.ngpus=0;has.ncpus=0") + vnode("n[0]", "state=offline")).counts() ==
        "gpu 0+0/0");
}

TEST_CASE(
    "PBS: a queue reaches the vnodes that its default chunk, its binding or QUEUE_NODES name") {
  MadeUpSite site =
      pbs_site(vnode("n[0]", "has.at_queue=x,y") + vnode("n[1]", "has.at_queue=y;has.ngpus=2") +
                   vnode("b", "queue=own;has.ngpus=1") + vnode("lost1"),
               pbs_queue("x", "default_chunk.at_queue=x;default_chunk.mem=1gb") +
                   pbs_queue("y", "default_chunk.at_queue=y") + pbs_queue("own", "hasnodes=True"));
  CHECK(site.counts() == "x 0+4/4, y 0+6/6, own 0+1/1");
  CHECK(contains(site.warnings(), "the GPUs of 1 node, such as lost1"));

  site.hints.queue_nodes = " own = b, lost* ; x=lost[1-3]";
  CHECK(site.counts() == "y 0+6/6, own 0+5/5, x 0+4/4");
  CHECK(site.warnings().empty());
  site.hints.queue_nodes = "x=lost1,y=b;z=b;own=typo";
  CHECK(contains(site.warnings(), "\"x=lost1,y=b\" is not QUEUE=HOSTS"));
  CHECK(contains(site.warnings(), "there is no queue z"));
  CHECK(contains(site.warnings(), "no node is named typo"));
}

TEST_CASE("PBS: the type of a card comes from the site's own resource") {
  const std::string vnodes =
      pbs_record("a", "state=free;has.ngpus=1;has.ncpus=1;has.card=l40;has.gputype=A100");
  MadeUpSite site = pbs_site(vnodes);
  CHECK(site.line_for("a100") == "qsub -q gpu -l select=1:ngpus=1:gputype=A100 job.sh");
  site.hints.gpu_type_resource = "card";
  CHECK(site.line_for("l40") == "qsub -q gpu -l select=1:ngpus=1:card=l40 job.sh");
  site.hints.gpu_type_resource = "crad";
  CHECK(contains(site.warnings(), "no node with GPUs has a resource crad"));
}

TEST_CASE("PBS: where no vnode tells of assigned GPUs, those of a busy one count as used") {
  const MadeUpSite site =
      pbs_site(pbs_record("a", "state=free;jobs=1.pbs/0;has.ngpus=4;has.ncpus=8") +
               pbs_record("b", "state=free;has.ngpus=4;has.ncpus=8"));
  CHECK(site.counts() == "gpu 4+4/8");
  CHECK(site.snapshot().nodes.front().gpu_use_unknown);
}

TEST_CASE("PBS: access lists, routes and the default chunk decide what a queue offers") {
  const auto counts = [](std::string_view words, const std::string& more = "") {
    return pbs_site(vnode("a", "jobs=1.pbs/0;gave.ncpus=4;gave.mem=16gb"),
                    pbs_queue("q", words) + more)
        .counts();
  };
  const std::string open = "q 0+4/4";
  const std::string refused = "q 0+0/4 not_allowed=4";
  CHECK(counts("") == open);
  CHECK(counts("acl_users=bob") == open);
  CHECK(counts("acl_user_enable=True;acl_users=bob,+alice@login") == open);
  CHECK(counts("acl_user_enable=True;acl_users=-alice,+") == refused);
  CHECK(counts("acl_user_enable=True;acl_users=-bob,+") == open);
  CHECK(counts("acl_group_enable=True;acl_groups=vip,lab") == open);
  CHECK(counts("resources_max.ngpus=0") == refused);
  CHECK(counts("default_chunk.ncpus=8") == "q 0+0/4 no_cpu=4");
  CHECK(counts("default_chunk.mem=1mb") == "q 0+0/4 no_memory=4");

  const auto route = [](std::string_view words) {
    return pbs_queue("in", fmt::format("{};queue_type=Route;route_destinations=on@pbs", words)) +
           pbs_queue("on", "queue_type=Route;from_route_only=True;route_destinations=in,q");
  };
  CHECK(counts("from_route_only=True") == refused);
  CHECK(counts("from_route_only=True", route("")) == open);
  CHECK(counts("from_route_only=True", route("started=False")) == "q 0+0/4 closed=4");
  CHECK(counts("from_route_only=True", route("acl_user_enable=True")) == refused);
  const MadeUpSite routed = pbs_site(vnode("a"), pbs_queue("q") + route(""));
  CHECK(routed.line_for("1") == "qsub -q q -l select=1:ngpus=1 job.sh");
  CHECK(routed.line_for("1 -q in") == "qsub -q in -l select=1:ngpus=1 job.sh");
}

TEST_CASE("PBS: a reservation keeps its part from others, and offers it to its own users") {
  MadeUpSite site = pbs_site(vnode("a", "resv=R1.pbs;gave.ngpus=1;gave.ncpus=1"));
  CHECK(site.counts() == "gpu 0+3/4 reserved=1");
  site.sections[pbs::kReservations] = pbs_reservation(-1h);
  CHECK(site.counts() == "gpu 0+3/4 reserved=1");
  CHECK(site.line_for("1 -q R1").empty());
  site.sections[pbs::kReservations] = pbs_reservation(-1h, "Authorized_Users=alice@login");
  CHECK(site.line_for("1 -q R1") == "qsub -q R1 -l select=1:ngpus=1 job.sh");
  CHECK(site.line_for("2 -q R1").empty());

  site.sections[pbs::kNodes] = vnode("a", "resv=R1.pbs;jobs=5.pbs/0;gave.ngpus=1;gave.ncpus=1");
  site.sections[pbs::kQueues] += pbs_queue("R1", "acl_user_enable=True;gave.ngpus=1;gave.ncpus=1");
  CHECK(site.counts() == "gpu 1+3/4");

  site.sections[pbs::kNodes] = vnode("a");
  CHECK(site.counts() == "gpu 0+4/4");
  site.sections[pbs::kReservations] = pbs_reservation(1h);
  CHECK(site.counts() == "gpu 0+4/4");
  CHECK_FALSE(site.line_for("4 -t 30").empty());
  CHECK(site.line_for("4 -t 90").empty());
  CHECK_FALSE(site.line_for("3 -t 90").empty());
}

TEST_CASE("PBS: the limits of a queue and of the server hold for fit") {
  MadeUpSite site =
      pbs_site(vnode("a"), pbs_queue("gpu",
                                     "max_run_res.ngpus=[u:PBS_GENERIC=1],[u:alice=3];resources_"
                                     "max.walltime=02:00:00;resources_max.ncpus=4"));
  site.sections[pbs::kOwnJobs] = pbs_job("1", "job_state=R;Resource_List.ngpus=1");
  CHECK_FALSE(site.line_for("2 -c 4 -t 2h").empty());
  for (const char* words : {"3", "1 -c 5", "1 -t 121"}) {
    CAPTURE(words);
    CHECK(site.line_for(words).empty());
  }
  site.sections[pbs::kServer] = pbs_record("Server: pbs", "max_run=[u:PBS_GENERIC=1]");
  CHECK(site.line_for("1").empty());
}

TEST_CASE("PBS: jobs are counted from the table, or from the queues where that cannot tell") {
  const std::string own_counts = "state_count=Queued:5 Held:1 Waiting:1 Running:9";
  MadeUpSite site = pbs_site(
      vnode("a"), pbs_queue("gpu", own_counts) + pbs_queue("a_long_name_of_1", own_counts) +
                      pbs_queue("a_long_name_of_2") + pbs_queue("the_only_long_name"));
  site.sections[pbs::kQueue] =
      "1.pbs a name bob 0 R gpu\n2[].pbs x alice 0 B gpu\n2[0].pbs x alice 0 X gpu\n2[1].pbs x "
      "alice 0 R gpu\n"
      "2[2].pbs x alice 0 Q gpu\n3[].pb* x bob 0 H gpu\n4.pbs x bob 0 R a_long_name_of*\n5.pbs x "
      "bob 0 R the_only_long_*\n";
  const auto counts_of = [&](std::string_view name) {
    const Snapshot snapshot = site.snapshot();
    const Partition* queue = find_by_name(snapshot.partitions, name);
    return fmt::format("{} {} {}", queue->running, queue->pending, queue->mine);
  };
  CHECK(counts_of("gpu") == "2 2 2");
  CHECK(counts_of("the_only_long_name") == "1 0 0");
  CHECK(counts_of("a_long_name_of_1") == "9 7 0");
  site.sections[pbs::kServer] = pbs_record("Server: pbs", "query_other_jobs=False");
  CHECK(counts_of("gpu") == "9 7 2");
}

TEST_CASE("PBS: an array is its tasks, however they are named") {
  MadeUpSite site = pbs_site(vnode("a"));
  site.sections[pbs::kOwnJobs] =
      pbs_job("7[]", "job_state=B;array_indices_remaining=3-9:2,12;max_run_subjobs=1") +
      pbs_job("7[1]", "job_state=R;exec_host=a/0") + pbs_job("7[3]", "") +
      pbs_job("8[]", "job_state=B;array_indices_remaining=-") +
      pbs_job("9[]", "job_state=F;substate=91;array_indices_submitted=1-4");
  const Snapshot snapshot = site.snapshot();
  REQUIRE(snapshot.jobs.size() == 3);
  CHECK(snapshot.jobs[0].id == "7[3-9:2,12%1]");
  CHECK(snapshot.jobs[0].cause == WaitCause::ArrayThrottle);
  CHECK(task_ids(snapshot.jobs[0]) == split_words("7[3] 7[5] 7[7] 7[9] 7[12]"));
  CHECK((snapshot.jobs[2].state == JobState::Cancelled && snapshot.jobs[2].tasks == 4));
  for (const char* word : {"7[1]", "7_1", "7[1].pbs", "7[1].pbs.example.org"}) {
    CHECK(choose_jobs(snapshot, word).at(0).id == "7[1]");
  }
  CHECK(choose_jobs(snapshot, "7[].pbs").at(0).members.size() == 2);
  CHECK(choose_jobs(snapshot, "7.sh").empty());
}

TEST_CASE("PBS: a job's clock, ending and files are read as they are meant") {
  const auto job_with = [](std::string_view words) {
    return pbs_jobs_in(pbs_job("7", words)).at(0);
  };
  // kNow is at 08:00 that day.
  const std::string running = "job_state=R;stime=Fri Jan 15 07:00:00 2027;resources_used.walltime=";
  CHECK(job_with(running + "00:58:30").elapsed == 1h);
  CHECK(job_with(running + "00:20:00").elapsed == 20min);
  CHECK(job_with("Resource_List.walltime=340:00:00").limit == 340h);
  CHECK(job_with("job_state=F;Exit_status=-27").state == JobState::OutOfMemory);
  CHECK(job_with("job_state=F;Exit_status=-1").exit_code == std::nullopt);
  CHECK(job_with("job_state=F").state == JobState::Gone);
  CHECK(job_with("job_state=H;Hold_Types=s").cause == WaitCause::HeldByAdmin);
  CHECK(job_with("depend=afterok:5[].pbs@pbs:6.pbs,beforeok:9.pbs").depends_on ==
        split_words("5 6"));
  CHECK(
      never_starts(job_with("comment=Can Never Run: Insufficient amount of resource: mem").cause));
  CHECK_FALSE(never_starts(job_with("Resource_List.select=9:ngpus=4").cause));

  const auto paths_with = [&](std::string_view words) {
    std::vector<std::string> paths;
    const Job job =
        job_with(fmt::format("{};Output_Path=login:/w/a:b.out;Error_Path=login:/w/", words));
    for (const scheduler::LogFile& file : pbs::pbs_scheduler().job_tools().log_files(job)) {
      paths.push_back(file.path);
    }
    return join(paths, " ");
  };
  CHECK(paths_with("") == "/w/a:b.out /w/7.pbs.ER");
  CHECK(paths_with("Join_Path=oe") == "/w/a:b.out");
  CHECK(paths_with("Keep_Files=oe;jobdir=/h") == "/h/j.o7 /h/j.e7");
  CHECK(paths_with("Keep_Files=oed;jobdir=/h") == "/w/a:b.out /w/7.pbs.ER");
  CHECK(paths_with("interactive=True").empty());
}

TEST_CASE("PBS: wrapped values are joined, and an environment forges nothing") {
  const std::vector<Job> jobs = pbs_jobs_in(
      "Job Id: 7.pbs\r\n    Job_Name = a very \r\n\tlong name\r\n    job_state = F\r\n"
      "    Variable_List = A=1,\n\tB=x\n    Exit_status = 0\n\nJob Id: 9.pbs\n    job_state = "
      "R\ny,PBS_O_HOST=login\n"
      "    Exit_status = 3\n");
  REQUIRE(jobs.size() == 1);
  CHECK(jobs[0].name == "a very long name");
  CHECK(jobs[0].exit_code == 3);
}

TEST_CASE("PBS: a request becomes a qsub line in the style of its script") {
  const MadeUpSite site = pbs_site(vnode("a", "has.net=ib,eth") + vnode("b"));
  const auto flags_for = [&](std::string_view words, std::string_view directives = "") {
    return replace_all(replace_all(site.line_for(words, directives), "qsub -q gpu ", ""), " job.sh",
                       "");
  };
  CHECK(flags_for("2xa100 -c 4 --mem=1500M -t 1-0 -A p1") ==
        "-l select=1:ncpus=4:ngpus=2:mem=1500mb:gpu_type=a100 -l walltime=24:00:00 -A p1");
  CHECK(flags_for("--gres=gpu:4 -N2") == "-l select=2:ngpus=4 -l place=scatter");
  CHECK(flags_for("-l select=ngpus=1 -N run -V") == "-l select=1:ngpus=1 -N run -V");
  CHECK(flags_for("", "#PBS -lselect=8:ngpus=1:mem=4GB:mpiprocs=1,walltime=90:00 -N x") ==
        "-l select=8:ngpus=1:mem=4gb:mpiprocs=1 -l walltime=1:30:00");
  CHECK(flags_for("2", "#PBS -l ncpus=2,ngpus=1\n#PBS -l gpu_type=a100") ==
        "-l ncpus=2,ngpus=2 -l gpu_type=a100");
  CHECK(flags_for("", "#PBS -l select=1:ngpus=1:net=IB -l place=excl") ==
        "-l select=1:ngpus=1:net=IB -l place=excl");

  for (const char* directive :
       {"select=8:ngpus=1:mem=5gb", "select=8:ngpus=1,place=pack", "select=3:ngpus=1,place=scatter",
        "select=2:ngpus=4:net=ib", "select=1:ngpus=1:gpu_type=v100"}) {
    CAPTURE(directive);
    CHECK(flags_for("", fmt::format("#PBS -l {}", directive)).empty());
  }
  CHECK(site.submission("", "#PBS -J 1-9:2%3").request.array_tasks == 5);
  CHECK(contains(site.submission("", "#PBS -l select=1:ngpus=1:scratch=9gb").warnings.at(0),
                 "does not weigh scratch=9gb"));
  CHECK(contains(site.submission("1", "cd x\n#PBS -q gpu").warnings.at(0),
                 "job.sh:3: a #PBS line after a command"));
}

TEST_CASE("PBS: a request that qsub would refuse, or that we cannot weigh, names its cause") {
  const auto mistake_in = [](std::string_view words,
                             std::string_view directives = "") -> std::string {
    try {
      pbs_site(vnode("a")).submission(words, directives);
    } catch (const UsageError& error) {
      return error.what();
    }
    return "";
  };
  CHECK(mistake_in("", "#PBS -l walltime=2h") ==
        "job.sh:2: -l walltime=2h: a walltime is HOURS:MINUTES:SECONDS");
  CHECK(contains(mistake_in("", "#PBS -l nodes=2:ppn=4"), "write select="));
  CHECK(contains(mistake_in("", "#PBS -l select=1:ngpus=1+2:ngpus=4"), "several shapes"));
  CHECK(contains(mistake_in("", "#PBS -l select=1:ngpus=1\n#PBS -l mem=4gb"), "job.sh:3"));
  CHECK(contains(mistake_in("", "#PBS -l select=1:ngpus=two"), "\"two\" is not a number"));
  CHECK(contains(mistake_in("", "#PBS -q"), "-q needs a value"));
  CHECK(contains(mistake_in("", "#SBATCH --gpus=1"), "has #SBATCH lines"));
  CHECK(contains(mistake_in("1 --qos=high"), "does not take --qos on PBS"));
  CHECK(contains(mistake_in("1 -t soon"), "no time"));
}

TEST_CASE("PBS: an anonymous capture gives the same counts, and no name") {
  MadeUpSite site = pbs_site(
      vnode("secret[0]",
            "has.rack=secret9;has.Qlist=secretq;resv=R1.secret;gave.ngpus=1;comment=secret"),
      pbs_queue("gpu",
                "default_chunk.Qlist=secretq;acl_group_enable=True;acl_groups=secret,lab;max_run=["
                "u:secret=1]") +
          pbs_queue("bob", "acl_user_enable=True;acl_users=bob@secret"));
  site.sections[pbs::kReservations] =
      pbs_reservation(-1h, "resv_nodes=(secret[0]:ngpus=1);Reserve_Name=secret");
  site.sections[pbs::kOwnJobs] =
      pbs_job("7",
              "Job_Name=secret;Account_Name=secret;Output_Path=a:/"
              "secret;depend=afterok:6.secret;Resource_List.select=1:host=secret;comment=Not "
              "Running: Insufficient amount of resource: host (secret)");
  const scheduler::Capture anonymous = site.scheduler.anonymise(site.capture(), site.snapshot());
  for (const auto& [section, part] : anonymous.parts) {
    CAPTURE(part.text.view);
    CHECK_FALSE(contains_any(part.text.view, {"secret", "alice", "bob", "lab\n"}));
  }
  const Snapshot replayed = site.scheduler.read_snapshot(anonymous, {});
  CHECK(MadeUpSite::counts_in(replayed).starts_with("gpu 0+3/4 reserved=1, user"));
  CHECK(MadeUpSite::counts_in(replayed).ends_with(" 0+0/4 not_allowed=4"));
  CHECK(replayed.jobs.at(0).cause == WaitCause::Resources);
}

}  // namespace cs
