from tests.graph.stores.fixtures import postgres, store_url  # noqa: F401
