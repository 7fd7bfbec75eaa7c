"""The one extension is optional: where it cannot be compiled, the same work is done in Python."""

import sysconfig

from setuptools import Extension, setup

speedups = Extension(
    "sandkeeper.adapters._speedups", ["src/sandkeeper/adapters/_speedups.c"], optional=True, py_limited_api=True
)
# A free-threaded Python has no stable ABI to build it for.
if sysconfig.get_config_var("Py_GIL_DISABLED"):
    setup()
else:
    setup(ext_modules=[speedups], options={"bdist_wheel": {"py_limited_api": "cp311"}})
