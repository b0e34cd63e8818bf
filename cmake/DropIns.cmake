# A program often reaches LAPACK only through another library, as Eigen does through LAPACKE, and
# --as-needed would then leave a drop-in out. Link options also come before all libraries, so the
# drop-in precedes the real one in whatever order the two were named.
foreach(name lapack lapack64 blas scalapack)
    if(TARGET ashlar_${name})
        target_link_options(ashlar_${name} INTERFACE
            "LINKER:--push-state,--no-as-needed,$<TARGET_LINKER_FILE:ashlar::${name}>,--pop-state")
    endif()
endforeach()
