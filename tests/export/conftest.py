from types import SimpleNamespace

import pytest

HOSTILE = """<script>alert(1)</script> <img src=x onerror=alert(2)>
<meta http-equiv=refresh content=0;url=//outside.invalid>

[a](javascript:alert(3)) [b](JaVa&#83;cript:alert(4)) <javascript:alert(5)>
[c](data:text/html,x) [d](//outside.invalid)
[e](file:///etc/passwd) ![pixel](https://outside.invalid/p.png)
[f](https://example.org/ "x\\" onmouseover=\\"alert(6)")

# query

{{ 7 * 7 }} \u202e ]); alert(7); //

| Left | Right |
|:--|--:|
| {} | 2 |

```"><script>alert(8)</script>
code
```
""".replace("| {} |", f"| {'wide' * 60} |")


@pytest.fixture
def shop(solo):
    """A small ledger with one of everything."""
    sdk = solo.sdk
    sdk.log("bootstrap", "A billing service", "It bills small shops.")
    redis = solo.decide("Queue jobs in Redis", "We run it already, for sessions.", paths=["src/jobs"])
    postgres = solo.decide(
        "Queue jobs in Postgres", "A job has to commit with its **invoice**.", replaces=redis
    )
    sdk.pin(postgres)
    cents = solo.decide(
        "Keep prices in cents", "Floats drift. Ask zoë@example.org.", paths=["src/money/price.py"]
    )
    solo.decide("Type everything", "It catches mistakes.", paths=["src"])
    solo.decide("金額は整数で持つ", "請求の合計が合わない。", paths=["docs/money.md"])
    question = sdk.log("open", "Do we round per line?").id
    sdk.checkpoint(thread=question, goal=["Settle rounding"], next=["Ask the accountant"])
    title = "<script>alert(0)</script> " + "long" * 40
    hostile = sdk.log(
        "decision", title, f"paths:\n  - ../../<b>/../x\n\n{HOSTILE}", thread="../../index.html"
    ).id
    return SimpleNamespace(
        clone=solo, redis=redis, postgres=postgres, cents=cents, hostile=hostile, title=title
    )
