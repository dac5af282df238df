#pragma once

#include <string>
#include <string_view>

namespace cs {

/// The state of the user's VPN.
class VpnState {
 public:
  enum class Status {
    NotConfigured,
    Unknown,
    /// Tunnelblick is not running.
    NotRunning,
    Disconnected,
    WaitingForPassword,
    /// Any of the steps on the way up.
    Connecting,
    Connected
  };

  VpnState() = default;
  /// For a status that has only one word, which is all but the two steps on the way up.
  explicit VpnState(Status status, std::string doubt = "");
  /// From Tunnelblick's word, or one of ours.
  static VpnState from_word(std::string_view word, std::string doubt = "");

  Status status() const { return status_; }
  /// The JSON's `vpn`.
  const std::string& word() const { return word_; }
  /// Why the state is not known or did not change, with the fix. May be empty.
  const std::string& doubt() const { return doubt_; }

  bool is_connected() const { return status_ == Status::Connected; }
  bool is_known() const { return status_ != Status::NotConfigured && status_ != Status::Unknown; }
  /// It is known to be down, or not yet up.
  bool blocks() const { return is_known() && !is_connected(); }
  /// It is down, and nothing is bringing it up.
  bool is_idle() const { return status_ == Status::Disconnected || status_ == Status::NotRunning; }

 private:
  Status status_ = Status::NotConfigured;
  std::string word_ = "NO_CONFIG";
  std::string doubt_;
};

}  // namespace cs
