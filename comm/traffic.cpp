#include <atomic>
#include <twill/comm/traffic.hpp>

namespace twill {
namespace {

std::atomic<std::int64_t> messages_sent{0};
std::atomic<std::int64_t> bytes_sent{0};
std::atomic<std::int64_t> collectives_joined{0};

}  // namespace

Traffic traffic() {
  return {messages_sent, bytes_sent, collectives_joined};
}

void detail::count_message(std::int64_t bytes) {
  ++messages_sent;
  bytes_sent += bytes;
}

void detail::count_collective() {
  ++collectives_joined;
}

}  // namespace twill
