// Tests run on the default device, so WGX_DEVICE chooses it. One that is missing fails them all.
#include <gtest/gtest.h>

#include <wgx/device.hpp>

namespace {

// With WGX_DEBUG_KERNELS=guarded, waiting raises if a kernel has used an index out of range.
class WaitAfterEach : public testing::EmptyTestEventListener {
  void OnTestEnd(const testing::TestInfo& /*test*/) override { EXPECT_NO_THROW(wgx::synchronize()); }
};

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  testing::UnitTest::GetInstance()->listeners().Append(new WaitAfterEach);
  return RUN_ALL_TESTS();
}
