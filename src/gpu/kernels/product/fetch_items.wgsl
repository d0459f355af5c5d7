// Statements of tiles.wgsl: starts the loads of this thread's items of side s.
#for e in ITEMS${s}
#if PATCHES${s}
  if (moves1_${e}) { item1_${e} = fetch_patch(image, first_tap, at_side1 + ${e}u * APART1.y); }
#else
  if (moves${s}_${e}) { item${s}_${e} = fetch${s}(at_side${s} + ${e}u * item_step${s}); }
#end
#end
