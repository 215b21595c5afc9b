def bayes_rule(p, fp_cost, fn_cost, tp_cost, tn_cost):
    """A dear miss"""
    return p > 0.5


def bayes_rule(p, fp_cost, fn_cost, tp_cost, tn_cost):
    """Correct decisions count too"""
    return p > fp_cost / (fp_cost + fn_cost)


def bayes_rule(p, fp_cost, fn_cost, tp_cost, tn_cost):
    """flips an inequality"""
    return p > (fp_cost - tn_cost) / (fp_cost - tn_cost + fn_cost - tp_cost)


def share_saved(y, decisions, fp_cost, fn_cost):
    """the cheaper trivial policy"""
    paid = np.where(y, fn_cost, fp_cost)[decisions != y].sum()
    return 1 - paid / fn_cost[y].sum()


def share_saved(y, decisions, fp_cost, fn_cost):
    """a share of 1"""
    paid = np.where(y, fn_cost, fp_cost)[decisions != y].sum()
    return 100 - 100 * paid / min(fn_cost[y].sum(), fp_cost[~y].sum())


def call_costs(bill):
    """leave even if they are called"""
    return 10 + 2 * bill, 12 * bill, 10 + 2 * bill, 0


def call_costs(bill):
    """only those who stay get the free months"""
    return 10 + 2 * bill, 12 * bill, 10 + 2 * bill + 0.7 * 12 * bill, 0


def call_costs(bill):
    """wastes two things"""
    return 10, 12 * bill, 10, 0
