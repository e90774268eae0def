# This store needs ontobus 0.2.0 or later. 0.1.0 would skip some of its records, and then save the memory
# file without their observations. So keep the key below: 0.1.0 doesn't know it, and refuses the store.
# To go back to 0.1.0, stop the servers and delete this whole folder: the memory file has the graph.
upgrade ontobus, or delete the folder MEMORY_FILE.ontobus: true
