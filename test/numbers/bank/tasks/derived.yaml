request: Pay Ada.
solution: [{ tool: pay, arguments: { account: 1234567890123456789, amount: 0.123456789012345678901 } }]
