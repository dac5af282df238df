#include "cluster_status/telemetry/http.h"

#include "cluster_status/os/files.h"
#include "cluster_status/text/format.h"
#include "cluster_status/text/quote.h"

#ifdef CLUSTER_STATUS_EXTRAS
#include <httplib.h>

#include <thread>
#endif

namespace cs::telemetry {

#ifdef CLUSTER_STATUS_EXTRAS

namespace {

// Leaves the port in `address`.
std::string take_host(View& address) {
  const View host = skip(address, "[") ? take(address, ']') : take(address, ':');
  skip(address, ":");
  return lower(host);
}

bool host_allowed(View header, const Strings& names) {
  const bool bracketed = header.starts_with('[');
  const std::string host = take_host(header);
  const bool numeric =
      !host.empty() && host.find_first_not_of(bracketed ? "0123456789abcdef:." : "0123456789.") == npos;
  return numeric || host == "localhost" || has(names, host);
}

HttpResponse answer(const httplib::Request& request, const std::optional<Strings>& names,
                    const HttpServer::Handler& handler) {
  const std::string plain = HttpResponse().type;
  if (names && !host_allowed(request.get_header_value("Host"), *names))
    return {403, plain, "The Host header names another site; see --allow-host\n"};
  if (request.method != "GET" && request.method != "HEAD")
    return {405, plain, "This server is read-only\n", {{"Allow", "GET, HEAD"}}};
  try {
    return handler(request.path, {request.params.begin(), request.params.end()});
  } catch (const UsageError& error) {
    return {400, plain, fill("{}\n", error.what())};
  } catch (const std::exception& error) {
    return {500, plain, fill("{}\n", error.what())};
  }
}

}  // namespace

struct HttpServer::Running {
  httplib::Server server;
  std::thread thread;
  ~Running() {
    server.stop();
    if (thread.joinable()) thread.join();
  }
};

HttpServer::HttpServer(View address, Int default_port, std::optional<Strings> host_names, Handler handler)
    : running_(std::make_shared<Running>()) {
  const std::string given(address);
  std::string host = to_int(address) ? "" : take_host(address);
  if (host.empty()) host = "127.0.0.1";
  const Int wanted = address.empty() ? default_port : to_count(address).value_or(-1);
  if (wanted < 0 || wanted > 65535) wrong_call("--listen needs PORT or HOST:PORT, not \"{}\"", given);
  if (host_names) host_names->push_back(host);

  httplib::Server& server = running_->server;
  const auto listener = std::make_shared<int>(-1);
  // The default would let a second server share the port unnoticed.
  server.set_socket_options([listener](int socket) {
    const int yes = 1;
    setsockopt(*listener = socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  server.set_keep_alive_max_count(1);
  server.set_keep_alive_timeout(1);
  server.set_pre_routing_handler([host_names = std::move(host_names), handler = std::move(handler)](
                                     const httplib::Request& request, httplib::Response& response) {
    const HttpResponse ours = answer(request, host_names, handler);
    response.status = ours.status;
    response.set_content(ours.body, ours.type);
    response.set_header("X-Content-Type-Options", "nosniff");
    response.set_header("Cache-Control", "no-store");
    for (const auto& [name, value] : ours.headers) response.set_header(name, value);
    return httplib::Server::HandlerResponse::Handled;
  });
  const int port = wanted == 0                                           ? server.bind_to_any_port(host)
                   : server.bind_to_port(host, static_cast<int>(wanted)) ? static_cast<int>(wanted)
                                                                         : -1;
  if (port < 0) fail("Cannot listen on {}:{}: {}", host, wanted, os::last_error());
  // The library's backlog is five.
  ::listen(*listener, SOMAXCONN);
  url_ = fill(contains(host, ":") ? "http://[{}]:{}/" : "http://{}:{}/", host == "0.0.0.0" ? "127.0.0.1" : host, port);
  running_->thread = std::thread([&server] { server.listen_after_bind(); });
  for (int wait = 0; wait < 2000 && !server.is_running(); ++wait) usleep(1000);
}

HttpResponse http_get(View base_url, const std::string& path, const HttpParameters& parameters) {
  if (!skip(base_url, "http://") && contains(base_url, "://"))
    fail("only http:// addresses are supported; reach others through a tunnel");
  View address = take(base_url, '/');
  View secret = address.substr(0, address.rfind('@') + 1);
  address.remove_prefix(secret.size());
  const std::string host = take_host(address);
  httplib::Client client(host, static_cast<int>(to_count(address).value_or(80)));
  if (!secret.empty()) {
    secret.remove_suffix(1);
    const std::string user = url_decode(take(secret, ':'));
    client.set_basic_auth(user, url_decode(secret));
  }
  client.set_connection_timeout(3);
  client.set_read_timeout(10);
  const auto result = client.Get(replace_all(fill("/{}/", base_url), "//", "/") + path,
                                 httplib::Params(parameters.begin(), parameters.end()), httplib::Headers());
  if (!result) fail("no answer from {} ({})", host, httplib::to_string(result.error()));
  return {result->status, "", result->body};
}

#else

struct HttpServer::Running {};

HttpServer::HttpServer(View /*address*/, Int /*default_port*/, std::optional<Strings> /*host_names*/,
                       Handler /*handler*/) {
  http_get("", "", {});
}

HttpResponse http_get(View /*base_url*/, const std::string& /*path*/, const HttpParameters& /*parameters*/) {
  fail("This build has no HTTP support (CLUSTER_STATUS_EXTRAS is off)");
}

#endif

}  // namespace cs::telemetry
