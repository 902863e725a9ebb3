#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <twill/comm/grid.hpp>
#include <twill/core/error.hpp>
#include <vector>

// Tests run on every rank. Use EXPECT, not ASSERT, before a collective: a rank that returns early leaves the rest
// waiting.
namespace twill::test {

inline Communicator world() {
  return Communicator(MPI_COMM_WORLD);
}

/// Every shape of grid that the ranks can form.
inline std::vector<Grid> all_grids(const Communicator& ranks, GridOrder order = GridOrder::row_major) {
  std::vector<Grid> grids;
  for (int rows = 1; rows <= ranks.size(); ++rows) {
    if (ranks.size() % rows == 0) grids.emplace_back(ranks, rows, ranks.size() / rows, order);
  }
  return grids;
}

/// The message of the twill::Error that `call` throws on this rank.
template <class Call>
std::string error_of(const Call& call) {
  try {
    call();
  } catch (const Error& error) {
    return error.what();
  }
  return "(no error)";
}

}  // namespace twill::test

#define EXPECT_ERROR(statement, part) \
  EXPECT_THAT(::twill::test::error_of([&] { statement; }), ::testing::HasSubstr(part))
