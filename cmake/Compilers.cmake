# Each compiler's flags. wgx_web_options are those that a program for the browser needs too.
if(MSVC)
  add_compile_options(/utf-8 /bigobj /Zc:preprocessor /fp:precise)
  add_compile_definitions(_CRT_SECURE_NO_WARNINGS _USE_MATH_DEFINES)
else()
  # Contraction would round a * b + c once on some processors and twice on others.
  add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off $<$<BOOL:${WGX_WERROR}>:-Werror>)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict -Wno-stringop-overflow)  # It sees an overlap in "text" + std::string.
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_compile_options(-Wno-psabi)  # Notes on how GCC 9 passed arguments on Arm.
endif()
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  add_compile_options(-O2)  # A parent project that names no build type still gets a fast CPU back end.
endif()

if(WGX_SANITIZE)
  add_compile_options(-fsanitize=${WGX_SANITIZE} -fno-sanitize-recover=all -O1 -g1 -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${WGX_SANITIZE})
endif()

if(EMSCRIPTEN)
  # Its std::stop_token is still experimental.
  set(wgx_web_options -fwasm-exceptions -fexperimental-library)
  set(wgx_web_link_options -fwasm-exceptions -lembind -sJSPI -Wno-experimental -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=4MB)
  add_compile_options(${wgx_web_options} -msimd128)
  add_link_options(${wgx_web_link_options})
  set(CMAKE_POSITION_INDEPENDENT_CODE OFF)
else()
  find_package(Threads REQUIRED)
  set(wgx_system_libraries Threads::Threads ${CMAKE_DL_LIBS})
endif()
