request: Leave my notes alone
expect: unchanged
solution: []
