"""Timings and accuracy figures. docs/performance.md and docs/accuracy.md give the commands."""
