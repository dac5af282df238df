#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/config/config.h"
#include "cluster_status/config/setting_table.h"
#include "cluster_status/config/settings.h"
#include "cluster_status/os/files.h"
#include "cluster_status/os/system.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "support/catch.h"

namespace cs {
namespace {

Config config_of(std::string_view text, os::Environment environment = {}) {
  environment.emplace("HOME", "/home/me");
  return read_config(text, "config", environment);
}

}  // namespace

TEST_CASE("A value is read as people type it") {
  for (const std::string_view text :
       {"CLUSTER_NAME=My Lab", "export CLUSTER_NAME=\"My Lab\" # ours",
        "  CLUSTER_NAME = 'My Lab'\r\n", "\ufeffCLUSTER_NAME=“My Lab”", "CLUSTER_NAME=‘My Lab’",
        "CLUSTER_NAME=My\\ Lab", "WHO=My\nCLUSTER_NAME=\"$WHO ${NONE:-Lab}\"",
        "CLUSTER_NAME=\"My \\\nLab\"", "SHOW_NODES=1; CLUSTER_NAME=\"My Lab\";",
        "CLUSTER_NAME=x\rCLUSTER_NAME\u00a0=\u00a0My Lab"}) {
    CAPTURE(text);
    CHECK(config_of(text).clusters[0].cluster_name == "My Lab");
    CHECK(config_of(text).warnings.empty());
  }
  const Settings settings = config_of(
                                "SHOW_NODES=Yes\nGPU_ONLY=off\nPARTITIONS=a, b "
                                ",c\nCACHE_DIR=~/c\nMOCK_DIR=\"$HOME/m\"\nGPU_MODELS=gpu=A100 "
                                "80GB;old=V100\nexport SSH_AUTH_SOCK=~/s\nQUEUE_INTERVAL=2m")
                                .clusters[0];
  CHECK((settings.show_nodes && !settings.gpu_only));
  CHECK(settings.partitions == std::vector<std::string>{"a", "b", "c"});
  CHECK(std::vector<std::string>{settings.cache_dir, settings.mock_dir, settings.gpu_models} ==
        std::vector<std::string>{"/home/me/c", "/home/me/m", "gpu=A100 80GB;old=V100"});
  CHECK(settings.exported == os::Environment{{"SSH_AUTH_SOCK", "/home/me/s"}});
  CHECK(settings.queue_interval == 120s);
}

TEST_CASE("What cannot be read gets a warning with its line and cause, and the rest holds") {
  for (const auto& [text, cause] : std::map<std::string_view, std::string_view>{
           {"SSH_TIMEOUT=soon", "SSH_TIMEOUT must be"},
           {"SSH_TIMEOUT=-1", "SSH_TIMEOUT must be"},
           {"SSH_TIMEOTU=3", "did you mean SSH_TIMEOUT"},
           {"SSH_TIMEOUT=$(echo 3)", "never run"},
           {"SSH_TIMEOUT=`echo 3`", "never run"},
           {"if true; then\nSSH_TIMEOUT=3\nfi", "never run"},
           {"source other", "never run"},
           {"SSH_TIMEOUT=\"3", "not closed"}}) {
    CAPTURE(text);
    const Config config = config_of(fmt::format("# mine\n{}\nSSH_HOST=hpc", text));
    REQUIRE_FALSE(config.warnings.empty());
    CHECK((config.warnings[0].starts_with("config:2: ") && contains(config.warnings[0], cause)));
    CHECK(config.clusters[0].ssh_timeout == 8s);
    CHECK(config.clusters[0].ssh_host == "hpc");
  }
}

TEST_CASE("A length of time is read as people write it") {
  for (const auto& [text, expected] : std::map<std::string_view, int>{{"365", 365},
                                                                      {"365d", 365},
                                                                      {"365 Days", 365},
                                                                      {"2y", 732},
                                                                      {"1.5 years", 549},
                                                                      {"6m", 186},
                                                                      {"6 months", 186},
                                                                      {"12w", 84},
                                                                      {"36h", 2},
                                                                      {"1y 1d", 367},
                                                                      {"0", 0},
                                                                      {"-1", 0},
                                                                      {"Forever", 0},
                                                                      {"never", 0},
                                                                      {"99999999", 0}}) {
    CAPTURE(text);
    const Config config = config_of(fmt::format("HISTORY_DAYS={}", text));
    CHECK(config.clusters[0].retention.span == days(expected));
    CHECK(config.warnings.empty());
  }
  for (const std::string_view text :
       {"120", "2m", "2min", "2 minutes", "1m 60s", "2:00", "120 secs"}) {
    CAPTURE(text);
    CHECK(config_of(fmt::format("QUEUE_INTERVAL={}", text)).clusters[0].queue_interval == 2min);
  }
  CHECK_FALSE(config_of("HISTORY_DAYS=$UNSET").clusters[0].retention.is_given);
}

TEST_CASE("A setting that cannot be read does no harm") {
  for (const std::string_view form : {"{}=a while", "{}=1.000", "{}=$((2*365))", "{}: 365",
                                      "{}_=365", "if true; then\n{}=365\nfi", "{}=\"365"}) {
    CAPTURE(form);
    const auto settings_with = [&](std::string_view key) {
      const Config config = config_of(fmt::format(fmt::runtime(form), key));
      CHECK(contains(join(config.warnings, "\n"), "; using "));
      return config.clusters[0];
    };
    CHECK(settings_with("HISTORY_DAYS").retention.span == days(0));
    CHECK(settings_with("SSH_ATTACH_ONLY").attach_only);
    CHECK_FALSE(settings_with("AUTO_CONNECT").auto_connect);
    CHECK(settings_with("REFRESH_INTERVAL").refresh_interval == 2min);
    CHECK(settings_with("QUEUE_INTERVAL").queue_interval == 5min);
    CHECK(settings_with("JOB_GPU_INTERVAL").job_gpu_interval == 5min);
  }
  CHECK(config_of("REFRESH_INTERVAL=2d").clusters[0].refresh_interval == 24h);
  CHECK(config_of("REFRESH_INTERVAL=600\n[a]\nREFRESH_INTERVAL=x").clusters[0].refresh_interval ==
        600s);
  CHECK(config_of("echo $AUTO_CONNECT").clusters[0].auto_connect);
}

TEST_CASE("The environment wins even when empty, and new keys need the prefix there") {
  const Settings settings =
      config_of("SSH_HOST=hpc\nNOTIFY=1",
                {{"SSH_HOST", ""}, {"HISTORY", "1"}, {"CLUSTER_STATUS_NOTIFY", "0"}})
          .clusters[0];
  CHECK((settings.ssh_host.empty() && !settings.history && !settings.notify));
}

TEST_CASE("Sections inherit the keys above them, and not each other's") {
  const auto clusters =
      config_of("SHOW_NODES=1\n[a]\nSSH_HOST=x\nTB_CONFIG=vpn\n[b]\nSSH_HOST=y").clusters;
  REQUIRE(clusters.size() == 2);
  CHECK((clusters[1].id() == "b" && clusters[1].show_nodes && clusters[1].tb_config.empty()));
}

TEST_CASE("config.example and the docs have every setting, with its default") {
  const std::string example = os::read_file(PROJECT_DIR "/config.example").value_or("");
  const std::string manual = os::read_file(PROJECT_DIR "/docs/settings.md").value_or("");
  REQUIRE_FALSE(setting_table().empty());
  for (const Setting& setting : setting_table()) {
    CAPTURE(setting.key);
    const bool set = equals_any(setting.key, {"SSH_HOST", "NOTIFY"});
    CHECK(
        contains(example, fmt::format("# {}\n{}{}={}\n", setting.help, set ? "" : "#", setting.key,
                                      setting.key == "NOTIFY" ? "1" : setting.default_value)));
    CHECK(contains(
        manual,
        fmt::format(
            "| `{}`{} | {} |", setting.key, setting.from_script ? " *" : "",
            setting.default_value.empty() ? "" : fmt::format("`{}`", setting.default_value))));
  }

  // Headings and help are indented out of the way, and then every `#KEY=` loses its sign.
  const std::string indented = replace_all(replace_all(example, "\n##", "\n ##"), "\n# ", "\n # ");
  const Config all = config_of(replace_all(indented, "\n#", "\n"));
  CHECK(all.warnings.empty());
  CHECK(all.clusters[0].origins.size() == setting_table().size());
}

}  // namespace cs
