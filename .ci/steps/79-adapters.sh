# The verifiers and Inspect adapters on their real packages. They are installed, since that is how their hosts find them.
for host in verifiers inspect; do
  environment="$PWD/node_modules/.cache/$host"
  # The tests run in one process, which reads far less than there is to compile.
  need_environment $host "$environment" --no-compile-bytecode
  AFTERSTATE_BUILD_SERVER=0 uv pip install -q --python "$environment/bin/python" --reinstall-package afterstate-env ./clients/python
  "$environment/bin/pytest" -q "clients/python/tests/adapters/test_$host.py"
done
echo "Not run, since it needs Python 3.12 and a gigabyte of packages: test_nemo_gym.py. docs/tested.md gives the command."
