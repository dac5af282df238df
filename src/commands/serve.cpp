#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "cluster_status/config/settings.h"
#include "cluster_status/heatmap/heat_map.h"
#include "cluster_status/mining/pages.h"
#include "cluster_status/net/http.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/os/terminal.h"
#include "cluster_status/refresh/clusters.h"
#include "cluster_status/refresh/dashboard.h"
#include "cluster_status/refresh/gather.h"
#include "cluster_status/server/site.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/web/route.h"
#include "command.h"
#include "output.h"

namespace cs::commands {
namespace {

// Each page that waits for a cluster or for Prometheus holds a thread.
constexpr size_t kMostViewersAtOnce = 128;

struct ServeFlags {
  refresh::ClusterChoice choice;
  std::string listen;
  int64_t port = 8765;
  std::string allowed_hosts;
};

void run_serve(const ServeFlags& flags) {
  const refresh::ChosenClusters clusters = refresh::choose_clusters(flags.choice);
  warn_all(clusters.config.warnings);
  if (flags.choice.refresh) {
    refresh::read_all(clusters, {.force = true});
  }
  os::catch_signals();

  std::vector<web::Route> routes = server::summary_routes();
  append(routes, heatmap::served_routes());
  append(routes, server::availability_routes());
  append(routes, mining::served_routes());
  server::Site site(flags.choice, routes);

  const net::ListenOptions listening{.address = flags.listen,
                                     .default_port = flags.port,
                                     .host_names = split_list(to_lower(flags.allowed_hosts)),
                                     .threads = kMostViewersAtOnce};
  const net::HttpServer http(listening, std::bind_front(&server::Site::answer, &site));
  const Settings& settings = clusters.first().settings;
  refresh::announce_dashboard(settings, http.url());
  os::print(fmt::format("Serving on {}\n", http.url()));
  while (os::sleep_for(refresh::kAnnounceInterval)) {
    refresh::announce_dashboard(settings, http.url());
  }
  refresh::withdraw_dashboard(settings);
}

}  // namespace

void add_serve(CLI::App& program, Outcome& /*outcome*/) {
  const auto flags = std::make_shared<ServeFlags>();
  CLI::App* command = program.add_subcommand(
      "serve",
      "The summary, the map and charts, in a browser\n"
      "The pages are read-only, and have no passwords: whoever can reach them sees what you see.");
  command->add_option("--listen", flags->listen, "[HOST:]PORT; the host is 127.0.0.1 unless given");
  command
      ->add_option("--port", flags->port, "The port, where --listen gives none; 0 takes a free one")
      ->transform(whole_number(0, 65535))
      ->capture_default_str();
  command->add_option("--allow-host", flags->allowed_hosts,
                      "More names that the Host header may have, separated by commas");
  add_cluster_flags(*command, flags->choice);
  command->callback([flags] { run_serve(*flags); });
}

}  // namespace cs::commands
