"""The language server gives the real reason why a measured claim is due."""

from editor import Editor


def test_a_claim_that_is_not_load_bearing_is_not_called_so(vault):
    measured = ("--measured", "--evidence", "the dashboard")
    wrong = vault.add("The billing API listens on port 8443.", *measured)
    vault.add("The firewall lets the billing API's port 8443 through.", "--to", "a.md", *measured)
    vault.now = "2026-07-03T12:00:00Z"
    vault.run("supersede", wrong["id"], "The billing API listens on port 9443.", *measured)
    assert [item["why_due"] for item in vault.items("due")] == ["repeats_buried"]

    editor = Editor(vault).start()
    (remark,) = editor.open("a.md").diagnostics()
    editor.request("shutdown")
    assert editor.stop() == 0
    assert remark["code"] == "due"
    assert "repeats a value that was wrong" in remark["message"]
