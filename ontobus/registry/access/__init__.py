"""Who a caller is, and what it may do."""

from ontobus.registry.access.access import Access, all_access, resolve

__all__ = ["Access", "all_access", "resolve"]
