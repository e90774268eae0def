"""Finding a workspace's skills, and putting each under the policy and the lock."""
