#include <twill/algorithms/data/blocks.hpp>
#include <twill/algorithms/data/detail/vector_checks.hpp>
#include <twill/algorithms/stencil/detail/mesh_state.hpp>

namespace twill {
namespace detail::stencil {
namespace {

/// Stands for the axis that a mesh of two dimensions lacks.
constexpr MeshAxis absent_axis{1, 0, 0, Boundary::neumann};

void check_mesh_axis(std::size_t number, const MeshAxis& axis) {
  const std::string start = text("Mesh: axis ", number);
  if (axis.points < 3) throw Error(text(start, " needs at least 3 points, boundary included, and has ", axis.points));
  if (!(axis.spacing() > 0 && std::isfinite(axis.spacing()))) {
    throw Error(text(start, " must have a positive, finite length, and is [", axis.min, ", ", axis.max, ']'));
  }
  if (axis.is_periodic() != (axis.upper == Boundary::periodic)) {
    throw Error(text(start, " is ", name(axis.lower), " at one end and ", name(axis.upper),
                     " at the other, but a periodic axis is so at both"));
  }
}

/// Returns the shape.
std::vector<Index> agree_on_axes(const Communicator& communicator, const std::vector<MeshAxis>& axes) {
  std::vector<CollectiveArgument> arguments{{"the number of axes", axes.size()}};
  agree(communicator, "Mesh", arguments, [&] {
    if (axes.size() != 2 && axes.size() != 3) throw Error(text("Mesh: there must be 2 or 3 axes, not ", axes.size()));
    for (std::size_t a = 0; a < axes.size(); ++a) check_mesh_axis(a, axes[a]);
  });
  std::vector<Index> shape;
  for (std::size_t a = 0; a < axes.size(); ++a) {
    const char* owner = axis_names[a];
    arguments.insert(arguments.end(), {{"the size", axes[a].points, owner},
                                       {"the start", axes[a].min, owner},
                                       {"the end", axes[a].max, owner},
                                       {"the lower boundary", axes[a].lower, owner},
                                       {"the upper boundary", axes[a].upper, owner}});
    shape.push_back(axes[a].points);
  }
  agree(communicator, "Mesh", arguments);
  return shape;
}

}  // namespace

bool MeshState::floats() const {
  return std::none_of(axes.begin(), axes.end(),
                      [](const MeshAxis& axis) { return axis.is_dirichlet(0) || axis.is_dirichlet(axis.points - 1); });
}

}  // namespace detail::stencil

const char* name(Boundary boundary) {
  return std::array{"dirichlet", "neumann", "periodic"}.at(static_cast<std::size_t>(boundary));
}

Mesh::Mesh(const Communicator& communicator, const std::vector<MeshAxis>& axes, const std::vector<int>& grid)
    : Mesh(DomainDecomposition(communicator, detail::stencil::agree_on_axes(communicator, axes), grid), axes) {}

Mesh::Mesh(const DomainDecomposition& blocks, const std::vector<MeshAxis>& axes) {
  const std::vector<Index> shape = detail::stencil::agree_on_axes(blocks.communicator(), axes);
  if (shape != blocks.shape()) {
    throw Error(detail::text("Mesh: the axes have ", detail::shape_text(shape), " points, but the blocks ",
                             detail::shape_text(blocks.shape())));
  }
  const std::vector<detail::Cuts> cuts = detail::grid_cuts("Mesh", blocks);
  const bool is_box = axes.size() == 3;
  const std::array<MeshAxis, 3> padded{axes.front(), is_box ? axes[1] : detail::stencil::absent_axis, axes.back()};
  const detail::stencil::Partition partition{
      blocks.communicator(),
      {cuts[0], cuts[is_box ? 1 : 2], cuts[is_box ? 2 : 1]},
      {padded[0].is_periodic(), padded[1].is_periodic(), padded[2].is_periodic()},
      is_box};
  state_ = std::make_shared<detail::stencil::MeshState>(
      detail::stencil::MeshState{axes, blocks, distribution_of(blocks), partition, padded});
}

const std::vector<MeshAxis>& Mesh::axes() const {
  return state_->axes;
}

const DomainDecomposition& Mesh::decomposition() const {
  return state_->blocks;
}

const Distribution& Mesh::distribution() const {
  return state_->distribution;
}

detail::stencil::MeshPoints Mesh::points_of(const char* call, const Distribution& given) const {
  detail::check_distribution(call, "the vector", given, "the mesh", distribution());
  return {{axes()[0], axes()[1], axes().size() == 3 ? axes()[2] : detail::stencil::absent_axis}};
}

const MeshAxis& Mesh::neumann_axis(int axis, AxisEnd end, Index columns) const {
  const char* call = "Mesh::add_flux";
  detail::check_columns(call, "f", columns, "a right-hand side", 1);
  if (axis < 0 || axis >= static_cast<int>(axes().size())) throw Error(detail::text(call, ": there is no axis ", axis));
  const Boundary side = end == AxisEnd::lower ? axes()[axis].lower : axes()[axis].upper;
  if (side != Boundary::neumann) {
    throw Error(detail::text(call, ": that end of axis ", axis, " is ", name(side), ", not neumann"));
  }
  return axes()[axis];
}

}  // namespace twill
