// The machine's users.
//
// A static binary cannot load the modules through which the C library reaches LDAP, SSSD or NIS. So
// the machine's own getent and id are asked for what the C library does not know.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace cs::os {

struct Account {
  std::string name;
  int64_t uid = -1;
  int64_t gid = -1;
  std::string home;
};

std::optional<Account> find_account(int64_t uid);
std::optional<Account> find_account(const std::string& name);

/// Empty for a user that this machine does not know.
std::string user_name(int64_t uid);
/// The ids of all of the user's groups. Empty where they cannot be learnt.
std::vector<int64_t> groups_of(int64_t uid);

/// Our home in the user database, which is the one that ssh reads.
std::string account_home();

}  // namespace cs::os
