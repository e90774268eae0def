from tests.graph.stores.fixtures import command, opened, postgres, store_url  # noqa: F401
