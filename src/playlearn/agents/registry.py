"""The algorithms by name. Each has a section of the same name in the settings."""

from playlearn.agents.dqn import DQN

AGENTS = {"dqn": DQN}
