"""SkyRL's entry point with this generator and trainer: `python -m afterstate.skyrl.train KEY=VALUE...`."""

import sys
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any

if not find_spec("skyrl"):
    raise ImportError("afterstate.skyrl.train needs SkyRL's trainer. Install afterstate-env in SkyRL's environment.")

import ray
from skyrl.backends.skyrl_train.inference_servers.utils import resolve_policy_model_name
from skyrl.train.config import EnvironmentConfig, SkyRLGymConfig, SkyRLTrainConfig
from skyrl.train.entrypoints.main_base import BasePPOExp
from skyrl.train.utils import validate_cfg
from skyrl.train.utils.utils import initialize_ray

from .env import open_chat
from .generator import Generator
from .trainer import Trainer


@dataclass
class _GymConfig(SkyRLGymConfig):
    #: The arguments of `Chat`.
    afterstate: dict[str, Any] = field(default_factory=dict)


@dataclass
class _EnvironmentConfig(EnvironmentConfig):
    skyrl_gym: _GymConfig = field(default_factory=_GymConfig)


@dataclass
class Config(SkyRLTrainConfig):
    """SkyRL's settings, and `environment.skyrl_gym.afterstate`."""

    environment: _EnvironmentConfig = field(default_factory=_EnvironmentConfig)


class Experiment(BasePPOExp):
    def get_generator(self, cfg: Config, tokenizer: object, inference_engine_client: object) -> Generator:
        model = resolve_policy_model_name(cfg)
        return Generator(cfg.generator, cfg.environment.skyrl_gym, inference_engine_client, tokenizer, model)

    def get_trainer(self, **parts: object) -> Trainer:
        return Trainer(**parts)


def _run(config: Config) -> None:
    Experiment(config).run()


def main() -> None:
    config = Config.from_cli_overrides(sys.argv[1:])
    validate_cfg(config)
    # A wrong option is reported before any model is loaded.
    open_chat(config.environment.skyrl_gym.afterstate)
    initialize_ray(config)
    ray.get(ray.remote(num_cpus=1)(_run).remote(config))


if __name__ == "__main__":
    # Ray's workers must find these classes under the module's real name.
    from afterstate.skyrl import train

    train.main()
