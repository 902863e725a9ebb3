target_sources(twill PRIVATE
  dense/detail/cannon.cpp
  dense/detail/gemm_choice.cpp
  dense/detail/layered_summa.cpp
  dense/detail/matrix_shape.cpp
  dense/detail/panel_schedule.cpp
  dense/detail/placement.cpp
  dense/detail/product.cpp
  dense/detail/routes.cpp
  dense/detail/summa.cpp
  dense/detail/summa_a_still.cpp
  dense/detail/transfer.cpp
  dense/gemm.cpp
  dense/redistribute.cpp)
