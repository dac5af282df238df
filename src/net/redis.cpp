#include "cluster_status/net/redis.h"

#include <algorithm>
#include <chrono>
#include <stdexcept>

#include <fmt/format.h>
#include <hiredis/hiredis.h>

#include "cluster_status/os/clock.h"

namespace cs::net {
namespace {

constexpr size_t kKeysPerCommand = 1000;
constexpr milliseconds kLongestRead = 3s;

using ReplyPointer = std::unique_ptr<redisReply, decltype(&freeReplyObject)>;

timeval to_timeval(milliseconds duration) {
  timeval value{};
  value.tv_sec = duration / 1s;
  value.tv_usec = static_cast<suseconds_t>(std::chrono::microseconds(duration % 1s).count());
  return value;
}

std::string_view text_of_reply(const redisReply& reply) {
  return reply.type == REDIS_REPLY_STRING ? std::string_view(reply.str, reply.len) : "";
}

}  // namespace

struct Redis::Connection {
  std::unique_ptr<redisContext, decltype(&redisFree)> context{nullptr, redisFree};

  /// The reply may be a refusal.
  ReplyPointer send(const std::vector<std::string_view>& words) const {
    std::vector<const char*> starts;
    std::vector<size_t> lengths;
    for (const std::string_view word : words) {
      starts.push_back(word.data());
      lengths.push_back(word.size());
    }
    void* raw = redisCommandArgv(context.get(), static_cast<int>(words.size()), starts.data(),
                                 lengths.data());
    if (raw == nullptr) {
      throw std::runtime_error(fmt::format("Redis does not answer: {}", context->errstr));
    }
    return {static_cast<redisReply*>(raw), freeReplyObject};
  }

  ReplyPointer call(const std::vector<std::string_view>& words) const {
    ReplyPointer reply = send(words);
    if (reply->type != REDIS_REPLY_ERROR) return reply;
    // An error may quote the command's arguments.
    if (words.front() == "AUTH") {
      throw std::runtime_error("Redis refused the password");
    }
    throw std::runtime_error(fmt::format("Redis refused {}: {}", words.front(),
                                         std::string_view(reply->str, reply->len)));
  }
};

Redis::Redis(const RedisAddress& address, std::optional<int> socket)
    : connection_(std::make_shared<Connection>()) {
  const timeval timeout = to_timeval(address.timeout);
  auto& context = connection_->context;
  if (socket) {
    context.reset(redisConnectFd(*socket));
  } else {
    context.reset(
        redisConnectWithTimeout(address.host.c_str(), static_cast<int>(address.port), timeout));
  }
  if (!context) {
    throw std::runtime_error("Cannot reach Redis: out of memory");
  }
  if (context->err != 0 || redisSetTimeout(context.get(), timeout) != REDIS_OK) {
    throw std::runtime_error(fmt::format("Cannot reach Redis at {}:{}: {}", address.host,
                                         address.port, context->errstr));
  }

  if (!address.password.empty()) {
    if (address.user.empty()) {
      connection_->call({"AUTH", address.password});
    } else {
      connection_->call({"AUTH", address.user, address.password});
    }
  }
  if (address.database != 0) {
    connection_->call({"SELECT", std::to_string(address.database)});
  }
}

void Redis::set(std::string_view key, std::string_view value, seconds expiry) {
  connection_->call({"SET", key, value, "EX", std::to_string(expiry.count())});
}

std::vector<std::string> Redis::get_all(const std::vector<std::string>& keys) {
  const os::steady_time deadline = os::steady_now() + kLongestRead;
  std::vector<std::string> values;
  for (size_t first = 0; first < keys.size(); first += kKeysPerCommand) {
    if (os::steady_now() > deadline) {
      throw std::runtime_error("Redis is too slow");
    }
    const size_t count = std::min(kKeysPerCommand, keys.size() - first);
    std::vector<std::string_view> words{"MGET"};
    for (size_t i = 0; i < count; ++i) {
      words.emplace_back(keys[first + i]);
    }

    const ReplyPointer reply = connection_->call(words);
    if (reply->type != REDIS_REPLY_ARRAY || reply->elements != count) {
      throw std::runtime_error("Redis gave an unexpected answer to MGET");
    }
    for (size_t i = 0; i < count; ++i) {
      values.emplace_back(text_of_reply(*reply->element[i]));
    }
  }
  return values;
}

std::vector<std::string> Redis::list_keys() {
  constexpr int kMostRounds = 10;
  std::vector<std::string> keys;
  std::string cursor = "0";
  for (int round = 0; round < kMostRounds; ++round) {
    const ReplyPointer reply = connection_->send({"SCAN", cursor, "COUNT", "2000"});
    if (reply->type != REDIS_REPLY_ARRAY || reply->elements != 2) break;
    const redisReply& page = *reply->element[1];
    for (size_t i = 0; i < page.elements; ++i) {
      keys.emplace_back(text_of_reply(*page.element[i]));
    }
    cursor = text_of_reply(*reply->element[0]);
    if (cursor == "0") break;
  }
  return keys;
}

}  // namespace cs::net
