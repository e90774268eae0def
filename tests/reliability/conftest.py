from tests.running import watch

__all__ = ["watch"]
