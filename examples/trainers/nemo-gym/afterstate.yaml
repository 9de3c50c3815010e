afterstate_agent:
  responses_api_agents:
    afterstate_agent:
      entrypoint: app.py
      model_server: { type: responses_api_models, name: policy_model }
      url: http://127.0.0.1:8000
      reward: binary
      # For NeMo RL, which would put a masked rollout in its group's baseline:
      # on_outage: refuse
      # attempts: 3
