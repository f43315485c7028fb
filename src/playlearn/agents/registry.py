"""The algorithms by name. Each has a section of the same name in the settings."""

from playlearn.agents.aim import Aim
from playlearn.agents.contract import Agent
from playlearn.agents.ddpg import DDPG
from playlearn.agents.dqn import DQN
from playlearn.agents.ppo import PPO
from playlearn.agents.reinforce import Reinforce

AGENTS: dict[str, type[Agent]] = {
    "dqn": DQN,
    "ppo": PPO,
    "reinforce": Reinforce,
    "ddpg": DDPG,
    "td3": DDPG,
    "aim": Aim,
}
