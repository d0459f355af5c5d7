# The installed package: libwgx, its headers, the tool, and the fetched libraries in a folder of their own.
include(CMakePackageConfigHelpers)

if(APPLE)
  set(origin "@loader_path")
else()
  set(origin "$ORIGIN")
endif()
set_target_properties(wgx PROPERTIES INSTALL_RPATH "${origin}/wgx")
install(TARGETS wgx EXPORT wgx)
install(DIRECTORY include/wgx TYPE INCLUDE)

set(bundled_folder "${CMAKE_INSTALL_LIBDIR}/wgx")
if(WIN32)
  set(bundled_folder "${CMAKE_INSTALL_BINDIR}")
endif()
foreach(library IN LISTS WGX_BUNDLED)
  # libNAME.so is a link to the file; the names between them include the one that the loader asks for.
  file(GLOB names "${library}*")
  install(FILES ${names} DESTINATION "${bundled_folder}")
endforeach()

if(WGX_BUILD_TOOL)
  file(RELATIVE_PATH libraries "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  set_target_properties(wgx_tool PROPERTIES INSTALL_RPATH "${origin}/${libraries};${origin}/${libraries}/wgx")
  install(TARGETS wgx_tool)
endif()

set(package "${CMAKE_INSTALL_LIBDIR}/cmake/wgx")
install(EXPORT wgx NAMESPACE wgx:: FILE wgx-targets.cmake DESTINATION "${package}")

# wgx::webgpu is the wgpu-native that wgx was built with: the copy in the package, or else the installed one.
set(webgpu_library "${wgx_wgpu_library}")
set(webgpu_headers "${wgx_wgpu_include}")
if(wgx_wgpu_library IN_LIST WGX_BUNDLED)
  cmake_path(GET wgx_wgpu_library FILENAME name)
  file(RELATIVE_PATH folder "/${package}" "/${bundled_folder}")
  set(webgpu_library "\${CMAKE_CURRENT_LIST_DIR}/${folder}/${name}")
  set(webgpu_headers "\${CMAKE_CURRENT_LIST_DIR}/../../wgx/include")
  install(FILES "${wgx_wgpu_include}/webgpu.h" "${wgx_wgpu_include}/wgpu.h" DESTINATION "${CMAKE_INSTALL_LIBDIR}/wgx/include")
endif()
configure_file(cmake/wgx-config.cmake.in wgx-config.cmake @ONLY)
write_basic_package_version_file("${PROJECT_BINARY_DIR}/wgx-config-version.cmake" COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/wgx-config.cmake" "${PROJECT_BINARY_DIR}/wgx-config-version.cmake"
        DESTINATION "${package}")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/wgx")
file(GLOB licences "${WGX_DEPS_DIR}/wgpu/licences/*" "${WGX_DEPS_DIR}/headers/licences/*" "${wgx_prefix}/licences/*")
list(FILTER licences EXCLUDE REGEX "/gtest$")
install(DIRECTORY ${licences} DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/wgx/licences")
