#include "cluster_status/net/http.h"

#include <stdexcept>
#include <thread>

#include <httplib.h>

#include "cluster_status/os/clock.h"
#include "cluster_status/os/files.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"

namespace cs::net {
namespace {

bool is_allowed_host(std::string_view header, const std::vector<std::string>& names) {
  const std::string_view digits = header.starts_with('[') ? "0123456789abcdef:." : "0123456789.";
  const std::string host = to_lower(take_host(header));
  const bool is_numeric = !host.empty() && host.find_first_not_of(digits) == std::string::npos;
  return is_numeric || host == "localhost" || contains(names, host);
}

HttpResponse answer_request(const httplib::Request& request,
                            const std::optional<std::vector<std::string>>& host_names,
                            const HttpServer::Handler& handler) {
  if (host_names && !is_allowed_host(request.get_header_value("Host"), *host_names)) {
    return {.status = 403, .body = "The Host header names another site; see --allow-host\n"};
  }
  if (request.method != "GET" && request.method != "HEAD") {
    return {
        .status = 405, .body = "This server is read-only\n", .headers = {{"Allow", "GET, HEAD"}}};
  }
  try {
    return handler(request.path, Parameters(request.params.begin(), request.params.end()));
  } catch (const UsageError& error) {
    return {.status = 400, .body = fmt::format("{}\n", error.what())};
  } catch (const std::exception& error) {
    return {.status = 500, .body = fmt::format("{}\n", error.what())};
  }
}

void send_response(const HttpResponse& ours, httplib::Response& response) {
  response.status = ours.status;
  response.set_content(ours.body, ours.type);
  response.set_header("X-Content-Type-Options", "nosniff");
  response.set_header("Cache-Control", "no-store");
  for (const auto& [name, value] : ours.headers) {
    response.set_header(name, value);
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

// Returns the port.
int bind_server(httplib::Server& server, const Endpoint& endpoint) {
  // The library's own options would let a second server share the port unnoticed.
  const auto listener = std::make_shared<int>(-1);
  server.set_socket_options([listener](int socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    *listener = socket;
  });

  int port = -1;
  if (endpoint.port == 0) {
    port = server.bind_to_any_port(endpoint.host);
  } else if (server.bind_to_port(endpoint.host, endpoint.port)) {
    port = endpoint.port;
  }
  if (port < 0) {
    throw std::runtime_error(fmt::format("Cannot listen on {}:{}: {}", endpoint.host, endpoint.port,
                                         os::last_error().message()));
  }
  // The library's backlog is five.
  ::listen(*listener, SOMAXCONN);
  return port;
}

}  // namespace

struct HttpServer::Running {
  httplib::Server server;
  std::thread thread;

  ~Running() {
    server.stop();
    if (thread.joinable()) {
      thread.join();
    }
  }
};

HttpServer::HttpServer(ListenOptions options, Handler handler)
    : running_(std::make_shared<Running>()) {
  Endpoint endpoint = read_endpoint(options);
  if (options.host_names) {
    options.host_names->push_back(endpoint.host);
  }

  httplib::Server& server = running_->server;
  server.set_keep_alive_max_count(1);
  server.set_keep_alive_timeout(1);
  server.set_pre_routing_handler(
      [host_names = std::move(options.host_names), handler = std::move(handler)](
          const httplib::Request& request, httplib::Response& response) {
        send_response(answer_request(request, host_names, handler), response);
        return httplib::Server::HandlerResponse::Handled;
      });
  endpoint.port = bind_server(server, endpoint);
  url_ = endpoint.url();

  running_->thread = std::thread([&server] { server.listen_after_bind(); });
  // A server that is not yet running would miss its stop.
  const os::steady_time deadline = os::steady_now() + 2s;
  while (!server.is_running() && os::steady_now() < deadline) {
    std::this_thread::sleep_for(1ms);
  }
}

HttpResponse http_get(std::string_view base_url, const std::string& path,
                      const Parameters& parameters) {
  std::string_view base_path = base_url;
  if (!consume_prefix(base_path, "http://") && contains(base_path, "://")) {
    throw std::runtime_error("only http:// addresses are supported; reach others through a tunnel");
  }
  const std::string_view authority = take_until(base_path, '/');
  std::string_view port = after_last(authority, '@');
  const std::string host = to_lower(take_host(port));

  httplib::Client client(host, static_cast<int>(parse_count(port).value_or(80)));
  if (contains(authority, '@')) {
    std::string_view password = authority.substr(0, authority.rfind('@'));
    const std::string_view user = take_until(password, ':');
    client.set_basic_auth(url_decode(user), url_decode(password));
  }
  client.set_connection_timeout(3);
  client.set_read_timeout(10);

  const std::string prefix = replace_all(fmt::format("/{}/", base_path), "//", "/");
  const auto result = client.Get(
      prefix + path, httplib::Params(parameters.begin(), parameters.end()), httplib::Headers());
  if (!result) {
    throw std::runtime_error(
        fmt::format("no answer from {} ({})", host, httplib::to_string(result.error())));
  }
  return {.status = result->status, .body = result->body};
}

}  // namespace cs::net
