"""A fictional web shop: one release out, a fix in review whose CI is red, and a change that waits for you."""

from cle_services import Client

YOU, DANA, LEE = "you@company.example", "dana@company.example", "lee@company.example"
FILES = {
    "README.md": "# Web shop\n",
    "CODEOWNERS": "* dana@company.example\n/src/ @checkout\n",
    "src/cart.py": "def total(prices, discount):\n    return sum(prices)\n",
}


def seed(api: Client) -> None:
    shop = {"repository": "shop"}
    dana, lee = api.acting_as(DANA).at("2026-02-16T10:00:00Z"), api.acting_as(LEE).at("2026-02-26T14:00:00Z")
    dana.create_repository(name="shop", description="The web shop.")
    dana.create_team(name="checkout", members=[DANA, YOU])
    no_prints = {"path": "src/cart.py", "lacks": "print(", "message": "T201 print found"}
    dana.create_workflow(name="ci", jobs=[{"name": "lint", "expect": [no_prints]}, {"name": "test"}], **shop)
    dana.create_workflow(name="load", triggers=["manual"], jobs=[{"name": "soak", "external": True}], **shop)
    files = [{"path": path, "text": text} for path, text in FILES.items()]
    dana.commit_changes(branch="main", message="Add the cart", changes=files, **shop)
    dana.create_protection_rule(pattern="main", required_approvals=1, required_checks=["ci/lint", "ci/test"], **shop)
    dana.create_tag(name="v1.0", **shop)
    dana.create_release(tag="v1.0", title="First release", **shop)
    dana.upload_asset(release=1, file={"filename": "checksums.txt", "text": "shop.tar 5d41402a\n"})
    dana.publish_release(release=1)
    dana.create_environment(name="staging", **shop)
    dana.create_environment(name="production", refs=["v*"], approvers=[DANA, YOU], **shop)
    dana.deploy_ref(environment=1, ref="main")
    lee.deploy_ref(environment=2, ref="v1.0")
    lee.dispatch_workflow(workflow=2, branch="main")

    fix = "def total(prices, discount):\n    print(discount)\n    return sum(prices) - discount\n"
    proposals = [
        ("fix/totals", "Subtract the discount", {"path": "src/cart.py", "text": fix}),
        ("docs/returns", "Explain returns", {"path": "docs/returns.md", "text": "Return within 30 days.\n"}),
    ]
    for branch, title, change in proposals:
        lee.create_branch(name=branch, **shop)
        lee.commit_changes(branch=branch, message=title, changes=[change], **shop)
        lee.open_pull_request(source=branch, title=title, **shop)
    dana = dana.at("2026-02-27T09:00:00Z")
    dana.comment_on_line(pull_request="shop-1", path="src/cart.py", line=2, body="Left from debugging?", suggestion="")
    dana.submit_review(pull_request="shop-2", verdict="approve")
    lee.at("2026-02-27T11:00:00Z").create_comment(pull_request="shop-1", thread=1, body="Yes, that can go.")
