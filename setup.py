"""The one extension is optional: where it cannot be compiled, the same work is done in Python."""

from setuptools import Extension, setup

speedups = Extension(
    "sandkeeper.adapters._speedups", ["src/sandkeeper/adapters/_speedups.c"], optional=True, py_limited_api=True
)
setup(ext_modules=[speedups], options={"bdist_wheel": {"py_limited_api": "cp311"}})
