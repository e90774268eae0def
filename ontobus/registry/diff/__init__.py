"""What has changed in contracts and the policy since a git revision."""
