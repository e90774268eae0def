"""The guided tour that `ontobus demo` gives."""
