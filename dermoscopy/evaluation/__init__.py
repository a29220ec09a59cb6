"""Honest figures: grouped cross-validation, outside tests, and the paper's protocol."""
