# Finds each dependency, and fetches the pinned copy (pins.ini) of those that are not installed.
# Each becomes the target wgx_dep::NAME. WGX_BUNDLED lists the fetched shared libraries that an install must carry.

set(WGX_DEPS_DIR "${PROJECT_BINARY_DIR}/deps" CACHE PATH "Where fetched dependencies go")
option(WGX_FETCH_ALL "Use the pinned copy of every dependency, even of an installed one" OFF)
set(wgx_prefix "${WGX_DEPS_DIR}/libraries")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/pins.ini")

# For each: a header, the library's names, and a condition that a copy which is recent enough meets.
# The conditions spare us the packages' own CMake files, whose targets would collide with a parent project's.
macro(wgx_dependency name header libraries condition)
  list(APPEND wgx_needed ${name})
  set(wgx_${name}_header "${header}")
  set(wgx_${name}_libraries "${libraries}")
  set(wgx_${name}_condition "${condition}")
endmacro()

# Other versions of wgpu-native renumber the enums.
wgx_dependency(wgpu wgpu.h wgpu_native
               "WGPUSType_InstanceExtras == 0x30004 && sizeof(&wgpuDeviceCreateShaderModuleTrusted)")
wgx_dependency(vulkan vulkan/vulkan_core.h "" "VK_EXT_memory_budget")
wgx_dependency(hwy hwy/base.h "" "HWY_MAJOR == 1 && HWY_MINOR >= 3")
wgx_dependency(openblas cblas.h "openblas" "sizeof(OPENBLAS_VERSION) && sizeof(blasint) == 4")
wgx_dependency(fmt fmt/base.h fmt "FMT_VERSION >= 110000")
wgx_dependency(json nlohmann/json_fwd.hpp "" "NLOHMANN_JSON_VERSION_MAJOR == 3 && NLOHMANN_JSON_VERSION_MINOR >= 11")
wgx_dependency(zlib zlib.h z "ZLIB_VERNUM >= 0x12b0")
wgx_dependency(zip zip.h zip "ZIP_AFL_CREATE_OR_KEEP_FILE_FOR_EMPTY_ARCHIVE")
wgx_dependency(utf8 utf8.h "" "UTF_CPP_CPLUSPLUS >= 201703L")
wgx_dependency(png png.h "png16;png" "PNG_LIBPNG_VER >= 10631")
wgx_dependency(jpeg jpeglib.h jpeg "LIBJPEG_TURBO_VERSION_NUMBER >= 2000000")
if(WGX_BUILD_TOOL)
  wgx_dependency(cli11 CLI/Version.hpp "" "CLI11_VERSION_MAJOR == 2 && CLI11_VERSION_MINOR >= 3")
endif()
if(WGX_BUILD_TESTS)
  wgx_dependency(gtest gtest/gtest.h gtest "sizeof(GTEST_FLAG_GET(brief))")
endif()

# Sets wgx_NAME_include and wgx_NAME_library. Further arguments go to find_path and find_library.
macro(wgx_locate name)
  unset(wgx_${name}_include)
  unset(wgx_${name}_library)
  find_path(wgx_${name}_include ${wgx_${name}_header} PATH_SUFFIXES include openblas webgpu utf8cpp include/utf8cpp NO_CACHE ${ARGN})
  if(wgx_${name}_libraries)
    find_library(wgx_${name}_library NAMES ${wgx_${name}_libraries} PATH_SUFFIXES lib NO_CACHE ${ARGN})
  endif()
endmacro()

include(CheckCXXSourceCompiles)
function(wgx_usable name result)
  set(${result} FALSE PARENT_SCOPE)
  if(WGX_FETCH_ALL OR NOT wgx_${name}_include OR (wgx_${name}_libraries AND NOT wgx_${name}_library))
    return()
  endif()
  set(CMAKE_REQUIRED_INCLUDES "${wgx_${name}_include}")
  set(CMAKE_REQUIRED_QUIET TRUE)
  set(CMAKE_CXX_STANDARD 20)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  check_cxx_source_compiles("#include <cstdio>\n#include <${wgx_${name}_header}>
                             static_assert(${wgx_${name}_condition});" WGX_INSTALLED_${name})
  set(${result} ${WGX_INSTALLED_${name}} PARENT_SCOPE)
endfunction()

set(wgx_missing)
foreach(name IN LISTS wgx_needed)
  wgx_locate(${name})
  wgx_usable(${name} usable)
  if(NOT usable)
    list(APPEND wgx_missing ${name})
  endif()
endforeach()

function(wgx_fetch section)
  find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
  execute_process(COMMAND "${Python3_EXECUTABLE}" "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/fetch.py" ${section}
                          "${WGX_DEPS_DIR}/${section}" ${ARGN} RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "Could not fetch: ${ARGN}. Install the versions in cmake/pins.ini yourself, "
                        "and name their folder in CMAKE_PREFIX_PATH.")
  endif()
endfunction()

set(wgx_from_conda ${wgx_missing})
if(wgpu IN_LIST wgx_missing)
  wgx_fetch(wgpu wgpu)
  list(REMOVE_ITEM wgx_from_conda wgpu)
endif()
if(wgx_from_conda)
  wgx_fetch(libraries ${wgx_from_conda})
endif()

# It is loaded at run time, and never linked or bundled. Tests run on it whether it is preferred or not.
if(WGX_DAWN OR (WGX_BUILD_TESTS AND NOT WIN32 AND NOT CMAKE_CROSSCOMPILING))
  wgx_fetch(dawn dawn)
  file(GLOB wgx_dawn_library "${WGX_DEPS_DIR}/dawn/liblitert-lm.*")
endif()

# The fetched shared OpenBLAS needs a Fortran runtime. The static one gives us only what we call.
set(wgx_openblas_libraries "${CMAKE_STATIC_LIBRARY_PREFIX}openblas${CMAKE_STATIC_LIBRARY_SUFFIX}")
set(WGX_BUNDLED)
if(zip IN_LIST wgx_missing)
  # What the fetched libzip links. fetch.py gives the second its name.
  list(APPEND WGX_BUNDLED "${wgx_prefix}/lib/libbz2.so" "${wgx_prefix}/lib/libzipssl.so" "${wgx_prefix}/lib/libz.so")
endif()
foreach(name IN LISTS wgx_needed)
  if(name IN_LIST wgx_missing)
    wgx_locate(${name} PATHS "${WGX_DEPS_DIR}/wgpu" "${wgx_prefix}" NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED)
    if(wgx_${name}_library MATCHES "\\${CMAKE_SHARED_LIBRARY_SUFFIX}$" AND NOT name STREQUAL gtest)
      list(APPEND WGX_BUNDLED "${wgx_${name}_library}")
    endif()
  endif()
  if(name STREQUAL wgpu)
    # It has no SONAME, so a link by path would record this machine's folders in libwgx.
    add_library(wgx_dep::${name} SHARED IMPORTED GLOBAL)
    set_target_properties(wgx_dep::${name} PROPERTIES IMPORTED_LOCATION "${wgx_wgpu_library}" IMPORTED_NO_SONAME TRUE)
  else()
    add_library(wgx_dep::${name} INTERFACE IMPORTED)
    target_link_libraries(wgx_dep::${name} INTERFACE ${wgx_${name}_library})
  endif()
  target_include_directories(wgx_dep::${name} INTERFACE "${wgx_${name}_include}")
endforeach()
