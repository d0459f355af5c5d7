# Run with -P: writes OUTPUT, the table of the WGSL files under ROOT that src/gpu/codegen/files.cpp includes.
file(GLOB_RECURSE paths RELATIVE "${ROOT}" "${ROOT}/*.wgsl")
set(table "")
foreach(path IN LISTS paths)
  file(READ "${ROOT}/${path}" text)
  string(APPEND table "{\"${path}\", R\"wgsl(${text})wgsl\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "${table}")
