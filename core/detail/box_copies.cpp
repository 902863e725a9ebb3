#include <cstring>
#include <twill/core/detail/box_copies.hpp>
#include <twill/core/detail/memory.hpp>
#include <twill/core/lanes.hpp>

namespace twill::detail {
namespace {

/// A task is a few words for each lane on a GPU. On a CPU, the lines that it touches stay in the first cache.
constexpr Index most_task_lines = gpu_shaped ? 256 : 512;

/// Fewer are copied sooner than a CPU's threads are woken.
constexpr Index least_lines_per_thread = 4096;

KOKKOS_INLINE_FUNCTION bool has_dense_rows(const BoxCopy& copy) {
  return copy.from.strides[0] == copy.word_bytes && copy.to.strides[0] == copy.word_bytes;
}

/// The cache lines that a side touches, or the words on a GPU.
Index lines_of(const BoxCopy& copy) {
  if (gpu_shaped || !has_dense_rows(copy)) return copy.words();
  return copy.words() / copy.extents[0] * divide_up(copy.extents[0] * copy.word_bytes, 64);
}

void add_copy_tasks(std::vector<BoxCopy>& tasks, const BoxCopy& copy) {
  if (lines_of(copy) <= most_task_lines) return tasks.push_back(copy);
  int axis = BoxCopy::axes - 1;
  while (copy.extents[axis] == 1) --axis;
  BoxCopy front = copy;
  BoxCopy back = copy;
  front.extents[axis] /= 2;
  back.extents[axis] -= front.extents[axis];
  for (BoxCopy::Side* side : {&back.from, &back.to}) side->offset += front.extents[axis] * side->strides[axis];
  add_copy_tasks(tasks, front);
  add_copy_tasks(tasks, back);
}

/// Opposite faces across the fastest axis lie in the same cache lines. Makes one copy of two such, if it can.
bool join_twins(BoxCopy& first, const BoxCopy& second) {
  const auto alike = [](const BoxCopy::Side& a, const BoxCopy::Side& b) {
    return a.slot == b.slot && std::equal(a.strides, a.strides + BoxCopy::axes, b.strides);
  };
  if (gpu_shaped || has_dense_rows(first) || first.extents[0] == 2 || first.extents[BoxCopy::axes - 1] > 1 ||
      first.word_bytes != second.word_bytes ||
      !std::equal(first.extents, first.extents + BoxCopy::axes, second.extents) || !alike(first.from, second.from) ||
      !alike(first.to, second.to)) {
    return false;
  }
  const auto prepend = [](Index* values, Index value) {
    std::copy_backward(values, values + BoxCopy::axes - 1, values + BoxCopy::axes);
    values[0] = value;
  };
  prepend(first.extents, 2);
  prepend(first.from.strides, second.from.offset - first.from.offset);
  prepend(first.to.strides, second.to.offset - first.to.offset);
  return true;
}

struct RunCopyTasks {
  static constexpr bool is_memory_bound = true;
  /// A CPU takes a copy, which its stores cannot alias. A device's lanes have no registers to spare for one.
  using Task = std::conditional_t<gpu_shaped, const BoxCopy&, const BoxCopy>;

  const BoxCopy* tasks;
  Index count;
  Index workers;
  Bases bases;

  KOKKOS_INLINE_FUNCTION void operator()(const Lanes<float>& lanes, Index worker) const {
    for (Index i = worker * count / workers; i < (worker + 1) * count / workers; ++i) {
      Task task = tasks[i];
      if (task.word_bytes == 8) copy<std::uint64_t>(lanes, task);
      if (task.word_bytes == 4) copy<std::uint32_t>(lanes, task);
      if (task.word_bytes == 2) copy<std::uint16_t>(lanes, task);
      if (task.word_bytes == 1) copy<std::uint8_t>(lanes, task);
    }
  }

  template <class Word>
  KOKKOS_FORCEINLINE_FUNCTION Word* at(const BoxCopy::Side& side, Index i, Index j, Index k, Index l) const {
    return reinterpret_cast<Word*>(bases.of[side.slot] + side.offset + i * side.strides[0] + j * side.strides[1] +
                                   k * side.strides[2] + l * side.strides[3]);
  }

  template <class Word>
  KOKKOS_INLINE_FUNCTION void copy([[maybe_unused]] const Lanes<float>& lanes, Task task) const {
    const int ni = static_cast<int>(task.extents[0]);
    const int nj = static_cast<int>(task.extents[1]);
    const int nk = static_cast<int>(task.extents[2]);
    if constexpr (gpu_shaped) {
      lanes.for_each(task.words(), [&](Index word) {
        const int i = static_cast<int>(word) % ni;
        const int row = static_cast<int>(word) / ni;
        *at<Word>(task.to, i, row % nj, row / nj % nk, row / nj / nk) =
            *at<Word>(task.from, i, row % nj, row / nj % nk, row / nj / nk);
      });
    } else {
      const auto for_rows = [&](const auto& copy_row) {
        for (Index l = 0; l < task.extents[3]; ++l) {
          for (int k = 0; k < nk; ++k) {
            for (int j = 0; j < nj; ++j) copy_row(at<Word>(task.from, 0, j, k, l), at<Word>(task.to, 0, j, k, l));
          }
        }
      };
      const Index from_step = task.from.strides[0] / Index{sizeof(Word)};
      const Index to_step = task.to.strides[0] / Index{sizeof(Word)};
      const auto rows_of = [=](auto words) {
        return [=](const Word* from, Word* to) {
          for (int i = 0; i < words; ++i) to[i * to_step] = from[i * from_step];
        };
      };
      if (ni == 2) return for_rows(rows_of(std::integral_constant<int, 2>()));
      if (ni < 16 || !has_dense_rows(task)) return for_rows(rows_of(ni));
      for_rows([=](const Word* from, Word* to) { memcpy(to, from, ni * sizeof(Word)); });
    }
  }
};

}  // namespace

BoxCopy BoxCopy::merged() const {
  BoxCopy result{word_bytes, {1, 1, 1, 1}, {from.slot, from.offset, {word_bytes}}, {to.slot, to.offset, {word_bytes}}};
  int last = -1;
  for (int axis = 0; axis < axes; ++axis) {
    if (extents[axis] == 1) continue;
    if (last < 0 || from.strides[axis] != result.from.strides[last] * result.extents[last] ||
        to.strides[axis] != result.to.strides[last] * result.extents[last]) {
      ++last;
      result.from.strides[last] = from.strides[axis];
      result.to.strides[last] = to.strides[axis];
    }
    result.extents[last] *= extents[axis];
  }
  return result;
}

bool BoxCopy::is_contiguous() const {
  return has_dense_rows(*this) && words() == extents[0];
}

BoxCopies::BoxCopies(const std::vector<BoxCopy>& copies) {
  std::vector<BoxCopy> joined;
  for (const BoxCopy& copy : copies) {
    if (copy.words() > 0 && (joined.empty() || !join_twins(joined.back(), copy.merged())))
      joined.push_back(copy.merged());
  }
  std::vector<BoxCopy> tasks;
  Index lines = 0;
  for (const BoxCopy& copy : joined) {
    add_copy_tasks(tasks, copy);
    lines += lines_of(copy);
  }
  // The faces of an array share pages, so tasks go in the order of the later slot's memory.
  const auto place = [](const BoxCopy& task) {
    return std::max(std::pair(task.from.slot, task.from.offset), std::pair(task.to.slot, task.to.offset));
  };
  std::stable_sort(tasks.begin(), tasks.end(), [&](const auto& a, const auto& b) { return place(a) < place(b); });
  tasks_ = uploaded("twill::box_copies", tasks);
  workers_ = static_cast<Index>(tasks.size());
  if (!gpu_shaped)
    workers_ = smaller(workers_, std::clamp<Index>(lines / least_lines_per_thread, 1, machine().workers));
}

void BoxCopies::run(const char* label, const Bases& bases) const {
  if (workers_ == 0) return;
  for_each_on_lanes<float>(label, workers_,
                           RunCopyTasks{tasks_.data(), static_cast<Index>(tasks_.size()), workers_, bases});
}

}  // namespace twill::detail
