# The public tests that need neither threads nor WebGPU's own functions. ports/web.py runs them, from index.html.
file(GLOB files CONFIGURE_DEPENDS ../tensor/*_test.cpp ../composed/*_test.cpp ../formula/*_test.cpp
     ../shader/meaning_test.cpp ../shader/debugging_test.cpp)
add_executable(wgx_tests ${files})
target_link_libraries(wgx_tests PRIVATE wgx_test_support wgx::wgx)
target_precompile_headers(wgx_tests REUSE_FROM wgx_test_support)
target_link_options(wgx_tests PRIVATE -sEXIT_RUNTIME -sEXPORTED_RUNTIME_METHODS=ENV)
configure_file(index.html "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/tests.html" COPYONLY)
