# The SkyRL environment on the real skyrl-gym.
skyrl="$PWD/node_modules/.cache/skyrl"
need_environment skyrl "$skyrl" --no-compile-bytecode
PYTHONPATH=clients/python/src "$skyrl/bin/pytest" -q clients/python/tests/adapters/test_skyrl.py
echo "Not run, since they need torch: test_skyrl_train.py and test_verl.py. docs/tested.md gives the commands."
