// A grid too long for one axis is folded into two. This unfolds it; the last few numbers may be past the end.
fn group_number(id: vec3u, grid: vec3u) -> u32 { return id.y * grid.x + id.x; }
