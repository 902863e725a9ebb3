#pragma once

#include <map>
#include <optional>
#include <string>
#include <twill/core/types.hpp>

// Counts what would leave a device idle: launches, waits of the host, copies, and launches too small to fill it.
// Kokkos Tools reports every launch, and the code that launches says how much work it has.
namespace twill::detail {

struct LaunchWork {
  /// Those that have work, on the machine that machine() describes.
  double threads = 0;
  /// Estimates, which only weigh one launch against another.
  double bytes = 0;
  double flops = 0;
};

/// Of all the launches with one label.
struct KernelCounts {
  Index launches = 0;
  /// The seconds that their bytes or flops would take at the machine's full rate, and the same times how full each is.
  double weight = 0;
  double filled_weight = 0;

  double filled() const { return weight > 0 ? filled_weight / weight : 0; }
};

struct ProfileCounts {
  KernelCounts all;
  std::map<std::string, KernelCounts> kernels;
  /// Copies to the host, and anything else that blocks it while work is queued.
  Index host_waits = 0;
  Index device_host_bytes = 0;
};

/// Counts what the calling thread does while it exists. One may exist at a time, and it displaces a loaded tool's
/// callbacks meanwhile.
class Profile {
 public:
  Profile();
  ~Profile();
  Profile(const Profile&) = delete;
  Profile& operator=(const Profile&) = delete;

  /// This thread's, or null.
  static Profile* active();

  const ProfileCounts& counts() const { return counts_; }

  /// The first description of a launch holds, so a kernel's own precedes its launcher's.
  void expect(const LaunchWork& work) { next_ = next_.value_or(work); }
  void expect_nothing() { next_.reset(); }

  void count_launch(const std::string& label);
  void count_copy(std::size_t bytes);
  void count_wait();

 private:
  ProfileCounts counts_;
  std::optional<LaunchWork> next_;
  bool has_queued_work_ = false;
  Kokkos::Tools::Experimental::EventSet earlier_;
};

/// Hides what this thread does from its profile.
class Unprofiled {
 public:
  Unprofiled();
  ~Unprofiled();
  Unprofiled(const Unprofiled&) = delete;
  Unprofiled& operator=(const Unprofiled&) = delete;

 private:
  Profile* paused_;
};

/// Precedes a launch. `work` returns a LaunchWork, is called only during a profile, and may look at the device unseen.
template <class Work>
void describe_launch(const Work& work) {
  if (Profile* profile = Profile::active()) {
    const Unprofiled unseen;
    profile->expect(work());
  }
}

/// For work that Kokkos does not launch, or not as a device would: a copy, or a vendor's routine.
template <class Call>
void count_as_launch(const char* label, const LaunchWork& work, const Call& call) {
  if (Profile* profile = Profile::active()) {
    profile->expect(work);
    profile->count_launch(label);
  }
  const Unprofiled unseen;
  call();
}

enum class LaunchUnit { lane, warp, team };

/// The lanes of such a unit on the described machine.
Index lanes_in(LaunchUnit unit);

/// Of so many busy units, whose lanes each read and write one double.
LaunchWork plain_work(Index units, LaunchUnit unit);

/// A launcher's own description, for as long as it runs. It may find that it has nothing to launch.
class LaunchScope {
 public:
  LaunchScope(Index units, LaunchUnit unit) : profile_(Profile::active()) {
    if (profile_ != nullptr) profile_->expect(plain_work(units, unit));
  }
  ~LaunchScope() {
    if (profile_ != nullptr) profile_->expect_nothing();
  }
  LaunchScope(const LaunchScope&) = delete;
  LaunchScope& operator=(const LaunchScope&) = delete;

 private:
  Profile* profile_;
};

}  // namespace twill::detail
