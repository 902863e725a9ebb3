twill_add_guest_library(scalapack
  call.cpp choice.cpp descriptor.cpp eigen_call.cpp eigensolvers.cpp factors.cpp grids.cpp products.cpp routine.cpp
  settings.cpp standard_form.cpp)
# It is found behind this library even where the host loads it privately, as Python does.
target_link_libraries(twill_scalapack PRIVATE ${ScaLAPACK_LIBRARY} ${CMAKE_DL_LIBS})
list(JOIN ScaLAPACK_LIBRARY " " libraries)
twill_install_pc_file(twill-scalapack "drop-in for ScaLAPACK" "" "-ltwill_scalapack ${libraries}")
