"""One caller's calls on the graph, answered in this process or over a channel."""
