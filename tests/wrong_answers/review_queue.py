def review_worth(p, loss, profit, fee, catch):
    """you would refuse anyway"""
    return catch * p * loss - fee


def review_worth(p, loss, profit, fee, catch):
    """slip through"""
    return np.minimum(p * loss, (1 - p) * profit) - fee


def review_band(loss, profit, fee, catch):
    """ties with refusing"""
    return fee / (catch * loss), 1 - fee / profit


def to_review(worth, count):
    """Idle staff"""
    return np.argsort(-worth)[:count]


def to_review(worth, count):
    """save most"""
    return np.flatnonzero(worth > 0)[:count]
