"""Long runs over files: jobs that workers can take, resuming, and safe outputs."""
