// What the files of this folder share.
#pragma once

#define NOMINMAX
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <array>
#include <memory>
#include <optional>

namespace wgx::platform {

struct CloseSystemHandle {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using SystemHandle = std::unique_ptr<void, CloseSystemHandle>;

// Null if it fails. As on other systems, the file can be renamed or removed meanwhile.
inline SystemHandle open_shared(const wchar_t* name, DWORD access, DWORD disposition, DWORD flags = 0) {
  HANDLE handle = CreateFileW(name, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                              disposition, flags, nullptr);
  return SystemHandle(handle != INVALID_HANDLE_VALUE ? handle : nullptr);
}

// The same for every name of a file or a folder.
inline std::optional<std::array<DWORD, 3>> identity_of(HANDLE handle) {
  BY_HANDLE_FILE_INFORMATION facts{};
  if (GetFileInformationByHandle(handle, &facts) == 0) return {};
  return std::array{facts.dwVolumeSerialNumber, facts.nFileIndexHigh, facts.nFileIndexLow};
}

}  // namespace wgx::platform
