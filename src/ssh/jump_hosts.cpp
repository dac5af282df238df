#include "jump_hosts.h"

#include <string_view>

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/strings.h"
#include "trace.h"

namespace cs::ssh {
namespace {

// "user@host:port" as ssh's arguments.
std::vector<std::string> hop_arguments(std::string_view hop) {
  std::vector<std::string> words;
  consume_prefix(hop, "ssh://");
  if (const size_t at = hop.rfind('@'); at != std::string_view::npos) {
    words = {"-l", std::string(hop.substr(0, at))};
    hop.remove_prefix(at + 1);
  }
  const std::string host(take_host(hop));
  if (!hop.empty()) {
    append(words, {"-p", std::string(hop)});
  }
  append(words, {"--", host});
  return words;
}

struct ProxyBuilder {
  // A jump host may have one of its own, and the config may make a circle of them.
  static constexpr int kDeepest = 4;

  const Settings& settings;
  const std::string& log_path;

  std::vector<std::string> options_for(const ResolvedOptions& resolved, int depth) const {
    const std::vector<std::string> hops = split_list(resolved["proxyjump"]);
    if (!hops.empty()) return {"ProxyCommand=" + command_through(hops, depth)};

    const std::string proxy = resolved["proxycommand"];
    std::string_view arguments = proxy;
    const std::string_view program = take_until(arguments, ' ');
    if (base_name(program) != "ssh") return {};
    return {fmt::format("ProxyCommand={} -o BatchMode=yes -o {} -E {} {}", program, kTraceOption,
                        without_tokens(shell_word(log_path)), arguments)};
  }

  std::string command_through(std::vector<std::string> hops, int depth) const {
    const std::vector<std::string> last_hop = hop_arguments(hops.back());
    hops.pop_back();

    std::vector<std::string> words{"ssh", "-E", log_path};
    add_ssh_options(words, {"BatchMode=yes", "ControlMaster=no", kTraceOption,
                            fmt::format("ConnectTimeout={}", settings.ssh_timeout.count())});
    if (!hops.empty()) {
      add_ssh_options(words, {"ProxyCommand=" + command_through(hops, depth + 1)});
    } else if (depth < kDeepest) {
      add_ssh_options(words, options_for(ResolvedOptions(last_hop, settings.exported), depth + 1));
    }
    return fmt::format("{} -W '[%h]:%p' {}", without_tokens(shell_line(words)),
                       without_tokens(shell_line(last_hop)));
  }
};

}  // namespace

std::vector<std::string> batch_proxy_options(const ResolvedOptions& resolved,
                                             const Settings& settings,
                                             const std::string& log_path) {
  return ProxyBuilder{.settings = settings, .log_path = log_path}.options_for(resolved, 0);
}

}  // namespace cs::ssh
