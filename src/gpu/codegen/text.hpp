// Making whole shaders from the embedded .wgsl files.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace wgx::wgsl {

struct File {
  std::string_view path;  // Under src/.
  std::string_view text;
};

const std::vector<File>& files();

// A template's variables.
class Settings {
 public:
  void set(const std::string& name, std::int64_t value) { values_[name] = value; }
  [[nodiscard]] std::int64_t get(std::string_view name) const;

 private:
  std::map<std::string, std::int64_t, std::less<>> values_;
};

// Fills in a template. Hot loops are unrolled here, since drivers leave many rolled.
//   ${NAME}                    its value; these nest
//   #if NAME, #else, #end      NAME is not 0
//   #for i in NAME, #end       i from 0 to below NAME, which may be a number
//   #include PATH              another template
std::string expand(std::string_view path, Settings settings);

// How a device works with 64-bit types.
enum class Longs : std::uint8_t {
  lowered,   // As 32-bit words.
  flushing,  // As its own, which may take subnormal numbers for 0.
  native,
};

// What the math library may count on.
struct Arithmetic {
  Longs longs{};
  // See Capabilities::is_ieee.
  bool is_ieee = false;
  // Whether the compiler takes even the bits of a result for those of a finite number, as fast math may.
  bool assumes_finite = false;

  friend auto operator<=>(const Arithmetic&, const Arithmetic&) = default;
};

// Appends the items of the library (src/gpu/codegen/) that `source` uses, and those that they use.
std::string link(std::string source, Arithmetic arithmetic);

// Spells them out. For Direct3D, wgpu takes an array of an alias for another type, and defines its functions twice.
std::string without_aliases(std::string_view source);

}  // namespace wgx::wgsl
