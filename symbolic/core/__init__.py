"""What every part needs: errors, validation, storage, kernels and threads."""
