"""Measuring how well a Reversi player entertains, as Yaguchi and Iima (CoG 2020) do."""
