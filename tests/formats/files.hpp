#pragma once

#include <twill/formats/matrix_reader.hpp>
#include <twill/tests/support/matrices.hpp>
#include <twill/tests/support/shared_folder.hpp>

namespace twill::test {

using Rows = std::vector<std::vector<Exact>>;

class WithFiles : public InSharedFolder {
 protected:
  /// Collective. Blocks of one entry give every rank a part of even a small matrix.
  testing::AssertionResult reads_as(const std::string& name, const std::string& content, const Rows& expected) const {
    try {
      formats::MatrixReader reader(ranks, file(name, content));
      if (reader.rows() != static_cast<Index>(expected.size()) ||
          reader.columns() != static_cast<Index>(expected[0].size())) {
        return testing::AssertionFailure() << "the size is " << reader.rows() << 'x' << reader.columns();
      }
      const Entries entries = [&](Index i, Index j) { return expected[i][j]; };
      return reader.is_complex() ? holds(reader.read<Kokkos::complex<double>>(Grid(ranks), {1, 1}), entries)
                                 : holds(reader.read<double>(Grid(ranks), {1, 1}), entries);
    } catch (const Error& error) {
      return testing::AssertionFailure() << error.what();
    }
  }

  /// Collective. The error from opening the file, from its name on.
  std::string refusal(const std::string& name, const std::string& content) const {
    const std::string message = error_of([&] { formats::MatrixReader(ranks, file(name, content)); });
    return message.rfind(folder, 0) == 0 ? message.substr(folder.string().size() + 1) : message;
  }
};

}  // namespace twill::test
