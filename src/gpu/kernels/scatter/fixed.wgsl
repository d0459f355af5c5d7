// Floats are added up as integers of WORDS words, which gives the same bits in any order. A cell's scale is 1 more than
// the exponent field of its largest value, whose leading bit is then bit LEADING. That leaves room for 2^32 such values.
// The scale is 0 where there is nothing to add. With NOT_FINITE, two words count the infinities of each sign, and NaN is both.
#include gpu/kernels/value.wgsl
#if SCALES
@group(0) @binding(${SCALES}) var<storage, read> scales: array<u32>;
#end

const WORDS = ${WORDS}u;
const LEADING = 32 * ${WORDS} - 34;
#if LONG
const BIAS = 1023;
const FRACTION_BITS = 52;
#else
const BIAS = 127;
const FRACTION_BITS = 23;
#end
const NOT_FINITE = 2u * u32(BIAS) + 2u;
