# Tests of these folders reach below the public interface.
set(inner_folders platform core ir backend gpu/runtime gpu/kernels transform)

add_library(wgx_test_support OBJECT main.cpp support/array.cpp support/reference.cpp)
target_include_directories(wgx_test_support PUBLIC . ../include)
target_link_libraries(wgx_test_support PUBLIC wgx_dep::gtest wgx_dep::wgpu ${wgx_system_libraries})
target_compile_options(wgx_test_support PUBLIC -O1)  # They take longer to optimise than to run.
target_precompile_headers(wgx_test_support PRIVATE ../cmake/standard.hpp <future> <random> <thread> <gtest/gtest.h>)

if(EMSCRIPTEN)
  add_subdirectory(web)
  return()
endif()

add_executable(wgx_tests)
target_link_libraries(wgx_tests PRIVATE wgx_test_support wgx::wgx)
add_executable(wgx_inner_tests)
target_link_libraries(wgx_inner_tests PRIVATE wgx_test_support wgx_objects)

# Each folder also has a program of its own, for ./dev test FOLDER.
file(GLOB_RECURSE folders CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *_test.cpp)
list(TRANSFORM folders REPLACE "/[^/]*$" "")
list(REMOVE_DUPLICATES folders)
foreach(folder IN LISTS folders)
  string(REPLACE / _ name "wgx_test_${folder}")
  file(GLOB files CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  add_library(${name}_objects OBJECT ${files})
  target_link_libraries(${name}_objects PRIVATE wgx_test_support)
  target_precompile_headers(${name}_objects REUSE_FROM wgx_test_support)
  wgx_compile_by_folder(${name}_objects)
  if(folder IN_LIST inner_folders)
    target_include_directories(${name}_objects PRIVATE ../src ../examples)
    target_link_libraries(${name}_objects PRIVATE wgx_dep::fmt)
    target_link_libraries(wgx_inner_tests PRIVATE ${name}_objects)
  else()
    target_link_libraries(wgx_tests PRIVATE ${name}_objects)
  endif()
  add_executable(${name} EXCLUDE_FROM_ALL)
  target_link_libraries(${name} PRIVATE ${name}_objects wgx_test_support wgx_objects)
endforeach()

add_executable(wgx_soak soak/soak.cpp)
target_link_libraries(wgx_soak PRIVATE wgx::wgx Threads::Threads)

# Without libFuzzer it is only compiled, so that it stays current.
add_library(wgx_fuzz_targets OBJECT fuzz/targets.cpp)
target_link_libraries(wgx_fuzz_targets PUBLIC wgx_objects)
if(WGX_SANITIZE MATCHES fuzzer)
  add_executable(wgx_fuzz)
  target_link_libraries(wgx_fuzz PRIVATE wgx_fuzz_targets wgx_objects)
  target_link_options(wgx_fuzz PRIVATE -fsanitize=fuzzer)
endif()

# One set of tests, on each kind of device.
function(wgx_add_run name environment)
  add_test(NAME ${name} COMMAND ${ARGN} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "Tint warns" ENVIRONMENT
                       "WGX_RUNTIME=wgpu;WGX_LIMITS=;WGX_DEBUG_KERNELS=;WGX_MAX_BINDING_BYTES=;WGX_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache;${environment}")
endfunction()
# Nearly all the time on Mesa's software adapter goes to compiling, which narrow vectors and no optimiser shorten.
# Its cache does not tell the widths apart, and crashes on another one's code. The threads' runs have the usual width.
set(narrow "LP_NATIVE_VECTOR_WIDTH=128;MESA_SHADER_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/narrow_shaders")
set(quick "${narrow}")
if(NOT CMAKE_CROSSCOMPILING)
  list(APPEND quick GALLIVM_PERF=nopt)
endif()
set(gpu "WGX_DEVICE=gpu;${quick}")
set(guarded "${gpu};WGX_DEBUG_KERNELS=guarded")
# The longest come first.
if(WGX_BUILD_PYTHON)
  # Dawn's run below has the tests of lowered 64-bit types.
  add_test(NAME pytest COMMAND "${Python_EXECUTABLE}" -m pytest -q tests -m "not rebuilds"
           "-k$<IF:$<BOOL:${wgx_dawn_library}>,not lowered,test>"
           WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(pytest PROPERTIES ENVIRONMENT "${quick}")
endif()
if(WGX_BUILD_PYTHON AND wgx_dawn_library)
  # Those that depend on the runtime: not those of files, of the benchmark or of choosing one.
  # On Dawn, 64-bit types are lowered in any case.
  add_test(NAME pytest_dawn COMMAND "${Python_EXECUTABLE}" -m pytest -q -p no:cacheprovider tests/cli tests/python tests/video
           -k "not (cpu or lowered or test_runtimes or test_streams or test_fidelity or test_bench_checks)"
           --hypothesis-profile brief WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(pytest_dawn PROPERTIES ENVIRONMENT "${gpu};WGX_RUNTIME=${wgx_dawn_library}")
endif()
wgx_add_run(webgpu "${gpu}" wgx_tests --gtest_filter=-Gpu*:Math*)
# These are about what an optimiser may do to shaders.
wgx_add_run(webgpu_optimised "WGX_DEVICE=gpu;${narrow}" wgx_tests --gtest_filter=Gpu*:Math*)
wgx_add_run(webgpu_baseline "${gpu};WGX_LIMITS=baseline;WGX_MAX_BINDING_BYTES=16384" wgx_tests)
# The guard's own commands add submits. Dawn always has its checks on, so its run is the guarded one too.
set(unguarded Gpu*:Math*:Counting.TransfersAndSubmits)
if(wgx_dawn_library)
  set(dawn "WGX_RUNTIME=${wgx_dawn_library}")
  wgx_add_run(dawn_guarded "${guarded};${dawn}" wgx_tests --gtest_filter=-${unguarded})
  wgx_add_run(dawn "${gpu};${dawn}" wgx_tests --gtest_filter=${unguarded})
  wgx_add_run(inner_dawn "${guarded};${dawn}" wgx_inner_tests --gtest_filter=-Tiles.*)
else()
  wgx_add_run(webgpu_guarded "${guarded}" wgx_tests --gtest_filter=-${unguarded})
endif()
if(WGX_BUILD_PYTHON AND wgx_dawn_library)
  # Mesa has matrix units only at this width.
  add_test(NAME pytest_units COMMAND "${Python_EXECUTABLE}" -m pytest -q -p no:cacheprovider tests/python/test_half.py -k gpu
           WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(pytest_units PROPERTIES ENVIRONMENT "LP_NATIVE_VECTOR_WIDTH=256;GALLIVM_PERF=nopt;WGX_DEBUG_KERNELS=guarded;${dawn}")
endif()
wgx_add_run(inner_guarded "${guarded}" wgx_inner_tests)
wgx_add_run(cpu "WGX_DEVICE=cpu" wgx_tests --gtest_filter=-Gpu*)
wgx_add_run(cpu_avx2 "WGX_DEVICE=cpu;WGX_DEBUG_SIMD=avx2" wgx_tests --gtest_filter=-Gpu*)
wgx_add_run(cpu_sse2 "WGX_DEVICE=cpu;WGX_DEBUG_SIMD=sse2" wgx_tests --gtest_filter=-Gpu*)
# These suites open a GPU in any case, and have run above.
wgx_add_run(inner "WGX_DEVICE=cpu" wgx_inner_tests --gtest_filter=-Tiles.*:StalledScan.*:Meeting.*)
if(wgx_dawn_library)
  wgx_add_run(threads_soak_dawn "${gpu};${dawn}" wgx_soak 400)
endif()
foreach(device gpu cpu)
  wgx_add_run(threads_${device} WGX_DEVICE=${device} wgx_tests --gtest_filter=*Thread*:*Future*:*Stop*:*Stream*)
  wgx_add_run(threads_soak_${device} WGX_DEVICE=${device} wgx_soak 800)
endforeach()
