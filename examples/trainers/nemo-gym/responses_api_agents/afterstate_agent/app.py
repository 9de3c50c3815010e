"""NeMo Gym starts each server from a folder of this shape, in an environment made from its requirements.txt."""

from afterstate.nemo_gym import AfterstateAgent

if __name__ == "__main__":
    AfterstateAgent.run_webserver()
