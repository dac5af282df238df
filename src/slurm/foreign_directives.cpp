#include "foreign_directives.h"

#include <vector>

#include <fmt/format.h>

#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"

namespace cs::slurm {
namespace {

class PbsTranslator {
 public:
  PbsTranslator(const std::string& place, scheduler::Submission& submission)
      : place_(place), submission_(submission) {}

  void read(const std::vector<std::string>& words) {
    for (size_t i = 0; i + 1 < words.size(); i += 2) {
      const std::string& value = words[i + 1];
      if (words[i] == "-q") {
        add("partition", value);
      } else if (words[i] == "-A") {
        add("account", value);
      } else if (words[i] == "-l") {
        for (const std::string_view item : split(value, ',')) {
          read_resource(item);
        }
      }
    }
  }

 private:
  void add(std::string_view name, std::string_view value) {
    submission_.flags.push_back({.name = std::string(name),
                                 .value = std::string(value),
                                 .source = scheduler::GivenFlag::Source::Script,
                                 .place = place_});
  }

  void read_resource(std::string_view value) {
    const std::string_view name = take_until(value, '=');
    if (name == "walltime") {
      add("time", value);
    } else if (name == "mem") {
      add("mem", value);
    } else if (name == "ncpus") {
      add("mincpus", value);
    } else if (name == "nodes") {
      read_nodes_item(value);
    }
  }

  // "2:ppn=4:gpus=1"
  void read_nodes_item(std::string_view item) {
    const auto nodes = parse_count(take_until(item, ':'));
    if (!nodes) return;
    add("nodes", std::to_string(*nodes));
    for (std::string_view value : split(item, ':')) {
      const std::string_view name = take_until(value, '=');
      const auto count = parse_count(value);
      if (count && name == "ppn") {
        add("ntasks", std::to_string(*count * *nodes));
      } else if (count && name == "gpus") {
        add("gres", fmt::format("gpu:{}", *count));
      }
    }
  }

  const std::string& place_;
  scheduler::Submission& submission_;
};

}  // namespace

void read_foreign_directive(std::string_view line, const std::string& place,
                            scheduler::Submission& submission) {
  const bool is_pbs = consume_prefix(line, "#PBS");
  const std::string_view extent =
      is_pbs ? "the answer follows only their queue, account, nodes, ncpus, mem and walltime"
             : "the answer ignores them";
  add_unique(submission.warnings,
             fmt::format("{}: sbatch obeys {} lines too, unless it is given --ignore-pbs; {}",
                         submission.script, is_pbs ? "#PBS" : "#BSUB", extent));
  if (is_pbs) {
    PbsTranslator(place, submission).read(split_words(before(line, '#')));
  }
}

}  // namespace cs::slurm
