cmake_minimum_required(VERSION 3.22)
project(wgx VERSION 0.1.0 DESCRIPTION "Array math on any GPU" LANGUAGES CXX)

option(WGX_BUILD_TOOL "Build the wgx command" ${PROJECT_IS_TOP_LEVEL})
option(WGX_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(WGX_BUILD_PYTHON "Build the Python module" OFF)
option(WGX_DAWN "Fetch Dawn, and prefer it as the runtime" OFF)
option(WGX_BUILD_TESTS "Build the tests" OFF)
set(WGX_SANITIZE "" CACHE STRING "What -fsanitize gets, such as address,undefined")
option(WGX_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
  set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
find_package(Threads REQUIRED)

# Contraction would round a * b + c once on some processors and twice on others.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off $<$<BOOL:${WGX_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict -Wno-stringop-overflow)  # It sees an overlap in "text" + std::string.
endif()
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  add_compile_options(-O2)  # A parent project that names no build type still gets a fast CPU back end.
endif()

if(WGX_SANITIZE)
  add_compile_options(-fsanitize=${WGX_SANITIZE} -fno-sanitize-recover=all -O1 -g1 -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${WGX_SANITIZE})
endif()

file(GLOB_RECURSE shaders CONFIGURE_DEPENDS src/*.wgsl)
set(embedded "${PROJECT_BINARY_DIR}/generated/wgsl_files.inc")
add_custom_command(
  OUTPUT "${embedded}"
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}/src" "-DOUTPUT=${embedded}"
          -P "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
  DEPENDS ${shaders} cmake/Embed.cmake
  VERBATIM)

# The objects are a target of their own so that tests of inner layers can link them.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_library(wgx_objects OBJECT ${sources} "${embedded}")
target_include_directories(wgx_objects PUBLIC include src PRIVATE "${PROJECT_BINARY_DIR}/generated")
target_link_libraries(wgx_objects PUBLIC wgx_dep::wgpu wgx_dep::vulkan wgx_dep::hwy wgx_dep::openblas wgx_dep::fmt
                                         wgx_dep::json wgx_dep::png wgx_dep::zlib wgx_dep::zip wgx_dep::jpeg
                                         wgx_dep::utf8 Threads::Threads
                                         ${CMAKE_DL_LIBS})
target_precompile_headers(wgx_objects PRIVATE cmake/standard.hpp <fmt/base.h>)
set_source_files_properties(src/core/version.cpp src/cpu/simd.cpp src/formula/tokenize.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
set_source_files_properties(src/core/version.cpp PROPERTIES COMPILE_DEFINITIONS WGX_VERSION="${PROJECT_VERSION}")

set_source_files_properties(src/gpu/runtime/choice.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
                            COMPILE_DEFINITIONS WGX_DAWN_LIBRARY="$<$<BOOL:${WGX_DAWN}>:${wgx_dawn_library}>")

if(openblas IN_LIST wgx_missing)
  set_source_files_properties(src/cpu/blas.cpp PROPERTIES COMPILE_DEFINITIONS WGX_OWN_BLAS SKIP_PRECOMPILE_HEADERS ON)
endif()

# These change no value, and let the compiler make vectors of roots and roundings.
set_source_files_properties(src/cpu/simd.cpp PROPERTIES COMPILE_OPTIONS "-fno-math-errno;-fno-trapping-math")
# GCC 12 sees uninitialised alternatives in a std::variant that is moved.
set_source_files_properties(src/formula/tokenize.cpp PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

add_library(wgx SHARED)
add_library(wgx::wgx ALIAS wgx)
target_link_libraries(wgx PRIVATE $<BUILD_INTERFACE:wgx_objects>)
target_include_directories(wgx PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                      $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(wgx PUBLIC cxx_std_20)
if(NOT SKBUILD)  # A wheel has no links, and would hold a copy for each name.
  set_target_properties(wgx PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
endif()
if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT WGX_SANITIZE)
  # Our OpenBLAS must not stand in for one that the program links itself.
  # Our threads and its exit handler outlive a dlclose.
  target_link_options(wgx PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined LINKER:-z,nodelete)
endif()

# For programs that call WebGPU themselves, on a device that they share with wgx.
add_library(wgx_webgpu INTERFACE)
add_library(wgx::webgpu ALIAS wgx_webgpu)
target_link_libraries(wgx_webgpu INTERFACE wgx_dep::wgpu wgx::wgx)

if(WGX_BUILD_TOOL)
  file(GLOB tool_sources CONFIGURE_DEPENDS cli/*.cpp bench/*.cpp)
  add_executable(wgx_tool ${tool_sources} src/platform/files.cpp src/platform/signals.cpp)
  target_include_directories(wgx_tool PRIVATE bench examples src)
  target_precompile_headers(wgx_tool PRIVATE cmake/standard.hpp <fmt/format.h> <nlohmann/json.hpp>)
  target_link_libraries(wgx_tool PRIVATE wgx::wgx wgx::webgpu wgx_dep::cli11 wgx_dep::fmt wgx_dep::json)
  set_target_properties(wgx_tool PROPERTIES OUTPUT_NAME wgx)
endif()
if(WGX_BUILD_EXAMPLES)
  file(GLOB examples CONFIGURE_DEPENDS examples/*.cpp)
  foreach(example IN LISTS examples)
    cmake_path(GET example STEM name)
    add_executable(example_${name} "${example}")
    target_link_libraries(example_${name} PRIVATE wgx::wgx)
  endforeach()
endif()
if(WGX_BUILD_PYTHON)
  add_subdirectory(python)
endif()
if(WGX_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
include(cmake/Install.cmake)
