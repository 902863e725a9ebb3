target_sources(twill PRIVATE
  all_to_all.cpp
  broadcast.cpp
  communicator.cpp
  detail/agreement.cpp
  detail/buffer.cpp
  detail/host_values.cpp
  detail/node.cpp
  detail/operation.cpp
  detail/shared_file.cpp
  gather.cpp
  grid.cpp
  print.cpp
  reduce.cpp
  request.cpp
  session.cpp
  shift.cpp
  traffic.cpp)
