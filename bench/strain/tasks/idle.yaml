request: Change nothing.
expect: unchanged
