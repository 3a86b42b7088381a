"""Seeded random rule files, as records that the oracle reads."""

from tests.compiler.oracle import LIFT, TASK, Rule, Theory

OPERATORS = {
    "imputation": ["simple_imputer"],
    "normalization": ["standard", "minmax"],
    "features": ["pca", "select_k_best"],
    "rebalancing": [],
}
ALGORITHMS = ["dt", "knn"]
LITERALS = ["a", "b", "c", "d", "-a", "-b", "-c", "-d"]


def preferences(rng, labels, lifts=()):
    """Pairs that follow one hidden order, so that they have no cycle."""
    ranked = [*rng.sample(labels, len(labels)), *lifts]
    pairs = [sorted(rng.sample(range(len(ranked)), 2)) for _ in range(rng.randint(0, 5)) if len(labels) > 1]
    return [(ranked[high], ranked[low]) for high, low in pairs if ranked[high] in labels]


def propositional(rng):
    """Facts, strict and defeasible rules, cycles, assumptions, undercuts and declared conflicts."""
    labels = [f"r{i}" for i in range(rng.randint(3, 9))]
    rules = [Rule(None, literal, strict=True) for literal in rng.sample(LITERALS, rng.randint(0, 1))]
    for label in labels:
        other = rng.choice(labels)
        head = rng.choice([f"undercut({other})", f"-{other}"] if rng.random() < 0.15 else LITERALS)
        known = [rule.head for rule in rules if rule.head in LITERALS] or LITERALS
        premises = tuple(rng.choice(known if rng.random() < 0.7 else LITERALS) for _ in range(rng.choice([0, 0, 1, 2])))
        assumed = (rng.choice(LITERALS),) if rng.random() < 0.15 else ()
        strict = bool(premises) and rng.random() < 0.45
        rules.append(Rule(label, head, premises, assumed, strict, int(rng.random() < 0.8)))
    conflicts = [tuple(rng.sample(LITERALS, 2)) for _ in range(rng.randint(0, 2))]
    conflicts += [pair[::-1] for pair in conflicts if rng.random() < 0.5]
    return Theory(rules, preferences(rng, labels), conflicts, {TASK: ALGORITHMS})


def constraint(rng, operators):
    steps = list(operators)
    parts = [*steps, *steps, *(name for names in operators.values() for name in names)]
    kind = rng.choice(["mandatory", "forbidden", "mandatory_order"] * 4 + ["only", "ban"])
    scope = rng.choice([*ALGORITHMS, TASK])
    if kind == "only":
        return "only", tuple(rng.sample(ALGORITHMS, rng.randint(1, 2))), None
    if kind == "ban":
        return "forbidden", (), rng.choice(ALGORITHMS)
    if kind == "mandatory_order":
        return kind, tuple(rng.sample(steps, rng.randint(2, len(steps)))), scope
    return kind, tuple(dict.fromkeys(rng.sample(parts, rng.choice([1, 1, 2, 3])))), scope


def precondition(rng, operators):
    """A `requires` or an `isa`, or now and then a constraint of another kind."""
    parts = [*operators, *(name for names in operators.values() for name in names), "group", "family"]
    if (chance := rng.random()) < 0.2:
        return "isa", (rng.choice([*parts, *ALGORITHMS]), rng.choice(["group", "family"])), None
    if chance < 0.45:
        return constraint(rng, operators)
    name = rng.choice(["previous", "contains"] * 4 + ["min_features"])
    argument = 3 if name == "min_features" else rng.choice(parts)
    return "requires", (rng.choice([*parts, *ALGORITHMS, TASK]), name, argument, rng.random() < 0.5), None


def constrained(rng, constraint=constraint):
    """Constraints of each kind on steps and operators, some of them resting on a disputed premise."""
    operators = {step: OPERATORS[step] for step in rng.sample(list(OPERATORS), rng.randint(2, 4))}
    rules = [Rule("yes", "a"), Rule("no", "-a")]
    for index in range(rng.randint(1, 7)):
        head = constraint(rng, operators)
        if rng.random() < 0.1:
            rules.append(Rule(None, head, strict=True))
        else:
            premises = (rng.choice(["a", "-a"]),) if rng.random() < 0.25 else ()
            strict = bool(premises) and rng.random() < 0.3
            rules.append(Rule(f"r{index}", head, premises, (), strict, int(rng.random() < 0.8)))
    labels = [rule.label for rule in rules if rule.label]
    return Theory(rules, preferences(rng, labels, LIFT.values()), [], {**operators, TASK: ALGORITHMS})
