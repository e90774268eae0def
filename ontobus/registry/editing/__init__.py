"""Changing the lock and the policy: approving contracts, and granting rights."""
