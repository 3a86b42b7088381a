"""Whatever a file says, either it has an error or its search keeps to the policy."""

from random import Random

from tests.checks.marked import analyse

POLICIES = (
    "p :=> forbidden([], knn).",
    "p :=> only([dt, rf]).",
    "only([dt]).",
    "s :=> risky. p : risky => forbidden([features], classification).",
    "s :=> risky. p : risky -> mandatory([normalization], classification).",
    "p : ~(safe) => forbidden([], rf).",
    "p :=> mandatory_order([normalization, features], classification).",
    "p : operator(classification, A), A \\= dt => forbidden([features], A).",
)
CONCLUSIONS = [
    "risky",
    "-risky",
    "safe",
    "undercut(p)",
    "-p",
    "-s",
    "undercut(hc3)",
    "only([knn])",
    "only([rf])",
    "-only([dt, rf])",
    "-only([dt])",
    "-forbidden([], knn)",
    "mandatory([features], dt)",
    "mandatory([pca], classification)",
    "forbidden([standard], rf)",
    "forbidden([normalization], knn)",
    "-forbidden([features], dt)",
    "mandatory_order([features, normalization], dt)",
    "-operator(classification, dt)",
    "operator(regression, dt)",
    "operator(regression, knn)",
    "step(regression)",
]
LABELS = ("a", "b", "hc2", "hc3")


def statement(rng):
    one, other, label = rng.choice(CONCLUSIONS), rng.choice(CONCLUSIONS), rng.choice(LABELS)
    return rng.choice(
        [
            f"{one}.",
            f"{label} :=> {one}.",
            f"{label} :=> {one}.",
            f"{label} : {other} => {one}.",
            f"{label} : {rng.choice(['risky', other])} -> {one}.",
            f"conflict([{one}], [{other.lstrip('-')}]).",
            f"sup({label}, {rng.choice([*LABELS, 'hc4', 'p', 's'])}).",
        ]
    )


def test_no_statement_gets_round_a_policy():
    rng, sound = Random(0), 0
    for policy in POLICIES:
        alone = analyse({"main.hamlet": 'use("space.hamlet").', "policy.hamlet": policy}).space
        for _ in range(60):
            rules = 'use("space.hamlet"). ' + " ".join(statement(rng) for _ in range(rng.randint(1, 4)))
            analysis = analyse({"main.hamlet": rules, "policy.hamlet": policy})
            if analysis.ok:
                sound += 1
                space = analysis.space
                tried = {(steps, name) for name in space.algorithms for steps in space.allowed(name).first(100)}
                assert all(steps in alone.allowed(name) for steps, name in tried), (policy, rules)
    assert sound > 100
