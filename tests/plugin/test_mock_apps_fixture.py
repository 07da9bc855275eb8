USERS_TEST = """
    import requests

    def test_both_clients_reach_one_world(cle_mock_apps):
        apps = cle_mock_apps("mail")
        assert apps.http.post("/mail/drafts", json={"subject": "Hello"}).status_code == 200
        listed = requests.get(f"{apps.url}/mail/drafts", headers={"Authorization": f"Bearer {apps.token}"})
        assert [draft["subject"] for draft in listed.json()["items"]] == ["Hello"]

    def test_the_next_test_starts_afresh(cle_mock_apps):
        assert cle_mock_apps("mail").http.get("/mail/drafts").json()["items"] == []
        assert cle_mock_apps("tracker", sample=True).http.get("/tracker/issues").json()["items"]
"""


def test_an_ordinary_test_gets_apps_in_its_own_process(project):
    project.write({"test_mine.py": USERS_TEST})
    run = project.pytest()
    assert run.outcomes == "..", run.output
