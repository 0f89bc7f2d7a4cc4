"""The posted table, on the narrowest phone in use."""

from tests.staff.push.conftest import write

NAME = "Konstantin Konstantinopolsky-Preobrazhensky Wolfeschlegelsteinhausenbergerdorff"


def test_a_phone_shows_the_rank_name_and_total_first(olympiad, browser, tmp_path, pictures):
    tasks = [f"a-task-with-a-long-name-{number}" for number in range(6)]
    files = {f"tasks/day-1/{task}/task.yaml": "{baseline: 0, target: 1}" for task in tasks}
    files["Pulumi.x.yaml"] = "config: {olympiad:results: {decimals: 4, medals: {qualified: 1}}}"
    write(tmp_path, files | {"s.csv": f"seat,name,{','.join(tasks)}\n1,{NAME}{',1' * 6}\n"})
    olympiad("results", tmp_path / "out", "--scores", tmp_path / "s.csv", "-C", tmp_path)

    with browser.new_context(viewport={"width": 320, "height": 568}) as phone:
        (page := phone.new_page()).goto((tmp_path / "out/index.html").as_uri())
        page.screenshot(path=pictures / "results-on-a-phone.png")
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        rank, name, total, score = (
            page.locator(f"tbody .{cell}").first.bounding_box()
            for cell in ("rank", "who", "total", "score")
        )
    assert rank["x"] + rank["width"] <= name["x"]
    assert name["x"] + name["width"] <= total["x"] <= 320 - total["width"]
    assert total["y"] < name["y"] + 8 < name["y"] + name["height"] <= score["y"] < 568
