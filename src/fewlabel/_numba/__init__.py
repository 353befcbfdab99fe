"""The code that reaches into numba's compiler or into LLVM. Each new release of numba may need changes here."""
