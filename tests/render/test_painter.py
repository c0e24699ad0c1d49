from reportgen.render.painting.drawing import Axis, Drawing, Layer
from reportgen.render.processes import RenderProcesses

LINE = Drawing("half", 2, Axis("x"), Axis("y"), [Layer("line", [-1, 2], [-3, 4])])
NAMES = Axis(categories=["가", "b"])
OTHERS = [
    Drawing("full", 1, Axis("n", "log"), Axis("m", "log"), [Layer("dots", [1, 900], [1, 900])]),
    Drawing(
        "third", 3, Axis(), NAMES, [Layer("bars", [1, -2], [0, 1], labels=["1", "-2"])], dpi=90
    ),
    Drawing("half", 2, NAMES, NAMES, [Layer("heat", grid=[[1, 0.5], [0.5, 1]])]),
    Drawing("half", 2, Axis(), Axis(), [Layer("steps", [0, 1, 2], [3, 4]), Layer("across", y=[1])]),
    Drawing("half", 2, Axis(), Axis(), [Layer("band", [0, 1], [0, 1], more=[2, 3])]),
]


def test_a_chart_is_the_same_whatever_was_painted_before_it():
    drawings = [LINE, *(each for other in OTHERS for each in (other, LINE))]
    with RenderProcesses() as processes:
        pictures, _ = processes.worker("painter").call("paint_all", dict(enumerate(drawings)), [])
    assert len({pictures[at] for at in range(0, len(drawings), 2)}) == 1
    assert len(set(pictures.values())) == 1 + len(OTHERS)
