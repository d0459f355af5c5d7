# Most of a file's time goes to templates that its neighbours use too, so each folder is compiled as one unit.

# These have another meaning for a neighbour's name. CMake itself leaves out files with flags of their own.
set(wgx_alone "src/cpu/(blas|factor|runtime)\\." "src/io/(png|safetensors)\\." "src/ir/program\\."
              "src/shader/wgsl/(built_ins|tokens|types|values)\\." "src/tensor/(attention|promotion)\\."
              "bench/" "tests/tensor/conv_")

function(wgx_compile_by_folder target)
  if(NOT WGX_UNITY)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # GCC takes a unit's files for headers.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
  list(JOIN wgx_alone | alone)
  get_target_property(files ${target} SOURCES)
  foreach(file IN LISTS files)
    cmake_path(ABSOLUTE_PATH file)
    cmake_path(RELATIVE_PATH file BASE_DIRECTORY "${PROJECT_SOURCE_DIR}" OUTPUT_VARIABLE name)
    if(name MATCHES "\\.cpp$" AND NOT name MATCHES "^(${alone})")
      cmake_path(GET name PARENT_PATH folder)
      string(REPLACE / _ group "${folder}")
      set_source_files_properties("${file}" PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()
