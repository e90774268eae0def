"""Delivering events to handlers: a watcher, with a dispatcher and a worker process for each skill."""
