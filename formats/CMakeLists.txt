find_package(Boost 1.71 REQUIRED CONFIG)

# The installed study reads its CSV with these too.
add_library(twill_text OBJECT table_cells.cpp table_records.cpp text_file.cpp)
twill_compile_options(twill_text)
target_link_libraries(twill_text PRIVATE twill::twill Boost::headers)
set_target_properties(twill_text PROPERTIES POSITION_INDEPENDENT_CODE ON)

add_library(twill_formats STATIC
  $<TARGET_OBJECTS:twill_text>
  column_file.cpp
  factor_file.cpp
  feature_table.cpp
  matrix_market.cpp
  matrix_reader.cpp
  matrix_writer.cpp
  molecule_file.cpp
  npy.cpp
  points_file.cpp
  symmetric_reader.cpp
  table.cpp
  table_heading.cpp
  vector_file.cpp)
twill_compile_options(twill_formats)
target_link_libraries(twill_formats PUBLIC twill::twill PRIVATE Boost::headers)
