$history:
  earlier:
    - { T: Text, role: user, content: Lend me Emma., metadata: {} }
    - T: ParallelToolCall
      metadata: {}
      tool_calls: [{ T: ToolCall, name: lend, arguments: { title: Emma }, id: first, metadata: {} }]
    - { T: ToolResponse, name: lend, content: lent, id: first, metadata: {} }
    - { T: Text, role: assistant, content: Here it is., metadata: {} }
