"""The search page, the HTTP API, and the hand-off from `zsvmr locate`.

`discovery` and `client` are what the command line imports, so they and this file load no web framework.
"""
