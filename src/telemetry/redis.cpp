#include "cluster_status/telemetry/redis.h"

#include <unistd.h>

#include "cluster_status/os/system.h"
#include "cluster_status/text/format.h"
#include "cluster_status/text/quote.h"

#ifdef CLUSTER_STATUS_EXTRAS
#include <hiredis/hiredis.h>
#endif

namespace cs::telemetry {

RedisAddress read_redis_url(View url) {
  RedisAddress address;
  if (!skip(url, "redis://") && contains(url, "://")) fail("REDIS_URL must start with redis://");
  if (const size_t at = url.rfind('@'); at != npos) {
    View secret = url.substr(0, at);
    if (contains(secret, ":")) address.user = url_decode(take(secret, ':'));
    address.password = url_decode(secret);
    url.remove_prefix(at + 1);
  }
  View port = take(url, '/');
  address.host = skip(port, "[") ? take(port, ']') : take(port, ':');
  skip(port, ":");
  address.port = port.empty() ? address.port : to_count(port).value_or(0);
  address.database = url.empty() ? 0 : to_count(url).value_or(-1);
  const bool plain_host = !address.host.empty() &&
                          !any(address.host, [](char c) { return !is_word(c) && c != '.' && c != '-' && c != ':'; });
  if (!plain_host || address.port < 1 || address.port > 65535 || address.database < 0)
    fail("REDIS_URL must look like redis://:PASSWORD@HOST:PORT/DB");
  return address;
}

#ifdef CLUSTER_STATUS_EXTRAS

namespace {

constexpr size_t kBatch = 1000;
constexpr os::Millis kLongestRead = 3000;

std::shared_ptr<redisReply> call(void* opaque, const std::vector<View>& words) {
  auto* context = static_cast<redisContext*>(opaque);
  std::vector<const char*> starts;
  std::vector<size_t> lengths;
  for (const View word : words) {
    starts.push_back(word.data());
    lengths.push_back(word.size());
  }
  auto* raw = static_cast<redisReply*>(
      redisCommandArgv(context, static_cast<int>(words.size()), starts.data(), lengths.data()));
  if (raw == nullptr) fail("Redis does not answer: {}", context->errstr);
  std::shared_ptr<redisReply> reply(raw, freeReplyObject);
  // An error may quote the command's arguments.
  if (reply->type == REDIS_REPLY_ERROR)
    fail("Redis refused {}",
         words[0] == "AUTH" ? "the password" : fill("{}: {}", words[0], View(reply->str, reply->len)));
  return reply;
}

}  // namespace

Redis::Redis(const RedisAddress& address, int socket) {
  timeval timeout{};
  timeout.tv_sec = address.timeout_ms / 1000;
  timeout.tv_usec = static_cast<suseconds_t>(address.timeout_ms % 1000 * 1000);
  redisContext* context = socket >= 0
                              ? redisConnectFd(socket)
                              : redisConnectWithTimeout(address.host.c_str(), static_cast<int>(address.port), timeout);
  if (context == nullptr) fail("Cannot reach Redis: out of memory");
  context_.reset(context, redisFree);
  if (context->err != 0 || redisSetTimeout(context, timeout) != REDIS_OK)
    fail("Cannot reach Redis at {}:{}: {}", address.host, address.port, context->errstr);
  if (!address.password.empty())
    address.user.empty() ? call(context, {"AUTH", address.password})
                         : call(context, {"AUTH", address.user, address.password});
  if (address.database != 0) call(context, {"SELECT", std::to_string(address.database)});
}

void Redis::set(View key, View value, Int expire_seconds) {
  call(context_.get(), {"SET", key, value, "EX", std::to_string(expire_seconds)});
}

Strings Redis::get_all(const Strings& keys) {
  Strings values;
  const os::Millis deadline = os::steady_ms() + kLongestRead;
  for (size_t first = 0; first < keys.size(); first += kBatch) {
    if (os::steady_ms() > deadline) fail("Redis is too slow");
    std::vector<View> words{"MGET"};
    for (size_t i = first; i < std::min(keys.size(), first + kBatch); ++i) words.emplace_back(keys[i]);
    const auto reply = call(context_.get(), words);
    if (reply->type != REDIS_REPLY_ARRAY || reply->elements + 1 != words.size())
      fail("Redis gave an unexpected answer to MGET");
    for (size_t i = 0; i < reply->elements; ++i)
      values.emplace_back(
          reply->element[i]->type == REDIS_REPLY_STRING ? View(reply->element[i]->str, reply->element[i]->len) : "");
  }
  return values;
}

#else

Redis::Redis(const RedisAddress& /*address*/, int socket) {
  if (socket >= 0) close(socket);
  fail("This build has no Redis support (CLUSTER_STATUS_EXTRAS is off)");
}
void Redis::set(View /*key*/, View /*value*/, Int /*expire_seconds*/) {}
Strings Redis::get_all(const Strings& /*keys*/) { return {}; }

#endif

}  // namespace cs::telemetry
