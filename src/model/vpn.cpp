#include "cluster_status/model/vpn.h"

#include <algorithm>
#include <array>
#include <utility>

#include "cluster_status/text/collections.h"

namespace cs {
namespace {

struct VpnWord {
  VpnState::Status status;
  std::string_view name;
};

constexpr auto kVpnWords = std::to_array<VpnWord>({
    {VpnState::Status::NotConfigured, "NO_CONFIG"},
    {VpnState::Status::Unknown, "UNKNOWN"},
    {VpnState::Status::NotRunning, "NOT_RUNNING"},
    {VpnState::Status::Disconnected, "EXITING"},
    {VpnState::Status::Connected, "CONNECTED"},
});

}  // namespace

VpnState::VpnState(Status status, std::string doubt)
    : status_(status),
      word_(std::ranges::find(kVpnWords, status, &VpnWord::status)->name),
      doubt_(std::move(doubt)) {}

VpnState VpnState::from_word(std::string_view word, std::string doubt) {
  VpnState state;
  state.word_ = word;
  state.doubt_ = std::move(doubt);
  if (const VpnWord* known = find_by_name(kVpnWords, word)) {
    state.status_ = known->status;
  } else if (word.ends_with("_WAIT")) {
    state.status_ = Status::WaitingForPassword;
  } else {
    state.status_ = Status::Connecting;
  }
  return state;
}

}  // namespace cs
