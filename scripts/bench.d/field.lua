-- Diffusion against a scalar loop and memcpy: see field.c.
return function()
  assert(os.execute("cmake --build build --target bench_field >&2 && build/bench_field") == 0, "the benchmark failed")
end
