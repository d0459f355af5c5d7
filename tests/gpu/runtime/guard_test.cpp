// The guarded run finds what it is there for.
#include <gtest/gtest.h>

#include <cmath>

#include "gpu/runtime/choice.hpp"
#include "gpu/runtime/runtime.hpp"

namespace wgx::webgpu {
namespace {

class Guarded : public testing::Test {
 protected:
  void SetUp() override {
    if (!Guard::is_wanted()) GTEST_SKIP() << "it needs WGX_DEBUG_KERNELS=guarded";
    ASSERT_FALSE(adapters().empty()) << explain_missing_gpu();
  }

  // Runs a kernel with this body over `out` and `ones`, which have four floats, and gives the first of `out`.
  static float run(const std::string& body) {
    Runtime runtime(adapters()[0], DeviceOptions{});
    const auto out = runtime.allocate(16);
    const auto ones = runtime.allocate(16);
    const std::array values{1.0F, 1.0F, 1.0F, 1.0F};
    runtime.upload(*ones, std::as_bytes(std::span(values)));
    const std::string source = R"(struct Parameters { four: u32 }
@group(0) @binding(0) var<storage, read_write> out: array<f32>;
@group(0) @binding(1) var<storage, read> ones: array<f32>;
var<workgroup> tile: array<array<f32, 4>, 2u * 3u>;
@compute @workgroup_size(1)
fn main(@builtin(local_invocation_index) t: u32) { )" +
                               body + " }";
    const std::array bindings{Binding::whole(*out), Binding::whole(*ones)};
    const std::array<std::uint32_t, 1> words{4};
    runtime.dispatch({runtime.pipelines().compile(body, "test", source, 2, 1), bindings, words, 1, 0});
    runtime.synchronize();
    float result = 0;
    runtime.download(*out, 0, std::as_writable_bytes(std::span(&result, 1)));
    return result;
  }
};

TEST_F(Guarded, IndicesInRangePass) { EXPECT_EQ(run("tile[p.four][3] = ones[p.four - 1u]; out[t] = tile[4][3];"), 1); }

TEST_F(Guarded, ALoadFromOutsideOrFromNewMemoryGivesAGuardValue) {
  for (const char* index : {"ones[p.four]", "ones[t - 1u]", "ones[1000000u * p.four]", "out[1]"})
    EXPECT_TRUE(std::isnan(run(std::string("out[0] = ").append(index).append(";")))) << index;
}

TEST_F(Guarded, AStoreOutsideAndAnyIndexOutsideWorkgroupMemoryRaise) {
  for (const char* body : {"out[p.four] = 1.0;", "out[t - 1u] += 1.0; return;", "out[0] = tile[0][p.four];",
                           "tile[p.four + 2u][0] = 1.0;"})
    EXPECT_THROW(run(body), Error) << body;
}

}  // namespace
}  // namespace wgx::webgpu
