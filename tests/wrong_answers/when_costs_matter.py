def each_case(p, amount):
    """outweigh a small chance"""
    return p > 0.5


def each_case(p, amount):
    """Only a negative can be a false alarm"""
    return p * amount > 1


def one_threshold(p, amount):
    """the same threshold"""
    return p > 1 / (1 + amount)


def one_threshold(p, amount):
    """at the mean amount"""
    return p > 1 / (1 + np.median(amount))


def amounts_alone(p, amount):
    """breaks even"""
    return amount > amount.mean()


def amounts_alone(p, amount):
    """the same chance"""
    return amount > (1 - p) / p
