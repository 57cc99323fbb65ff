"""Run migrate over real releases from PyPI. See docs/ecosystem.md."""
