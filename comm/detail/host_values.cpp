#include <numeric>
#include <twill/comm/detail/host_values.hpp>

namespace twill::detail {

std::string broadcast_text(const Communicator& communicator, std::string text, int root) {
  text.resize(broadcast_value(communicator, text.size(), root));
  begin_broadcast(communicator, buffer_at(text.data(), text.size()), root, {BroadcastMethod::mpi}).finish();
  return text;
}

std::vector<std::string> gather_text(const Communicator& communicator, const std::string& text, int root) {
  const std::vector<Index> lengths = all_gather_value(communicator, static_cast<Index>(text.size()));
  const bool receives = root == every_rank || root == communicator.rank();
  std::string joined(receives ? std::accumulate(lengths.begin(), lengths.end(), Index{0}) : 0, ' ');
  begin_gather(communicator, buffer_at(text.data(), text.size()), buffer_at(joined.data(), joined.size()), lengths,
               root)
      .finish();
  std::vector<std::string> texts;
  if (!receives) return texts;
  Index start = 0;
  for (const Index length : lengths) {
    texts.push_back(joined.substr(start, length));
    start += length;
  }
  return texts;
}

}  // namespace twill::detail
