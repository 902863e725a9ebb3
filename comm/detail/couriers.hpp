#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace twill::detail {

/// Threads that sleep until they are sent off, and then each run an errand.
class Couriers {
 public:
  /// Errands get their courier's number. `begin` is called once, and then `has_finished` until it says so.
  Couriers(int count, std::function<void(int)> begin, std::function<bool(int)> has_finished);

  /// Errands that have begun are left unfinished.
  ~Couriers();

  Couriers(const Couriers&) = delete;
  Couriers& operator=(const Couriers&) = delete;

  void send_off();
  bool are_back() const { return away_ == 0; }
  void wait();

 private:
  void serve(int number);
  void dismiss();

  std::function<void(int)> begin_;
  std::function<bool(int)> has_finished_;
  std::mutex mutex_;
  std::condition_variable sent_off_;
  std::condition_variable came_back_;
  std::uint64_t rounds_ = 0;
  std::atomic<std::size_t> away_{0};
  std::atomic<bool> dismissed_{false};
  std::vector<std::thread> threads_;
};

}  // namespace twill::detail
