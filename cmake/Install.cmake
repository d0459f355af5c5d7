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

foreach(library IN LISTS WGX_BUNDLED)
  # libNAME.so is a link to the file; the names between them include the one that the loader asks for.
  file(GLOB names "${library}*")
  install(FILES ${names} DESTINATION "${CMAKE_INSTALL_LIBDIR}/wgx")
endforeach()

if(WGX_BUILD_TOOL)
  file(RELATIVE_PATH libraries "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  set_target_properties(wgx_tool PROPERTIES INSTALL_RPATH "${origin}/${libraries};${origin}/${libraries}/wgx")
  install(TARGETS wgx_tool)
endif()

set(package "${CMAKE_INSTALL_LIBDIR}/cmake/wgx")
install(EXPORT wgx NAMESPACE wgx:: FILE wgx-config.cmake DESTINATION "${package}")
write_basic_package_version_file("${PROJECT_BINARY_DIR}/wgx-config-version.cmake" COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/wgx-config-version.cmake" DESTINATION "${package}")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/wgx")
