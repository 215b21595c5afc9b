def chance_of_relative(size, share):
    """not its own relative"""
    return 1 - (1 - share) ** size


def chance_of_relative(size, share):
    """One relative is in training"""
    return 1 - share ** (size - 1)


def by_group(groups, share, stream):
    """Draw groups, not rows"""
    return stream.random(len(groups)) < share


def by_date(dates, share):
    """Testing starts in month"""
    return np.arange(len(dates)) >= (1 - share) * len(dates)


def by_date(dates, share):
    """about a quarter"""
    return dates > np.quantile(dates, share)
