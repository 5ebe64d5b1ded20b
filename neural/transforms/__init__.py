"""The PyG transform that links similar nodes."""
