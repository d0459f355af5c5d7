var<uniform> decay: f32;

fn pixel(xy: vec2u) -> vec4f { return max(textureLoad(source, xy, 0), decay * textureLoad(feedback, xy, 0)); }
