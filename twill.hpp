#pragma once

// All of the library.
#include <twill/algorithms/dense/gemm.hpp>
#include <twill/algorithms/dense/matrix.hpp>
#include <twill/algorithms/dense/redistribute.hpp>
#include <twill/algorithms/eigen/eigh.hpp>
#include <twill/algorithms/kronecker/kronecker.hpp>
#include <twill/algorithms/kronecker/sum_solver.hpp>
#include <twill/algorithms/krylov/arithmetic.hpp>
#include <twill/algorithms/krylov/distribution.hpp>
#include <twill/algorithms/krylov/operator.hpp>
#include <twill/algorithms/krylov/redistribute.hpp>
#include <twill/algorithms/krylov/solvers.hpp>
#include <twill/algorithms/krylov/vector.hpp>
#include <twill/comm/all_to_all.hpp>
#include <twill/comm/broadcast.hpp>
#include <twill/comm/communicator.hpp>
#include <twill/comm/gather.hpp>
#include <twill/comm/grid.hpp>
#include <twill/comm/print.hpp>
#include <twill/comm/reduce.hpp>
#include <twill/comm/session.hpp>
#include <twill/comm/shift.hpp>
#include <twill/comm/traffic.hpp>
#include <twill/core/error.hpp>
#include <twill/core/random.hpp>
#include <twill/core/types.hpp>
