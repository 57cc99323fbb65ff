"""The packs that ship with migrate: what changed in each library."""

# Each pack's options, so that `migrate --help` need not load the packs.
OPTIONS = {"torch": {"any-device": "Make hard-coded CUDA fall back to the CPU."}}
