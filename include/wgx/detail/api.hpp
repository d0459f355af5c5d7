#pragma once

// Nothing under wgx/detail/ or in the namespace wgx::detail is promised to stay.

#ifndef _WIN32
#define WGX_API __attribute__((visibility("default")))
#elif defined(WGX_BUILDING)
#define WGX_API __declspec(dllexport)
#else
#define WGX_API  // Only functions are exported, and those need no dllimport.
#endif
