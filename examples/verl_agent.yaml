# verl's agent loop for text2opt.Environment. See docs/trainers.md.
- name: text2opt
  _target_: text2opt.integrations.verl_tool.EnvironmentLoop
  max_calls: 12
  reward: {shaped: false, timeout: 60}  # the keywords of text2opt.SolverReward
