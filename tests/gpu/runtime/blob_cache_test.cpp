#include "gpu/runtime/blob_cache.hpp"

#include "support/shaders.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;
using Bytes = std::vector<std::byte>;

Bytes filled(std::size_t count, int value) { return Bytes(count, static_cast<std::byte>(value)); }

TEST(BlobCache, TakesDamageForAMiss) {
  const TemporaryFolder folder;
  wgx::webgpu::BlobCache cache(folder.path / "new");
  EXPECT_TRUE(cache.load(filled(9, 1)).empty());
  cache.store(filled(9, 1), filled(100, 2));
  EXPECT_EQ(wgx::webgpu::BlobCache(folder.path / "new").load(filled(9, 1)), filled(100, 2));
  const fs::path file = fs::directory_iterator(folder.path / "new")->path();
  for (const int size : {103, 104, 3, 0}) {
    fs::resize_file(file, size);
    EXPECT_TRUE(cache.load(filled(9, 1)).empty()) << size;
  }
  cache.store(filled(9, 1), filled(50, 3));
  EXPECT_EQ(cache.load(filled(9, 1)), filled(50, 3));
  wgx::webgpu::BlobCache(file / "below").store(filled(1, 1), filled(1, 1));
}

TEST(BlobCache, StaysWithinItsSize) {
  const TemporaryFolder folder;
  wgx::webgpu::BlobCache cache(folder.path, 8000);
  for (int i = 0; i < 60; ++i) {
    cache.store(filled(4, i), filled(400, i));
    std::uint64_t total = 0;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder.path)) total += entry.file_size();
    ASSERT_LE(total, 8000);
  }
  EXPECT_EQ(cache.load(filled(4, 59)), filled(400, 59));
}

}  // namespace
}  // namespace test
