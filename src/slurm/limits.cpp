// Associations, QOS and their limits.
#include "cluster_status/slurm/parse.h"
#include "cluster_status/text/time.h"
#include "fields.h"

namespace cs::slurm {
namespace {

using Kind = Limit::Kind;

// Collects limits written as "CAP(USED)", where a cap of N, or none, is no limit.
struct LimitReader {
  const Record& record;
  std::vector<Limit>& limits;
  std::string holder;
  Strings accounts = {};

  void add(Kind kind, View resource, View text) const {
    const View cap_text = take(text, '(');
    const auto cap = resource == "mem" ? to_mebibytes(cap_text) : to_count(cap_text);
    if (cap)
      limits.push_back({kind, std::string(resource), *cap,
                        std::min<Int>(to_int(before(text, ')')).value_or(0), Int{1} << 50), 0, accounts, holder});
  }

  void single(View key, Kind kind, View resource) const { add(kind, resource, record[key]); }

  void each(View key, Kind kind) const {
    for (View list = record[key]; !list.empty();) {
      View value = take(list, ',');
      const View name = resource_name(take(value, '='));
      if (!one_of(name, {"billing", "energy", "vmem", "pages"})) add(kind, name, value);
    }
  }

  void group() const {
    single("GrpJobs", Kind::Group, "jobs");
    single("GrpSubmitJobs", Kind::Group, "submitted");
    each("GrpTRES", Kind::Group);
    each("GrpTRESMins", Kind::Budget);
    each("GrpTRESRunMins", Kind::RunMinutes);
  }

  void per_job() const {
    single("MaxWallPJ", Kind::PerJob, "minutes");
    each("MaxTRESPJ", Kind::PerJob);
    each("MaxTRESPN", Kind::PerNode);
    each("MinTRESPJ", Kind::MinPerJob);
    each("MaxTRESMinsPJ", Kind::JobMinutes);
  }

  /// `suffix` is PU or PA.
  void shared(const std::string& suffix, Kind kind) const {
    single("MaxJobs" + suffix, kind, "jobs");
    single("MaxSubmitJobs" + suffix, kind, "submitted");
    each("MaxTRES" + suffix, kind);
  }
};

View parent_of(const Record& record) { return before(record["ParentAccount"], '('); }

void read_association(const Record& record, const std::vector<View>& all, Snapshot& snapshot) {
  Association association;
  association.account = record["Account"];
  association.partition = record["Partition"];
  association.is_default = record["DefAssoc"] == "Yes";
  association.known_as = {association.account};
  const LimitReader own{
      record, association.limits, "your use of account " + association.account, {association.account}};
  own.group();
  own.per_job();
  own.shared("", Kind::PerUser);
  View account = record["Account"];
  for (int depth = 0; depth < 32 && !account.empty(); ++depth) {
    const auto above = std::find_if(all.begin(), all.end(), [&](View entry) {
      return Record(entry)["Account"] == account && Record(entry)["UserName"].empty();
    });
    if (above == all.end()) break;
    const Record parent(*above);
    LimitReader{parent, association.limits, "account " + std::string(account), {association.account}}.group();
    if (snapshot.site.nested_accounts) add_unique(association.known_as, account);
    account = parent_of(parent);
  }
  snapshot.associations.push_back(std::move(association));
}

// What follows "NAME={" on one line, or NAME's own lines in the long form.
View block_for(View text, View name) {
  for (const char* opener : {"={", "("}) {
    const size_t at = text.find(" " + std::string(name) + opener);
    if (at != npos) return before(text.substr(at), '}');
  }
  return {};
}

void read_qos(View entry, View uid, Snapshot& snapshot) {
  const size_t accounts_at = std::min(entry.find("Account Limits"), entry.size());
  const size_t users_at = std::min(entry.find("User Limits"), entry.size());
  const Record record(entry.substr(0, accounts_at));
  Qos qos;
  qos.name = before(record["QOS"], '(');
  const LimitReader reader{record, qos.limits, "QOS " + qos.name};
  reader.group();
  reader.per_job();
  const View users = entry.substr(users_at);
  const View own = block_for(users, snapshot.user).empty() ? block_for(users, uid) : block_for(users, snapshot.user);
  LimitReader{Record(own), qos.limits, "each user of QOS " + qos.name}.shared("PU", Kind::PerUser);
  Strings accounts;
  for (const auto& association : snapshot.associations) add_unique(accounts, association.account);
  for (const auto& account : accounts) {
    LimitReader{Record(block_for(entry.substr(accounts_at, users_at - accounts_at), account)),
                qos.limits,
                "account " + account + " in QOS " + qos.name,
                {account}}
        .shared("PA", Kind::PerAccount);
  }
  snapshot.qos.push_back(std::move(qos));
}

// assoc_mgr shows a QOS's caps for a user or an account only once they have used it; sacctmgr always does.
void complete_qos(const std::vector<View>& row, Snapshot& snapshot) {
  if (named(snapshot.qos, row[0]) == nullptr) snapshot.qos.emplace_back().name = row[0];
  Qos& qos = *named(snapshot.qos, row[0]);
  qos.beats_partition_qos = contains(row[1], "OverPartQOS");
  qos.beats_partition_time = contains(row[1], "PartitionTimeLimit");
  qos.needs_reservation = contains(row[1], "RequiresReservation");
  const auto add = [&](size_t column, Kind kind, const std::string& holder, const Strings& accounts) {
    if (any(qos.limits, [&](const Limit& limit) { return limit.kind == kind && limit.accounts == accounts; })) return;
    const std::string text = "MaxTRES=" + std::string(row[column]) + " MaxJobs=" + std::string(row[column + 1]) +
                             " MaxSubmitJobs=" + std::string(row[column + 2]);
    LimitReader{Record(text), qos.limits, holder, accounts}.shared("", kind);
  };
  add(2, Kind::PerUser, "each user of QOS " + qos.name, {});
  for (const auto& association : snapshot.associations)
    add(5, Kind::PerAccount, "account " + association.account + " in QOS " + qos.name, {association.account});
}

void complete_association(const std::vector<View>& row, Snapshot& snapshot) {
  for (auto& association : snapshot.associations) {
    if (association.account != row[1] || association.partition != row[2] || !association.qos.empty()) continue;
    association.qos = split_list(row[3]);
    association.default_qos = !row[4].empty()               ? std::string(row[4])
                              : association.qos.size() == 1 ? association.qos[0]
                                                            : "normal";
  }
}

}  // namespace

void read_limits(View assoc_mgr, View associations, View qos, Snapshot& snapshot) {
  const size_t qos_at = std::min(assoc_mgr.find("\nQOS="), assoc_mgr.size());
  const auto all = records(assoc_mgr.substr(0, qos_at), "ClusterName=");
  View uid;
  View cluster;
  for (const View entry : all) {
    const Record record(entry);
    View user = record["UserName"];
    if (take(user, '(') != snapshot.user || snapshot.user.empty()) continue;
    uid = before(user, ')');
    cluster = record["ClusterName"];
    read_association(record, all, snapshot);
  }
  for (const View entry : records(assoc_mgr.substr(qos_at), "QOS=")) read_qos(entry, uid, snapshot);
  while (!associations.empty()) {
    if (const auto row = split(take_line(associations), '|'); row.size() >= 5 && row[0] == cluster)
      complete_association(row, snapshot);
  }
  while (!qos.empty()) {
    if (const auto row = split(take_line(qos), '|'); row.size() >= 8) complete_qos(row, snapshot);
  }
}

}  // namespace cs::slurm
