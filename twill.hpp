#pragma once

// All of the library.
#include <twill/algorithms/dense/gemm.hpp>
#include <twill/algorithms/dense/matrix.hpp>
#include <twill/algorithms/dense/redistribute.hpp>
#include <twill/algorithms/eigen/eigh.hpp>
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
