"""What every layer shares: errors, limits, files and the workspace. Knows nothing of skills or graphs."""
