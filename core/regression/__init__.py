"""Regression matches: seeded games, and what is expected of them.

`suite` says what is expected, `checks` plays and judges, `recordings` keeps the playthroughs, and
`junit` reports to CI. The `regress` command and the pytest plugin are both thin layers over these.
"""
