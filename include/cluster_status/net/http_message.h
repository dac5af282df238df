#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

namespace cs::net {

/// Names and values.
using Parameters = std::vector<std::pair<std::string, std::string>>;

inline constexpr const char* kPlainTextType = "text/plain; charset=utf-8";
inline constexpr const char* kHtmlType = "text/html; charset=utf-8";
inline constexpr const char* kJsonType = "application/json";
inline constexpr const char* kXmlType = "application/xml";

struct HttpRequest {
  std::string method = "GET";
  /// For a server, the Host header as it came.
  std::string host;
  std::string path;
  Parameters parameters;
  /// For a server, the Accept header.
  std::string accept;
};

struct HttpResponse {
  int status = 200;
  std::string type = kPlainTextType;
  std::string body;
  std::map<std::string, std::string> headers;
};

}  // namespace cs::net
