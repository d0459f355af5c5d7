#include "gpu/kernels/probe/probe.hpp"

#include <gtest/gtest.h>

#include "device/device_options.hpp"
#include "gpu/runtime/choice.hpp"

namespace wgx::gpu {
namespace {

using Names = std::vector<std::string_view>;
using wgsl::Arithmetic;
using wgsl::Longs;

TEST(Probe, EachSafeFormHoldsOnThisAdapter) {
  const DeviceOptions options = with_environment({.device = "gpu"});
  webgpu::Runtime runtime(*choose_adapter(options), options);
  EXPECT_EQ(probe(runtime, {Longs::lowered}), Names());
  EXPECT_EQ(probe(runtime, {Longs::lowered, false, true}), Names());
#ifdef __x86_64__
  // There, lavapipe flushes subnormal doubles.
  if (choose_adapter(options)->info.name.starts_with("llvmpipe") && runtime.context().capabilities().longs) {
    EXPECT_EQ(probe(runtime, {Longs::native}), Names{"float64"});
  }
#endif
}

TEST(Probe, TakesTheFirstFormThatHoldsOrRefuses) {
  const Arithmetic hoped{Longs::native, true};
  EXPECT_EQ(first_sound(hoped, [](Arithmetic) { return Names(); }, "card"), hoped);
  EXPECT_EQ(first_sound(
                hoped, [](Arithmetic form) { return form.is_ieee ? Names{"fused products"} : Names(); }, "card"),
            Arithmetic{Longs::flushing});
  EXPECT_EQ(first_sound(
                hoped, [](Arithmetic form) { return form.assumes_finite ? Names() : Names{"NaN"}; }, "card"),
            (Arithmetic{Longs::flushing, false, true}));
  try {
    first_sound(hoped, [](Arithmetic) { return Names{"division"}; }, "card");
    ADD_FAILURE();
  } catch (const NoDeviceError& error) {
    EXPECT_NE(std::string(error.what()).find("card would give wrong results: its driver fails wgx's test of division"),
              std::string::npos);
  }
}

}  // namespace
}  // namespace wgx::gpu
