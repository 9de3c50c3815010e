$history:
  earlier:
    - { T: Text, role: user, content: Lend me Emma., metadata: {} }
    - T: ParallelToolCall
      metadata: {}
      tool_calls: [{ T: ToolCall, name: lend, arguments: { title: Emma }, id: first, metadata: {} }]
    - { T: ToolResponse, name: lend, content: lent, id: first, metadata: {} }
    - { T: Text, role: assistant, content: Here it is., metadata: {} }
  slip:
    - { T: Text, role: user, content: Read my slip., metadata: {} }
    - T: ParallelToolCall
      metadata: {}
      tool_calls:
        - { T: ToolCall, name: back_office, arguments: { action: read, slip: { fine: 1.0 } }, id: first, metadata: {} }
    - { T: ToolResponse, name: back_office, content: read, id: first, metadata: {} }
