from tests.stores.fixtures import opened, postgres, store_url  # noqa: F401
