import pytest

from examples.shop import make_tables
from hamlet_core.knowledge.primitives import PRIMITIVES

SHOP = """\
use("hamlet:deep"). step(classification). operator(classification, lr).
step(normalization). operator(normalization, standard). mandatory([normalization], lr).
dataset("customers.csv", "churned"). key(main, "customer_id"). metric(roc_auc). validation(time("reviewed", 2)).
table(orders, "orders.csv"). key(orders, "order_id"). link(orders, "customer_id", main). time_column(orders, "placed").
table(items, "items.csv"). link(items, "order_id", orders). static(items).
"""


@pytest.fixture(scope="session")
def tables():
    return make_tables(customers=200)


@pytest.fixture
def shop(tmp_path, tables):
    """A rule file beside its three tables."""
    for name, table in tables.items():
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    (tmp_path / "shop.hamlet").write_text(SHOP)
    return tmp_path / "shop.hamlet"


@pytest.fixture(autouse=True)
def own_registry():
    before = dict(PRIMITIVES)
    yield
    PRIMITIVES.clear()
    PRIMITIVES.update(before)
