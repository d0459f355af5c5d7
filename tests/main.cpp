// Tests run on the default device, so WGX_DEVICE chooses it. One that is missing fails them all.
#include <gtest/gtest.h>

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
