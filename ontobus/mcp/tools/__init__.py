"""The tools that the server offers. Each hands its arguments to a session, which checks them."""
