#include "cluster_status/net/http.h"

#include <stdexcept>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/os/relay.h"
#include "cluster_status/os/system.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/strings.h"
#include "http_library.h"

namespace cs::net {
namespace {

bool is_allowed_host(std::string_view header, const std::vector<std::string>& names) {
  const std::string_view digits = header.starts_with('[') ? "0123456789abcdef:." : "0123456789.";
  const std::string host = to_lower(take_host(header));
  const bool is_numeric = !host.empty() && host.find_first_not_of(digits) == std::string::npos;
  return is_numeric || host == "localhost" || contains(names, host);
}

HttpResponse answer_request(const HttpRequest& request,
                            const std::optional<std::vector<std::string>>& host_names,
                            const HttpServer::Handler& handler) {
  if (host_names && !is_allowed_host(request.host, *host_names)) {
    return {.status = 403, .body = "The Host header names another site; see --allow-host\n"};
  }
  if (request.method != "GET" && request.method != "HEAD") {
    return {
        .status = 405, .body = "This server is read-only\n", .headers = {{"Allow", "GET, HEAD"}}};
  }
  try {
    return handler(request);
  } catch (const UsageError& error) {
    return {.status = 400, .body = fmt::format("{}\n", error.what())};
  } catch (const std::exception& error) {
    return {.status = 500, .body = fmt::format("{}\n", error.what())};
  }
}

struct Endpoint {
  std::string host = "127.0.0.1";
  int port = 0;

  std::string url() const {
    if (contains(host, ':')) return fmt::format("http://[{}]:{}/", host, port);
    return fmt::format("http://{}:{}/", host == "0.0.0.0" ? "127.0.0.1" : host, port);
  }
};

Endpoint read_endpoint(const ListenOptions& options) {
  Endpoint endpoint;
  std::string_view rest = options.address;
  if (!parse_int(rest)) {
    endpoint.host = to_lower(first_non_empty({take_host(rest), endpoint.host}));
  }
  const auto port = rest.empty() ? options.default_port : parse_count(rest);
  if (!port || *port > 65535) {
    throw UsageError(fmt::format("--listen needs PORT or HOST:PORT, not \"{}\"", options.address));
  }
  endpoint.port = static_cast<int>(*port);
  return endpoint;
}

struct BaseUrl {
  bool is_tls = false;
  /// "USER:PASSWORD", decoded. It may be empty.
  std::string credentials;
  std::string host;
  int port = 0;
  /// It ends in a slash.
  std::string path;
};

// Its errors must not quote the password.
BaseUrl read_base_url(std::string_view text) {
  BaseUrl url;
  if (const size_t end = text.find("://"); end != std::string_view::npos) {
    const std::string scheme = to_lower(text.substr(0, end));
    if (!equals_any(scheme, {"http", "https"})) {
      throw std::runtime_error("its address must begin with http:// or https://");
    }
    url.is_tls = scheme == "https";
    text.remove_prefix(end + 3);
  }
  const std::string_view authority = take_until(text, '/');
  if (contains(authority, '@')) {
    std::string_view password = authority.substr(0, authority.rfind('@'));
    const std::string user = url_decode(take_until(password, ':'));
    url.credentials = fmt::format("{}:{}", user, url_decode(password));
  }

  std::string_view digits = after_last(authority, '@');
  url.host = to_lower(take_host(digits));
  const int64_t usual_port = url.is_tls ? 443 : 80;
  const int64_t port = digits.empty() ? usual_port : parse_count(digits).value_or(0);
  if (url.host.empty() || port < 1 || port > 65535) {
    throw std::runtime_error("its address has no host, or a port that is no number up to 65535");
  }
  url.port = static_cast<int>(port);
  url.path = replace_all(fmt::format("/{}/", text), "//", "/");
  return url;
}

std::string authorization_for(const BaseUrl& url, const std::string& token) {
  if (token.empty()) return url.credentials.empty() ? "" : "Basic " + base64(url.credentials);
  if (!url.credentials.empty()) {
    throw std::runtime_error("it is given both a password and a token; take one away");
  }
  return "Bearer " + token;
}

}  // namespace

HttpServer::HttpServer(ListenOptions options, Handler handler) {
  Endpoint endpoint = read_endpoint(options);
  if (options.host_names) {
    options.host_names->push_back(endpoint.host);
  }

  const auto respond = [host_names = std::move(options.host_names),
                        handler = std::move(handler)](const HttpRequest& request) {
    HttpResponse response = answer_request(request, host_names, handler);
    response.headers.emplace("X-Content-Type-Options", "nosniff");
    response.headers.emplace("Cache-Control", "no-store");
    return response;
  };
  HttpLibrary::Listening listening =
      http_library().listen(endpoint.host, endpoint.port, options.threads, respond);
  if (!listening.server) {
    throw std::runtime_error(
        fmt::format("Cannot listen on {}:{}: {}", endpoint.host, endpoint.port, listening.error));
  }
  running_ = std::move(listening.server);
  endpoint.port = listening.port;
  url_ = endpoint.url();
}

HttpResponse http_get(const HttpService& service, const std::string& path,
                      const Parameters& parameters) {
  const BaseUrl url = read_base_url(service.base_url);
  HttpLibrary::Access access{.port = url.port,
                             .is_tls = url.is_tls,
                             .ca_file = service.ca_file,
                             .authorization = authorization_for(url, service.bearer_token)};
  if (access.ca_file.empty()) {
    access.ca_file = os::get_env("SSL_CERT_FILE").value_or("");
  }
  std::optional<os::Relay> relay;
  if (service.tunnel) {
    access.relay_port = relay.emplace(service.tunnel(url.host, url.port)).port();
  }

  HttpLibrary::Download download = http_library().get(
      {.host = url.host, .path = url.path + path, .parameters = parameters}, access);
  if (!download.response) {
    throw std::runtime_error(fmt::format("no answer from {}{} ({})", url.host,
                                         relay ? " through the login node" : "", download.error));
  }
  return std::move(*download.response);
}

}  // namespace cs::net
