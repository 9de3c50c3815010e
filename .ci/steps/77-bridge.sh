need_python
mypy --config-file bridge/mypy.ini bridge
