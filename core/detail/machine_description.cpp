#include <cstdlib>
#include <twill/core/detail/machine_description.hpp>
#include <twill/core/error.hpp>
#include <utility>

namespace twill::detail {
namespace {

struct DescriptionInForce {
  MachineDescription description;
  /// Why TWILL_MACHINE could not be read.
  std::string failure;
  double checksum = 0;

  void put(MachineDescription next) {
    description = std::move(next);
    std::size_t hash = 0;
    for (const std::optional<double>& value : description.values) {
      hash = 31 * hash + (value ? 1 + std::hash<double>()(*value) : 0);
    }
    checksum = static_cast<double>(hash % 1000000007);
  }
};

DescriptionInForce& description_in_force() {
  // Never destroyed, since an application may call Twill from a static object's destructor.
  static DescriptionInForce* const current = [] {
    auto* const found = new DescriptionInForce;
    const char* const path = std::getenv("TWILL_MACHINE");
    try {
      if (path != nullptr && *path != '\0') found->put(read_machine_description(path));
    } catch (const Error& error) {
      found->failure = std::string("TWILL_MACHINE: ") + error.what();
    }
    return found;
  }();
  return *current;
}

}  // namespace

const MachineDescription& machine_description() {
  const DescriptionInForce& current = description_in_force();
  if (!current.failure.empty()) throw Error(current.failure);
  return current.description;
}

double machine_checksum() {
  return description_in_force().checksum;
}

Index tuned(MachineKey key, Index usual) {
  const std::optional<double>& value = machine_description()[key];
  if (!value) return usual;
  // Otherwise Clang converts it ahead of the test, on no value, and springs an application's floating-point trap.
  const volatile double& given = *value;
  return static_cast<Index>(given);
}

ScopedMachine::ScopedMachine(MachineDescription description) : earlier_(machine_description()) {
  description_in_force().put(std::move(description));
}

ScopedMachine::~ScopedMachine() {
  description_in_force().put(std::move(earlier_));
}

}  // namespace twill::detail
