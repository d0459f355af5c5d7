#include "platform/machine.hpp"

#include <intrin.h>
#include <malloc.h>

#include <algorithm>
#include <bit>

#include "platform/files.hpp"
#include "platform/windows/system.hpp"

namespace wgx::platform {

int count_processors() {
  DWORD_PTR allowed = 0;
  DWORD_PTR all = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
  // A mask covers one group of up to 64.
  return allowed != all ? std::popcount(allowed)
                        : std::max(1, static_cast<int>(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS)));
}

std::string processor_name() {
  std::array<wchar_t, 256> name{};
  DWORD bytes = sizeof(name);
  const LSTATUS status = RegGetValueW(HKEY_LOCAL_MACHINE, LR"(HARDWARE\DESCRIPTION\System\CentralProcessor\0)",
                                      L"ProcessorNameString", RRF_RT_REG_SZ, nullptr, name.data(), &bytes);
  const std::string text = status == ERROR_SUCCESS ? to_text(name.data()) : "CPU";
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

// Windows says which registers it saves, and the processor what else it can do with them.
X86Vectors widest_x86_vectors() {
#if defined(_M_X64) || defined(__x86_64__)
  const auto has = [](int leaf, std::size_t word, unsigned bits) {
    std::array<int, 4> words{};
    __cpuidex(words.data(), leaf, 0);
    return (static_cast<unsigned>(words.at(word)) & bits) == bits;
  };
  constexpr unsigned fma = 1U << 12U;
  constexpr unsigned bmi2 = 1U << 8U;
  constexpr unsigned dq_bw_vl = 1U << 17U | 3U << 30U;
  if (IsProcessorFeaturePresent(PF_AVX2_INSTRUCTIONS_AVAILABLE) != 0 && has(1, 2, fma) && has(7, 1, bmi2)) {
    const bool has_all = IsProcessorFeaturePresent(PF_AVX512F_INSTRUCTIONS_AVAILABLE) != 0 && has(7, 1, dq_bw_vl);
    return has_all ? X86Vectors::avx512 : X86Vectors::avx2;
  }
#endif
  return X86Vectors::sse2;
}

void FreeMemory::operator()(std::byte* memory) const { _aligned_free(memory); }

Memory allocate_aligned(std::size_t bytes, std::size_t alignment) {
  return Memory(static_cast<std::byte*>(_aligned_malloc(bytes, alignment)));
}

Memory allocate_zeros(std::size_t bytes) {
  Memory memory = allocate_aligned(bytes, alignof(std::max_align_t));
  if (memory) std::fill_n(memory.get(), bytes, std::byte());
  return memory;
}

}  // namespace wgx::platform
