"""Skills at run time: the guard, commit, deliveries, the watcher and sealing."""
