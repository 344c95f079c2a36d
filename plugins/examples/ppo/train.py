"""Train a Connect Four player by masked PPO, and save it beside this file."""

from pathlib import Path

from sb3_contrib import MaskablePPO

from plyground.learning import gymnasium_env

with gymnasium_env("connect4", opponent="random") as env:
    model = MaskablePPO("MlpPolicy", env, n_epochs=4, learning_rate=0.002, gamma=0.8, seed=1)
    model.learn(total_timesteps=20_000)
model.save(Path(__file__).with_name("model.zip"))
