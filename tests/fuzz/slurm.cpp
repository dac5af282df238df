// An input is Slurm's sections in order, separated by NUL bytes. It goes through every reader, the model and the views.
#include "cluster_status/model/fit.h"
#include "cluster_status/slurm/anonymise.h"
#include "cluster_status/slurm/parse.h"
#include "cluster_status/slurm/script.h"
#include "cluster_status/views/document.h"
#include "cluster_status/views/menu.h"

using namespace cs;

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  View text(data, size);
  slurm::read_reply(text, text, "M");
  slurm::Capture capture;
  for (const auto section : slurm::all_sections())
    capture.set(section, std::string(take(text, '\0')), 1'800'000'000'000);
  slurm::read_queue(capture.text(slurm::Section::Queue), 0);
  Report report;
  report.snapshot = std::make_shared<Snapshot>(slurm::read_snapshot(capture, "alice"));
  report.summary = summarize(*report.snapshot, {{}, false, ""});
  report.epoch = 1'800'000'000;
  report.show_nodes = true;
  const Overview overview{{report}, "en", ""};
  views::overview_json(overview).dump();
  const std::string menu = views::swiftbar_text(views::build_menu(overview, {}), "/x");
  if (contains(menu, "~~~") || contains(menu, "@@EL:")) std::abort();
  for (const auto& partition : report.summary.partitions) {
    if (partition.gpu_used + partition.idle.available + partition.idle.blocked_total() != partition.gpu_total ||
        partition.idle.available < 0)
      std::abort();
  }
  Request request;
  request.gpus_per_node = 2;
  find_fit(*report.snapshot, request);
  for (const auto& job : report.snapshot->jobs) slurm::output_path(job);
  slurm::anonymise(capture, *report.snapshot);
  return 0;
}
