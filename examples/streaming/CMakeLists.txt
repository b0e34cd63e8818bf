ashlar_example(mappings mappings.c ashlar::ashlar m)
target_sources(example_mappings PRIVATE example.c products.c spmv.c stencils.c verdict.c)
