"""A game's review, against a count made move by move."""

import numpy as np
from boards import random_game

from sparring.plugins.reversi.rules import PASS
from sparring.tools.papers.entertainer.review import Closeness, Count, review

CORNERS = {0, 5, 40, 45}


def test_reviews_count_leads_corners_and_the_watched_moves():
    for seed in range(40):
        *plies, (end, _) = random_game(6, seed)
        actions = np.array([[action for _, action in plies] + [PASS] * (seed % 3)])
        placed = [(board, action) for board, action in plies if action != PASS]
        for seat, (counts,) in enumerate(review(6, actions)):
            assert counts[Count.LEAD] == end.scores[seat] - end.scores[1 - seat]
            own = [({*board.legal_actions}, it) for board, it in placed if board.seat == seat]
            left = [it not in CORNERS for moves, it in own if moves & CORNERS and moves - CORNERS]
            assert (counts[Count.CORNER_OPEN], counts[Count.CORNER_LEFT]) == (len(left), sum(left))
            last = [board for board, _ in placed[-3:-1] if board.seat == seat]
            assert counts[Count.WATCHED] == sum(len(board.legal_actions) > 1 for board in last)


def test_figures_are_weighted_and_measured_from_the_margin():
    reviews = np.array([[-2, 1, 1, 0, 0, 0], [0, 2, 0, 0, 0, 0], [3, 0, 0, 0, 0, 0]])
    figures = Closeness.of(reviews, np.array([2.0, 1.0, 1.0]), margin=2)
    assert (figures.ties, figures.under_3, figures.under_5) == (50, 75, 75)
    assert (figures.negligence_at_once, figures.corners_declined) == (0.5, None)
