class ObjectNotFound(Exception):
    pass
