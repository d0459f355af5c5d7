/// Everything that wgx offers.
#pragma once

#include "wgx/device.hpp"
#include "wgx/dtype.hpp"
#include "wgx/elementwise.hpp"
#include "wgx/error.hpp"
#include "wgx/formula.hpp"
#include "wgx/io.hpp"
#include "wgx/linear.hpp"
#include "wgx/log.hpp"
#include "wgx/make.hpp"
#include "wgx/reduce.hpp"
#include "wgx/shape.hpp"
#include "wgx/tensor.hpp"
#include "wgx/version.hpp"
#include "wgx/views.hpp"
