"""The training loop, and the learners that it drives."""
