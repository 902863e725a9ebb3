#include <twill/comm/detail/couriers.hpp>

namespace twill::detail {

Couriers::Couriers(int count, std::function<void(int)> begin, std::function<bool(int)> has_finished)
    : begin_(std::move(begin)), has_finished_(std::move(has_finished)) {
  try {
    for (int number = 0; number < count; ++number) threads_.emplace_back(&Couriers::serve, this, number);
  } catch (...) {
    dismiss();
    throw;
  }
}

Couriers::~Couriers() {
  dismiss();
}

void Couriers::dismiss() {
  {
    const std::lock_guard lock(mutex_);
    dismissed_ = true;
  }
  sent_off_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Couriers::send_off() {
  {
    const std::lock_guard lock(mutex_);
    away_ = threads_.size();
    ++rounds_;
  }
  sent_off_.notify_all();
}

void Couriers::wait() {
  std::unique_lock lock(mutex_);
  came_back_.wait(lock, [&] { return are_back(); });
}

void Couriers::serve(int number) {
  std::unique_lock lock(mutex_);
  for (std::uint64_t served = 0;; ++served) {
    sent_off_.wait(lock, [&] { return rounds_ > served || dismissed_; });
    if (rounds_ == served) return;
    lock.unlock();
    begin_(number);
    // A courier may share its core with a thread that computes.
    while (!has_finished_(number) && !dismissed_) std::this_thread::yield();
    lock.lock();
    if (--away_ == 0) came_back_.notify_one();
  }
}

}  // namespace twill::detail
