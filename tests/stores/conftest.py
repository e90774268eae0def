from tests.stores.fixtures import command, opened, postgres, store_url  # noqa: F401
