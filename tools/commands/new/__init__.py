"""Start a plugin: a working example, with its tests.

examples:
  sparring new bot jabber
  sparring new game nim
"""
