"""A forecast mailed, held and released, through a server on loopback."""

from tests.delivery.server import mail_server
from tests.forecast.support import sales, split
from tests.nightly.project import Project


def test_a_doubled_load_is_held_until_it_is_released(tmp_path):
    past, new = split(sales(periods=61), 1)
    with mail_server(tmp_path, "starttls") as inbox:
        project = Project(tmp_path / "job", inbox)
        ahead, data = {"horizon": 3, "combine": "sum"}, {"path": "sales.csv", "max_age": "36500d"}
        project.configure(data=data, target="y", models=["auto"], forecast=ahead)
        past.to_csv(project.table, index=False)
        checked = project.invoke("check")
        assert (checked.exit_code, "4 series per shop" in checked.output) == (0, True)
        assert project.invoke("run").exit_code == 0
        for _ in range(2):
            new.to_csv(project.table, index=False, header=False, mode="a")
        assert project.invoke("run").exit_code == 4
        assert (
            project.invoke("send", after=["--release", project.folder.run().run_id]).exit_code == 0
        )
        first, alert, released = (inbox.mails[at].text for at in (0, -2, -1))
    assert "The forecast of y for Jan 2024 to Mar 2024" in first
    assert "A new period is far from its forecast [bad_load]" in alert
    assert "How the last forecast did" in released
    assert "gate.accept" in alert
    assert "gate.accept" not in released
