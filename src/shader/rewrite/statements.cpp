// The statements of functions.
#include <algorithm>

#include "core/strings.hpp"
#include "shader/faults.hpp"
#include "shader/rewrite/writer.hpp"

namespace wgx::shader {
namespace {

using Kind = Node::Kind;

// Mesa's software adapter goes wrong at about 78 levels of branches, of which wgx's own code takes a few.
constexpr int deepest_on_software = 64;
// Each link of a chain is a level. Longer ones become a number and a search for it.
constexpr std::size_t longest_chain_on_software = 8;
constexpr std::size_t longest_chain = 64;

// Whether it may skip the statements after it. The driver then nests those in a branch.
bool may_leave(const Node& node, bool is_in_loop = false) {
  if (node.kind == Kind::jump) return !is_in_loop || node.token->is("return");
  return node.kind >= Kind::block && std::ranges::any_of(node.children, [&](const Node& child) {
           return may_leave(child, is_in_loop || node.kind == Kind::loop);
         });
}

// `if (c) { ...; return; }` and the like, to which the next `if` is an `else if`.
bool is_early_exit(const Node& node) {
  return node.kind == Kind::if_ && node.children.size() == 2 && !node[1].children.empty() &&
         node[1].children.back().kind == Kind::jump &&
         !(node[1].children.back().token->is("break") && node[1].children.back()[0].exists());
}

}  // namespace

void Writer::nest(const Node& node, int levels) {
  deepest_ = std::max(deepest_, depth_ + levels);
  if (deepest_ <= deepest_on_software || !is_software()) return;
  module_.fail_at(node, text("{} goes wrong where branches nest deeper than {}, as they do here. Each "
                             "early exit before counts as a level",
                             the_driver_of(device()), deepest_on_software));
}

std::string Writer::block(const Node& node) { return "{\n" + statements(node.children) + "}\n"; }

std::string Writer::statements(std::span<const Node> all) {
  const int outer = depth_;
  std::string code;
  while (!all.empty()) {
    const auto exits = static_cast<std::size_t>(std::ranges::find_if_not(all, is_early_exit) - all.begin());
    const bool merges = is_software() && exits > longest_chain_on_software;
    Chain links;
    for (const Node& each : all.first(merges ? exits : 0)) links.emplace_back(&each[0], &each[1]);
    code += merges ? chain(links) : statement(all[0]);
    if (may_leave(all[0]) && all[0].kind != Kind::jump) deepen(all[0]);
    all = all.subspan(merges ? exits : 1);
  }
  depth_ = outer;
  return code;
}

std::string Writer::statement(const Node& node) {
  const std::string start = mark(node.tokens[0]);
  switch (node.kind) {
    case Kind::block: return block(node);
    case Kind::continuing: return start + "continuing " + block(node);
    case Kind::assignment: return start + assignment(node);
    case Kind::switch_: return start + switch_statement(node);
    case Kind::loop: return start + loop(node);
    case Kind::constant: return is_written_out(facts(node)) ? "" : start + named_value("const", node);
    case Kind::const_assert: return guards() ? "" : text("{}const_assert {};\n", start, expression(node[0]));
    case Kind::jump:
      return text("{}{}{} {};\n", start, node.name(), node.token->is("break") && node[0].exists() ? " if" : "",
                  node[0].exists() ? expression(node[0]) : "");
    case Kind::if_: {
      Chain links;
      for (std::size_t i = 0; i + 1 < node.children.size(); i += 2) links.emplace_back(&node[i], &node[i + 1]);
      if (node.children.size() % 2 == 1) links.emplace_back(nullptr, &node.children.back());
      return start + chain(links);
    }
    case Kind::variable:
      // The compiler zeroes one with no value once, and not on each turn of a loop.
      if (guards() && !node.value().exists())
        return text("var {} = {}();\n", rewritten_name(node), type_of(node)->code);
      return start +
             named_value(node.fields().empty() ? "var" : text("var<{}>", join(expressions(node.fields()))), node);
    case Kind::let:
      if (guards() && facts(node).is_pointer) return settle(pointers_[&node] = place_of(node.value()));
      // The compiler takes a `let` for its value: it folds one that is constant, and blames it for a mistake in its
      // use.
      return start + named_value(facts(node).type && facts(node).type->kind != Type::Kind::texture &&
                                         !facts(node).is_pointer && (!guards() || facts(node.value()).is_const)
                                     ? "var"
                                     : "let",
                                 node);
    default: return start + (node.calls_built_in("print assert") ? debugging_call(node) : expression(node) + ";\n");
  }
}

std::string Writer::assignment(const Node& node) {
  const Node& target = node[0];
  const Node& given = node[1];
  const std::string_view symbol = node.name().substr(0, node.name().size() - 1);
  if (!target.exists() && guards() && facts(given).is_pointer) {
    Place place = place_of(given);
    return "{\n" + settle(place) + "}\n";
  }
  if (!target.exists()) return text("_ = {};\n", expression(given));
  if (!guards()) {
    return text("{} {} {};\n", expression(target), node.name(), given.exists() ? expression(given) : "");
  }
  Place place = place_of(target);
  const std::string start = settle(place);
  std::string value = given.exists() ? expression(given) : "1";
  if (!symbol.empty()) value = operation(symbol, type_of(target), load(target, place), "(" + value + ")");
  return text("{{\n{}{};\n}}\n", start, store(target, place, value));
}

std::string Writer::chain(const Chain& links) {
  std::string code;
  if (links.size() <= (is_software() ? longest_chain_on_software : longest_chain)) {
    const int outer = depth_;
    for (const auto& [condition, body] : links) {
      if (!code.empty()) code += "else ";
      if (condition != nullptr) code += text("if {} ", expression(*condition));
      if (condition != nullptr) deepen(*condition);
      code += block(*body);
    }
    depth_ = outer;
    return code;
  }
  const std::string which = text("wgx_which{}", temporaries_++);
  std::vector<const Node*> blocks;
  const std::size_t none = links.size() - (links.back().first == nullptr ? 1 : 0);
  code = text("{{\nvar {} = {}u;\n", which, none);
  for (const auto& link : links) {
    if (link.first != nullptr)
      code += text("if ({0} == {1}u) {{ if {2} {{ {0} = {3}u; }} }}\n", which, none,
                   nested(*link.first, [&] { return expression(*link.first); }), blocks.size());
    blocks.push_back(link.second);
  }
  blocks.resize(none + 1);
  return code + choice(which, blocks, 0) + "}\n";
}

// Runs the block that `which` numbers. One may be null.
std::string Writer::choice(const std::string& which, std::span<const Node* const> blocks, std::size_t first) {
  if (blocks.size() == 1) return blocks[0] != nullptr ? block(*blocks[0]) : "{}\n";
  const std::size_t half = blocks.size() / 2;
  return nested(*blocks[0], [&] {
    const std::string lower = choice(which, blocks.first(half), first);
    return text("{{ if ({} < {}u) {} else {}}}\n", which, first + half, lower,
                choice(which, blocks.subspan(half), first + half));
  });
}

std::string Writer::switch_statement(const Node& node) {
  const std::string selector = expression(node[0]);
  const std::span<const Node> clauses = node.arguments();
  std::string code;
  if (!is_software() || clauses.size() <= longest_chain_on_software) {
    const int outer = depth_;
    for (const Node& clause : clauses) {
      Texts values;
      for (const Node& value : clause[0].children) values.push_back(value.exists() ? expression(value) : "default");
      deepen(clause);
      code += text("{}case {} {}", mark(*clause.token), join(values), block(clause[1]));
    }
    depth_ = outer;
    return text("switch {} {{\n{}}}\n", selector, code);
  }
  const std::string which = text("wgx_which{}", temporaries_++);
  std::vector<const Node*> blocks;
  std::size_t otherwise = 0;
  for (const Node& clause : clauses) {
    for (const Node& value : clause[0].children) {
      if (!value.exists()) otherwise = blocks.size();
      if (value.exists())
        code += text("{0} = select({0}, {1}u, selected == {2});\n", which, blocks.size(), expression(value));
    }
    blocks.push_back(&clause[1]);
  }
  // It is still a switch, for `break` to leave.
  return text("switch 0 {{ default {{\n{} selected = {};\nvar {} = {}u;\n{}{}}} }}\n",
              facts(node[0]).is_const ? "const" : "let", selector, which, otherwise, code,
              nested(node, [&] { return choice(which, blocks, 0); }));
}

// Whether it is a `for` that steps a counter by a constant, to a bound that stays as it is.
bool Writer::only_counts(const Node& loop) const {
  const Node& test = loop[1];
  const Node& step = loop[3];
  if (test.kind != Kind::binary || step.kind != Kind::assignment || !step[0].exists()) return false;
  const bool is_bounded = test.token->is_one_of("< >") || (test.token->is_one_of("<= >=") && facts(test[1]).is_const);
  // A counter that is multiplied stays at 0.
  const bool starts_at_constant = loop[0].kind == Kind::variable && facts(loop[0].value()).is_const;
  const bool moves = step.token->is_one_of("+= -= /= >>=") || (step.token->is_one_of("*= <<=") && starts_at_constant);
  const bool is_steady = step.token->is_one_of("++ --") || (moves && facts(step[1]).is_const);
  bool counts = is_bounded && is_steady && test[0].kind == Kind::name && test[0].declaration == step[0].declaration;
  std::set<const Node*> tested;
  for_each_node(test, [&](const Node& node) {
    const Node* root = facts(node).root;
    counts = counts && node.kind != Kind::index && (node.kind != Kind::call || node[0].declaration == nullptr) &&
             (root == nullptr || root->space() != "private");
    if (root != nullptr && root->space() != "storage") tested.insert(root);
  });
  for_each_node(loop[2], [&](const Node& node) {
    if (node.kind == Kind::assignment || facts(node).is_pointer)
      counts = counts && !tested.contains(facts(node.kind == Kind::assignment ? node[0] : node).root);
  });
  return counts;
}

// One that looks for something might otherwise never end, and so never tell. One that only counts stays as fast as it
// was.
bool Writer::leaves_on_fault(const Node& loop) const {
  return guards() && !only_counts(loop) && !steering_loops_.contains(&loop);
}

// All are written as `loop`, whose update may be any statement.
std::string Writer::loop(const Node& node) {
  has_loops_ = true;
  const char* const exit = leaves_on_fault(node) ? "if (wgx_gives_up()) { break; }\n" : "";
  if (node.token->is("loop"))
    return text("loop {{\n{}{}}}\n", exit, nested(node, [&] { return statements(node[2].children); }));
  const std::string start = node[0].exists() ? statement(node[0]) : "";
  const std::string body = nested(node, [&] {
    std::string code = node[1].exists() ? text("if {} {{}} else {{ break; }}\n", expression(node[1])) : "";
    code += block(node[2]);
    return node[3].exists() ? text("{}continuing {{\n{}}}\n", code, statement(node[3])) : code;
  });
  return text("{{\n{}loop {{\n{}{}}}\n}}\n", start, exit, body);
}

std::string Writer::debugging_call(const Node& call) {
  std::span<const Node> values = call.arguments();
  if (call.token->is("assert")) {
    if (values.empty() || values.size() > 2 || (values.size() == 2 && values[1].kind != Kind::text))
      module_.fail_at(call, "assert takes a condition, and after it perhaps some text in quotes");
    if (const TypePtr& type = facts(values[0]).type; type && type->code != "bool")
      module_.fail_at(values[0], text("assert takes a bool, and this is {}", type->name));
    reports_ = guards();
    if (!guards()) return text("if {} {{}}\n", expression(values[0]));
    return text("wgx_note({}, vec3u({}u));\n", expression(values[0]), site_of(call, Fault::assertion));
  }
  if (!values.empty() && values[0].kind == Kind::text) values = values.subspan(1);
  if (guards()) return text("{}({});\n", helper(shader_.prints.function_for(call)), join(expressions(values)));
  std::string code;
  for (const Node& value : values) code += text("_ = {};\n", expression(value));
  return "{\n" + code + "}\n";
}

}  // namespace wgx::shader
