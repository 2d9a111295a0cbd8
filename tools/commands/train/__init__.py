"""Train a model, and save it for a bot to load.

example:
  sparring train td-entertainer --size 4 --out model.npz
"""
