"""The algorithms by name."""

from typing import Annotated, get_args

from playlearn.agents.aim import Aim, AimSettings
from playlearn.agents.contract import Agent
from playlearn.agents.ddpg import DDPG, DDPGSettings, TD3Settings
from playlearn.agents.dqn import DQN, DQNSettings
from playlearn.agents.ppo import PPO, PPOSettings
from playlearn.agents.reinforce import Reinforce, ReinforceSettings
from playlearn.core.settings import Section


class Algorithms(Section, frozen=True, kw_only=True):
    """Each line gives a name for --algo, its section of a run's settings, and its agent."""

    dqn: Annotated[DQNSettings, DQN] = DQNSettings()
    ppo: Annotated[PPOSettings, PPO] = PPOSettings()
    reinforce: Annotated[ReinforceSettings, Reinforce] = ReinforceSettings()
    ddpg: Annotated[DDPGSettings, DDPG] = DDPGSettings()
    td3: Annotated[TD3Settings, DDPG] = TD3Settings()
    aim: Annotated[AimSettings, Aim] = AimSettings()


AGENTS: dict[str, type[Agent]] = {
    name: get_args(Algorithms.__annotations__[name])[1] for name in Algorithms.__struct_fields__
}
