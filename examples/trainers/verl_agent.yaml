# verl's agent loop for afterstate. `chat` holds the arguments of afterstate.AsyncChat.
- name: afterstate
  _target_: afterstate.verl.AgentLoop
  chat:
    url: ${oc.env:AFTERSTATE_URL}
    reward: progress
