"""Bugs that show only when `nn.DataParallel` has several devices, on any release."""
