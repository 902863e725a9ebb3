#include <twill/bindings/scalapack/call.hpp>
#include <twill/bindings/scalapack/grids.hpp>
#include <twill/comm/checks.hpp>
#include <twill/comm/detail/node.hpp>
#include <twill/core/detail/scalar.hpp>

namespace twill::detail::scalapack {
namespace {

thread_local int calls_in_progress = 0;

}  // namespace

Call::Call(Routine& routine) : routine_(routine), is_inner_(calls_in_progress++ > 0) {
  if (!is_inner_ && settings_.log != Settings::Log::none) start_ = std::chrono::steady_clock::now();
}

Call::~Call() {
  --calls_in_progress;
  if (is_inner_ || settings_.log == Settings::Log::none) return;
  routine_.seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  if (is_counted_) ++(is_taken_ ? routine_.taken : routine_.passed_on);
}

bool Call::begin(const MatrixArgument& result, const Work& work) {
  if (is_inner_ || settings_.mode == Settings::Mode::never) return false;
  context_ = result.context();
  place_ = GridPlace(context_);
  if (place_.row < 0) return false;
  const Descriptor described(result.descriptor);
  const Index block = std::min(described.rows.block, described.columns.block);
  if (settings_.mode != Settings::Mode::always && !is_worth_taking(work, block, place_)) return false;
  try {
    grid_ = grid_of(context_);
  } catch (const Error& error) {
    note_why_twill_cannot_run(error.what());
    return false;
  }
  try {
    require_guest_thread();
    visit_.emplace();
  } catch (const Error& error) {
    note_why_twill_cannot_run(error.what());
    is_refused_ = true;
  }
  for (const Index* size : {&work.rows, &work.columns, &work.depth}) shared(size);
  return true;
}

char Call::letter(Letter given, const char* capitals) {
  require(bindings::is_among(*given, capitals));
  const char found = bindings::capital(*given);
  return shared(&found);
}

template <class T>
Staged<T> Call::matrix(const MatrixArgument& argument, Index rows, Index columns, Access access) {
  const std::optional<LocatedMatrix> found = locate(argument, rows, columns, place_);
  require(found && argument.context() == context_);
  if (is_refused_) return {};
  const Descriptor whole(argument.descriptor);
  for (const AxisDescriptor* axis : {&whole.rows, &whole.columns}) {
    for (const Index* size : {&axis->size, &axis->first_block, &axis->block}) shared(size);
    shared(&axis->source);
  }
  shared(argument.row);
  shared(argument.column);
  try {
    return bindings::StagedMatrix<T>(
        {*grid_, found->rows, found->columns}, static_cast<const char*>(argument.data) + found->first_entry * sizeof(T),
        found->leading_dimension, Place::host, access, shared_workspaces(grid_->communicator()));
  } catch (const std::exception& error) {
    note_why_twill_cannot_run(error.what());
    is_refused_ = true;
    return {};
  }
}

bool Call::agree(double bytes) {
  const Communicator& ranks = grid_->communicator();
  try {
    // It is compared as a double, which holds 53 bits.
    twill::agree(ranks, routine_.name, {{"the arguments", checksum_ >> 11U}}, [&] {
      if (is_refused_) throw Error("refused");
    });
  } catch (const Error&) {
    return false;
  }
  try {
    if (bytes / ranks.size() > unchecked_bytes) require_memory(ranks, routine_.name, bytes / ranks.size());
  } catch (const Error& error) {
    note_why_twill_cannot_run(error.what());
    return false;
  }
  return true;
}

void Call::add_to_checksum(const void* data, std::size_t bytes) {
  // FNV-1a.
  for (std::size_t i = 0; i < bytes; ++i) {
    checksum_ = (checksum_ ^ static_cast<const unsigned char*>(data)[i]) * 0x100000001b3U;
  }
}

void Call::leave() {
  limit_kept_memory();
  visit_.reset();
}

#define TWILL_INSTANTIATE(T) template Staged<T> Call::matrix<T>(const MatrixArgument&, Index, Index, Access);
TWILL_FOR_EACH_SCALAR(TWILL_INSTANTIATE)
#undef TWILL_INSTANTIATE

}  // namespace twill::detail::scalapack
