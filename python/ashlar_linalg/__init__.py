"""SciPy's Cholesky, LU, QR and solvers, on all of a machine's CPU cores and GPUs."""
