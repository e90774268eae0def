"""The store for several machines: the log and its tables in PostgreSQL. Imported only when it is chosen."""
