#if FLOAT
alias Value = f32;
#else
#if SIGNED
alias Value = i32;
#else
alias Value = u32;
#end
#end
