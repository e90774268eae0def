"""The growth check: does any command cost more in a larger graph than its result explains?"""
