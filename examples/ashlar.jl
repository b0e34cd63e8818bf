# Puts Ashlar under Julia:  ashlar run julia -L ashlar.jl script.jl
using LinearAlgebra, Libdl
for library in dlopen.(["libashlar_lapack.so.0", "libashlar_blas.so.0"]),
    name in BLAS.get_config().exported_symbols
    routine = dlsym(library, name * "64_"; throw_error = false)
    isnothing(routine) || BLAS.lbt_set_forward(name, routine, :ilp64)
end
