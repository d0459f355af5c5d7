# A project that uses wgx: an installed copy, or with -DWGX_GIT_URL=... its source.
cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES CXX)

if(WGX_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(wgx GIT_REPOSITORY "${WGX_GIT_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(wgx)
else()
  find_package(wgx 0.1 REQUIRED)
endif()

add_executable(user user.cpp)
target_link_libraries(user PRIVATE wgx::wgx)

add_executable(shares shares.cpp)
target_link_libraries(shares PRIVATE wgx::webgpu)
