"""All contracts together: scanner, policy, approvals, dependency map and checks."""
