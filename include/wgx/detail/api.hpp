#pragma once

// Nothing under wgx/detail/ or in the namespace wgx::detail is promised to stay.

#define WGX_API __attribute__((visibility("default")))
