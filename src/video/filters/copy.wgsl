fn pixel(xy: vec2u) -> vec4f { return textureLoad(source, xy, 0); }
