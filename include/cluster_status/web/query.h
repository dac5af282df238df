// The parameters in a page's address, and what is wrong with them.

#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cluster_status/html/form.h"
#include "cluster_status/net/http_message.h"

namespace cs::web {

/// Every page takes it.
inline constexpr const char* kClusterParameter = "cluster";

/// Parameters with an empty value are left out.
std::string address_of(std::string_view path, const net::Parameters& parameters);

class Query {
 public:
  struct Mistake {
    std::string parameter;
    /// It begins with the parameter's name.
    std::string text;
    /// It stands beside its field.
    bool is_shown = false;
  };

  explicit Query(net::Parameters given) : given_(std::move(given)) {}

  const net::Parameters& given() const { return given_; }
  /// Those of these names that have a value.
  net::Parameters given_of(const std::vector<std::string>& names) const;
  /// The last one given, or else empty.
  std::string value_of(std::string_view name) const;

  /// A `UsageError` from `work` becomes a mistake in that parameter. Returns whether there was
  /// none.
  bool check(std::string_view name, const std::function<void()>& work);
  /// The same, with the parameter's value. A form sends its empty fields, so those are skipped.
  void read(std::string_view name, const std::function<void(const std::string&)>& take);
  /// A parameter keeps its first mistake.
  void add_mistake(std::string_view name, std::string text);
  const std::vector<Mistake>& mistakes() const { return mistakes_; }
  /// For an answer that has no form. Throws the first mistake as a `UsageError`.
  void refuse_mistakes() const;

  /// The fields get their errors, and those with no value get theirs. The form keeps the cluster.
  std::string form_html(html::Form form);

  /// This address with some parameters changed. An empty value takes one away.
  std::string address_with(std::string_view path, const net::Parameters& changes) const;

 private:
  void fill(html::Field& field);

  net::Parameters given_;
  std::vector<Mistake> mistakes_;
};

}  // namespace cs::web
