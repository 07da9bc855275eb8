def number(work):
    assert str(work.lessons["number"]) in work.text("locker.txt")
