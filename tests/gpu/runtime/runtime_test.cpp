// Errors inside WebGPU, which no public call can cause yet, must arrive as exceptions.
#include "gpu/runtime/runtime.hpp"
#include "gpu/runtime/choice.hpp"

#include <gtest/gtest.h>

namespace wgx::webgpu {
namespace {

class RuntimeErrors : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_FALSE(adapters().empty()) << explain_missing_gpu();
    runtime = std::make_unique<Runtime>(adapters()[0], DeviceOptions{});
  }

  // Runs a kernel with this body over `out`, and gives its first word.
  std::uint32_t run(const std::string& body, std::uint64_t offset = 0) {
    const auto storage = runtime->allocate(512);
    const std::array bindings{Binding{&Buffer::of(*storage), offset, 16}};
    const std::array<std::uint32_t, 1> words{41};
    const std::string source =
        "struct Parameters { x: u32 }\n@group(0) @binding(0) var<storage, read_write> out: array<u32>;\n"
        "@compute @workgroup_size(1) fn main() { " +
        body + " }";
    runtime->dispatch({runtime->pipelines().compile(body, "test", source, 1, 1), bindings, words, 1, 0});
    std::uint32_t result = 0;
    runtime->download(*storage, 0, std::as_writable_bytes(std::span(&result, 1)));
    return result;
  }

  static constexpr const char* good = "out[0] = p.x + 1u;";
  std::unique_ptr<Runtime> runtime;
};

TEST_F(RuntimeErrors, AShaderThatDoesNotCompile) {
  EXPECT_THROW(run("out[0] = nonsense;"), ShaderError);
  EXPECT_EQ(run(good), 42);
}

TEST_F(RuntimeErrors, AnInvalidBinding) {
  EXPECT_THROW(run(good, 1), Error);
  EXPECT_EQ(run(good), 42);
}

TEST_F(RuntimeErrors, AnInvalidCommandEndsTheDeviceAndNotTheProcess) {
  Context& context = runtime->context();
  const Memory memory(std::shared_ptr<Context>(std::shared_ptr<void>(), &context), 0);
  Stream stream(context, memory);
  const BufferHandle buffer = context.create_buffer(16, WGPUBufferUsage_CopySrc);
  stream.copy(buffer.get(), 0, buffer.get(), 0, 1024);
  EXPECT_THROW(stream.flush(), Error);
  EXPECT_THROW(run(good), DeviceLostError);
}

TEST_F(RuntimeErrors, ADestroyedDevice) {
  EXPECT_EQ(run(good), 42);
  wgpuDeviceDestroy(runtime->context().device());
  EXPECT_THROW(run(good), DeviceLostError);
  EXPECT_EQ(runtime->status(), DeviceStatus::lost);
}

TEST(Pool, FreesWhatItKeepsAndTriesAgainWhenMemoryRunsOut) {
  Pool<std::shared_ptr<int>> pool(1 << 20, 1 << 20);
  std::weak_ptr<int> only;  // There is room for one block.
  const auto make = [&](std::uint64_t) {
    if (!only.expired()) throw OutOfMemoryError("full");
    auto block = std::make_shared<int>();
    only = block;
    return block;
  };
  pool.give(100, pool.take(100, make, [] {}));
  const auto held = pool.take(5000, make, [] {});
  EXPECT_THROW(pool.take(100, make, [] {}), OutOfMemoryError);
}

constexpr std::uint64_t mib = 1 << 20;

TEST(Budget, NeverAdmitsMoreThanTheCardHas) {
  for (const std::uint64_t size : {mib, 100 * mib, 700 * mib}) {
    std::uint64_t room = 2000 * mib;
    int questions = 0;
    Budget budget([&] {
      ++questions;
      return room;
    });
    while (budget.admits(size)) {
      ASSERT_GE(room, size);
      room -= size;
    }
    EXPECT_LT(room, size + 100 * mib);
    EXPECT_LT(questions, 10);
    room += size;
    EXPECT_TRUE(budget.admits(size));
  }
}

TEST(Budget, NoticesWhatOthersTake) {
  std::uint64_t room = 8000 * mib;
  Budget budget([&] { return room; });
  EXPECT_TRUE(budget.admits(1000 * mib));
  room = 0;
  EXPECT_FALSE(budget.admits(300 * mib));
  EXPECT_FALSE(budget.admits(16));
}

TEST(Budget, LeavesItToADriverThatDoesNotSay) {
  EXPECT_TRUE(Budget([] { return std::nullopt; }).admits(mib * mib));
}

TEST_F(RuntimeErrors, TheDriverSaysHowMuchMemoryIsFree) {
  const std::optional<std::uint64_t> room = free_memory(adapters()[0]);
  if (!room && adapters()[0].info.kind != "discrete") GTEST_SKIP() << "this driver keeps no budget";
  EXPECT_GT(room.value_or(0), 64 * mib);
  EXPECT_LT(room.value_or(0), 64 * mib * mib);
}

}  // namespace
}  // namespace wgx::webgpu
