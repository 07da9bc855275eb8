def solve(work):
    (work.path / "locker.txt").write_text(str(work.lessons["number"]))
