"""The one filter: what a caller may see of the graph, and the questions asked of that."""
