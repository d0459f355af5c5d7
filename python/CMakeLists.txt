find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
if(NOT nanobind_DIR)
  execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endif()
find_package(nanobind CONFIG REQUIRED)

file(GLOB native CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(_native NB_SUPPRESS_WARNINGS NOMINSIZE ${native})
target_link_libraries(_native PRIVATE wgx::wgx)
target_precompile_headers(_native PRIVATE <nanobind/nanobind.h> ../cmake/standard.hpp)
wgx_compile_by_folder(_native)

set(package "${CMAKE_CURRENT_BINARY_DIR}/wgx")
file(MAKE_DIRECTORY "${package}")
set(generated "${package}/_functions.py" "${package}/fft.py" "${package}/_linalg.py")
add_custom_command(
  OUTPUT ${generated}
  COMMAND "${Python_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/tools/write_functions.py" $<TARGET_FILE:_native> "${package}"
          $<TARGET_FILE_DIR:wgx>
  DEPENDS _native wgx tools/write_functions.py
  VERBATIM)
add_custom_target(wgx_python ALL DEPENDS ${generated})

if(SKBUILD)
  # The package's folder is the prefix of an ordinary install.
  set_target_properties(_native PROPERTIES INSTALL_RPATH "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/lib")
  install(TARGETS _native DESTINATION .)
  install(FILES ${generated} DESTINATION .)
  file(GLOB licence "${nanobind_DIR}/../../nanobind-*.dist-info/licenses/*")
  install(FILES ${licence} DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/wgx/licences/nanobind")
else()
  # With links to the sources, build/python is the package.
  set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY "$<1:${package}>")
  file(GLOB links "${package}/*.py*")
  foreach(link IN LISTS links)
    if(IS_SYMLINK "${link}")
      file(REMOVE "${link}")
    endif()
  endforeach()
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/wgx" wgx/*.py* wgx/py.typed)
  foreach(source IN LISTS sources)
    file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/wgx/${source}" "${package}/${source}" COPY_ON_ERROR SYMBOLIC)
  endforeach()
  file(CREATE_LINK "${PROJECT_BINARY_DIR}/bin" "${package}/bin" SYMBOLIC)
endif()
