def parzen_loss(z, y, cost, K):
    """is safe"""
    return np.mean(cost * np.where(y, K(z), K(-z)))


def parzen_loss(z, y, cost, K):
    """Average over the cases"""
    return np.sum(cost * np.where(y, K(-z), K(z)))


def parzen_loss(z, y, cost, K):
    """its own cost"""
    return np.mean(cost) * np.mean(np.where(y, K(-z), K(z)))


def quadratic_slope(z, y, cost):
    """lowers only a positive's loss"""
    return cost * np.where(y, (1 - z) ** 2, (1 + z) ** 2) / 8


def quadratic_slope(z, y, cost):
    """a mean, not a sum"""
    return cost * np.where(y, -((1 - z) ** 2), (1 + z) ** 2) * 3 / 8


def quadratic_slope(z, y, cost):
    """k1 at -z for a positive"""
    return np.where(y, -cost, cost) * 3 * (1 + z) ** 2 / 8 / len(y)


def train_line(x, y, cost):
    """Does the loss get the costs"""
    line = torch.nn.Linear(2, 1)
    for weights in line.parameters():
        torch.nn.init.zeros_(weights)
    optimizer = torch.optim.Adam(line.parameters(), lr=0.05)
    for _step in range(300):
        optimizer.zero_grad()
        BayesRiskLoss(fp_cost=1, fn_cost=1)(line(x), y).backward()
        optimizer.step()
    return line


def train_line(x, y, cost):
    """and then step"""
    line = torch.nn.Linear(2, 1)
    for weights in line.parameters():
        torch.nn.init.zeros_(weights)
    BayesRiskLoss()(line(x), y, fp_cost=cost, fn_cost=cost).backward()
    return line
