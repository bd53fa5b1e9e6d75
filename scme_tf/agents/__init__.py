"""The curious wrapper agent, the actor-critic, DQN and PPO, and their networks."""
