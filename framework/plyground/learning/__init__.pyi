"""The public names. `__init__.py` reads this file, and imports each name on first use."""

from .environments.against import gymnasium_env as gymnasium_env
from .environments.two_agents import pettingzoo_env as pettingzoo_env
from .run import train as train
from .training import Training as Training
from .translator import Translator as Translator
