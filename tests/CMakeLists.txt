file(GLOB public_tests CONFIGURE_DEPENDS support/*.cpp tensor/*.cpp graph/*.cpp wgsl/*.cpp formula/*.cpp kernel/*.cpp ops/*.cpp
                                         video/*.cpp)
add_executable(wgx_tests main.cpp ${public_tests})
target_link_libraries(wgx_tests PRIVATE wgx::wgx wgx::webgpu wgx_dep::gtest Threads::Threads)

# These reach below the public interface.
file(GLOB inner_tests CONFIGURE_DEPENDS core/*.cpp webgpu/*.cpp gpu/*.cpp)
add_executable(wgx_inner_tests main.cpp ${inner_tests})
target_link_libraries(wgx_inner_tests PRIVATE wgx_objects wgx_dep::gtest)

foreach(target wgx_tests wgx_inner_tests)
  target_include_directories(${target} PRIVATE .)
  target_compile_options(${target} PRIVATE -O1)  # They take longer to optimise than to run.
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
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
                       "WGX_LIMITS=;WGX_MAX_BINDING_BYTES=;WGX_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache;${environment}")
endfunction()
wgx_add_run(webgpu "WGX_DEVICE=gpu" wgx_tests)
wgx_add_run(webgpu_baseline "WGX_DEVICE=gpu;WGX_LIMITS=baseline;WGX_MAX_BINDING_BYTES=16384" wgx_tests)
wgx_add_run(cpu "WGX_DEVICE=cpu" wgx_tests --gtest_filter=-Gpu*)
wgx_add_run(cpu_avx2 "WGX_DEVICE=cpu;WGX_DEBUG_SIMD=avx2" wgx_tests --gtest_filter=-Gpu*)
wgx_add_run(cpu_sse2 "WGX_DEVICE=cpu;WGX_DEBUG_SIMD=sse2" wgx_tests --gtest_filter=-Gpu*)
wgx_add_run(inner "" wgx_inner_tests)
foreach(device gpu cpu)
  wgx_add_run(threads_${device} "WGX_DEVICE=${device}" wgx_tests
              --gtest_filter=*Thread*:*Future*:*Stop*:*Stream*)
  wgx_add_run(threads_soak_${device} "WGX_DEVICE=${device}" wgx_soak 800)
endforeach()
