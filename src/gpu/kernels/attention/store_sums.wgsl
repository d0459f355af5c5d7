// Puts strip s of the sums where each thread can reach its own row.
#for i in DOWN
#for j in ACROSS
  subgroupMatrixStore<row_major>(&floats[subgroup], ${i}u * SIDE * FLOAT_PITCH + ${j}u * SIDE / 4u, sums${i}_${s}_${j}, FLOAT_PITCH);
#end
#end
  workgroupBarrier();
