// For a compiler that reasons from a float's arithmetic to its bits. Each function here takes the place of its namesake.

fn bits(x: f32) -> u32 { return bitcast<u32>(x) ^ p.zero; }
