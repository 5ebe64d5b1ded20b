"""OGB's networks, on PyG's layers and for the CPU."""
