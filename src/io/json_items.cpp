#include "io/json_items.hpp"

namespace wgx::io {
namespace {

constexpr int max_depth = 16;
constexpr int max_values = 1'000'000;  // In one item.

// What nlohmann's parser tells of each token.
struct Listener {
  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(std::int64_t value) { return add(value); }
  bool number_unsigned(std::uint64_t value) { return add(value); }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool string(std::string& value) { return add(std::move(value)); }
  bool binary(Json::binary_t& /*value*/) { return add(nullptr); }
  bool start_object(std::size_t /*count*/) { return open(false); }
  bool start_array(std::size_t /*count*/) { return open(true); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }
  static bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const Json::exception& /*error*/) {
    return false;
  }

  bool key(const std::string& text) {
    if (depth == 1) name = text;
    if (depth == 2) field = &(item[text] = {});
    return true;
  }

  bool add(Json value) {
    if (++values > max_values) refuse<LimitError>("{} has an item with over the limit of {} values", what, max_values);
    if (field != nullptr && (depth == 2 || (depth == 3 && field->is_list))) field->values.push_back(std::move(value));
    if (depth == 1) finish_item();
    return depth > 0;
  }

  bool open(bool is_list) {
    if (depth == 2 && field != nullptr && is_list) {
      field->is_list = true;
    } else if (depth >= 2) {
      add(nullptr);
    }
    if (++depth > max_depth) refuse("{} is nested more than {} deep", what, max_depth);
    return depth > 1 || !is_list;
  }

  bool close() {
    if (--depth == 1) finish_item();
    return true;
  }

  void finish_item() {
    visit(name, item);
    item.clear();
    field = nullptr;
    values = 0;
  }

  std::string_view what;
  const std::function<void(const std::string&, const JsonItem&)>& visit;
  std::string name{};
  JsonItem item{};
  JsonField* field = nullptr;
  int depth = 0;
  int values = 0;
};

}  // namespace

void for_each_item(std::string_view json, std::string_view what,
                   const std::function<void(const std::string&, const JsonItem&)>& visit) {
  Listener listener{what, visit};
  if (!Json::sax_parse(json, &listener)) refuse("{} is damaged: it is no JSON object", what);
}

}  // namespace wgx::io
