// NAME=VALUE arguments.
#pragma once

#include "commands.hpp"

namespace cli {

// By name, which may have dots. Raises UsageError, with `form`, for any other word.
std::map<std::string, std::string> split_pairs(const Words& words, std::string_view form = "NAME=VALUE");

// Each a number, a list of numbers, or a tensor on `device` for a file or nested lists.
wgx::Inputs read_inputs(const Words& words, const wgx::Device& device);

// The same on the default device, with lists as tensors.
std::map<std::string, wgx::Argument> read_arguments(const Words& words);

std::optional<wgx::Scalar> parse_number(std::string_view text);

}  // namespace cli
