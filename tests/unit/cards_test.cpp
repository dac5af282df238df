#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/gpu/agent_values.h"
#include "cluster_status/gpu/probe_output.h"
#include "cluster_status/model/card_identity.h"
#include "cluster_status/model/host_names.h"
#include "cluster_status/text/strings.h"
#include "slurm/sections.h"
#include "support/catch.h"
#include "support/snapshots.h"

namespace cs {
namespace {

// Such as "2 3 ? 1".
std::string numbers_text(const CardNumbers& numbers) {
  std::vector<std::string> words;
  for (const auto number : numbers)
    words.push_back(number ? std::to_string(*number) : "?");
  return join(words, " ");
}

std::string numbers_of_cards(const std::vector<Card>& cards) {
  CardNumbers numbers;
  for (const Card& card : cards)
    numbers.push_back(card.number);
  return numbers_text(numbers);
}

std::vector<InstalledCard> cards_with_minors(const std::vector<int64_t>& minors) {
  std::vector<InstalledCard> cards;
  cards.reserve(minors.size());
  for (const int64_t minor : minors)
    cards.push_back({.minor = minor});
  return cards;
}

Snapshot one_node_with(std::string_view words) {
  return snapshot_of({{slurm::kNodes, node_line("n1", words)}});
}

Device slice_on(int64_t card, int64_t instance, const std::string& profile) {
  return {.bus_place = card, .slice = instance, .profile = profile};
}

// The node's four cards have the minors 1, 0, 2 and 3. Each is as busy as ten times its place on
// the bus.
std::string probe_lines(std::string_view first_cell, const std::vector<int>& seen) {
  std::string text;
  for (size_t i = 0; i < seen.size(); ++i) {
    text += fmt::format("{}, {}, A100, 0, 100, {}\n", first_cell, i, 10 * seen[i]);
  }
  for (const int place : seen)
    text += fmt::format("{}, GPU 00000000:{}B:00.0\n", first_cell, place);
  for (const int place : {3, 2, 1, 0}) {
    text += fmt::format("{}, card 0000:{}b:00.0 {}\n", first_cell, place,
                        place < 2 ? 1 - place : place);
  }
  return text;
}

// Each card of job 7 as "NUMBER:UTIL".
std::string probed_job(std::string_view ids, const std::vector<int>& seen, CardOrder order) {
  Snapshot snapshot = one_node_with("");
  snapshot.jobs = {{.id = "7", .state = JobState::Running, .nodes = "n1"}};
  snapshot.warnings.clear();
  gpu::add_job_cards(probe_lines(fmt::format("7@n1@{}", ids), seen), kNow, order, snapshot);
  std::vector<std::string> words = snapshot.warnings;
  for (const Card& card : snapshot.jobs[0].gpus) {
    words.push_back(fmt::format("{}:{}", numbers_of_cards({card}), card.util.value_or(-1)));
  }
  return join(words, " ");
}

}  // namespace

TEST_CASE("A card out of the bus's order has a number only where the site's order is known") {
  const auto cards = cards_with_minors({2, 3, 0, 1, 4});
  const auto numbers = [&](const CardRules& rules) {
    return numbers_text(number_installed_cards(cards, rules, nullptr));
  };
  CHECK(numbers({}) == "? ? ? ? 4");
  CHECK(numbers({.order = CardOrder::Bus}) == "0 1 2 3 4");
  CHECK(numbers({.order = CardOrder::DeviceFile}) == "2 3 0 1 4");
  CHECK(numbers({.order = CardOrder::DeviceFile, .minors = {1, 2, 4}}) == "1 ? ? 0 2");
  CHECK(numbers({.order = CardOrder::Bus, .minors = {1, 2, 4}}) == "0 ? ? 1 2");
  // A container may be given any one device file.
  CHECK(numbers_text(number_installed_cards(cards_with_minors({5}), {}, nullptr)) == "0");
}

TEST_CASE("A source that tells one order is believed, unless the site has the other") {
  const std::vector<Device> devices{{.bus_place = 1}, {.file_place = 2}, {}};
  CHECK(numbers_text(number_devices(devices, CardOrder::Unknown, nullptr)) == "1 2 ?");
  CHECK(numbers_text(number_devices(devices, CardOrder::Bus, nullptr)) == "1 ? ?");
  CHECK(numbers_text(number_devices(devices, CardOrder::DeviceFile, nullptr)) == "? 2 ?");
}

TEST_CASE("Slices are numbered as the node's own list of types bears out") {
  const std::vector<Device> devices{
      {.bus_place = 1}, slice_on(0, 2, "3g.40gb"), slice_on(0, 1, "3g.40gb")};
  const auto numbers = [](const std::vector<Device>& measured, std::string_view words) {
    return numbers_text(
        number_devices(measured, CardOrder::Unknown, one_node_with(words).nodes.data()));
  };
  CHECK(numbers(devices, "Gres=gpu:3g.40gb:2,gpu:a100:1") == "2 1 0");
  CHECK(numbers(devices, "Gres=gpu:a100:1,gpu:3g.40gb:2") == "0 2 1");
  CHECK(numbers(devices, "Gres=gpu:3") == "? ? ?");
  CHECK(numbers(devices, "Gres=gpu:1g.10gb:2,gpu:a100:1") == "? ? ?");
  CHECK(numbers(devices, "Gres=gpu:3g.40gb:2,gpu:a100:1 GresUsed=gpu:a100:1(IDX:1)") == "? ? ?");

  const std::vector<Device> two_cards{slice_on(0, 1, "3g.40gb"), slice_on(0, 5, "2g.20gb"),
                                      slice_on(1, 1, "3g.40gb"), slice_on(1, 5, "2g.20gb")};
  const std::string types = "Gres=gpu:3g.40gb:2,gpu:2g.20gb:2 GresUsed=gpu:3g.40gb:2";
  CHECK(numbers(two_cards, types + "(IDX:0,2)") == "0 1 2 3");
  CHECK(numbers(two_cards, types + "(IDX:0-1)") == "? ? ? ?");
  CHECK(numbers({two_cards[0], two_cards[2]}, types + "(IDX:0,2)") == "? ?");

  // Only the whole cards are measured.
  const std::string mixed = "Gres=gpu:a100:2,gpu:1g.10gb:7";
  const std::vector<Device> whole{{.bus_place = 0}, {.bus_place = 2}};
  CHECK(numbers(whole, mixed) == "0 ?");
  CHECK(numbers(whole, mixed + " GresUsed=gpu:a100:2(IDX:0,8)") == "0 8");
  CHECK(numbers({{.bus_place = 0}, {.bus_place = 1}, {.bus_place = 2}}, mixed) == "? ? ?");
}

TEST_CASE("A node's probe that has landed in a job still names the right cards") {
  const auto probe = [](const std::vector<int>& seen, CardOrder order,
                        std::string_view words = "") {
    Snapshot snapshot = one_node_with(words);
    gpu::add_node_cards(probe_lines("n1", seen), kNow, order, snapshot);
    return snapshot.nodes[0].gpus;
  };
  CHECK(numbers_of_cards(probe({0, 1, 2, 3}, CardOrder::Unknown)) == "? ? 2 3");
  CHECK(numbers_of_cards(probe({0, 1, 2, 3}, CardOrder::DeviceFile)) == "1 0 2 3");
  CHECK(numbers_of_cards(probe({3}, CardOrder::Unknown)) == "3");
  CHECK(probe({3}, CardOrder::Unknown)[0].index == 3);
  // A container has two of the host's cards.
  CHECK(numbers_of_cards(probe({2, 3}, CardOrder::Unknown, "Gres=gpu:a100:2")) == "0 1");
  // One has fallen off the bus.
  CHECK(numbers_of_cards(probe({2, 3}, CardOrder::Bus, "Gres=gpu:a100:5")) == "? ?");
}

TEST_CASE("A job's probe never gives it another's card") {
  const std::vector<int> all{0, 1, 2, 3};
  CHECK(probed_job("2", all, CardOrder::Unknown) == "2:20");
  CHECK(probed_job("0", all, CardOrder::Bus) == "0:0");
  CHECK(probed_job("0", all, CardOrder::DeviceFile) == "0:10");
  CHECK(probed_job("0+2", all, CardOrder::Unknown).starts_with("Which cards of n1 are yours"));
  // It is confined, so whatever it sees is its own.
  CHECK(probed_job("0", {1}, CardOrder::Unknown) == "0:10");
  CHECK(probed_job("0+1", {0, 1}, CardOrder::Unknown) == "?:0 ?:10");
  CHECK(probed_job("0+1", {0, 1}, CardOrder::DeviceFile) == "1:0 0:10");
  CHECK(probed_job("MIG-1", {2}, CardOrder::Unknown) == "?:20");
  CHECK(probed_job("MIG-1", all, CardOrder::Unknown).empty());
}

TEST_CASE("An agent's word on its cards' numbers is taken, and an older agent's index") {
  const auto numbers = [](std::string_view first, std::string_view second) {
    const std::string value = fmt::format(
        R"({{"last_updated":{},"gpus":[{{"index":0,"util":1{}}},{{"index":1,"util":1{}}}]}})",
        to_unix(kNow), first, second);
    Snapshot snapshot = one_node_with("");
    gpu::add_agent_use(gpu::condense_agent_value("n1", value, kNow), CardOrder::Unknown, snapshot);
    return numbers_of_cards(snapshot.nodes[0].gpus);
  };
  CHECK(numbers(R"(,"scheduler_index":3)", R"(,"scheduler_index":null)") == "3 ?");
  CHECK(numbers("", "") == "0 1");
}

TEST_CASE("A host is a node in any case, with or without a domain, unless two could be meant") {
  const std::vector<Node> nodes{{.name = "GPU1"},
                                {.name = "a.x.edu"},
                                {.name = "b.x.edu"},
                                {.name = "b.y.edu"},
                                {.name = "10"}};
  const HostNames names(nodes);
  CHECK(names.node_of("gpu1.Site.edu") == nodes.data());
  CHECK(names.node_of("A") == &nodes[1]);
  CHECK(names.node_of("B.Y.EDU") == &nodes[3]);
  CHECK(names.node_of("b") == nullptr);
  CHECK(names.node_of("10.0.0.1") == nullptr);
  CHECK(names.node_of("") == nullptr);
}

}  // namespace cs
