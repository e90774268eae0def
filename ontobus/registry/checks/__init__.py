"""Whether a set of skills is sound. Each check returns findings; `catalogue` says what their rules mean."""
