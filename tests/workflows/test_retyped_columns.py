import numpy as np

from tests.support import alarms, linear_table, study_of


def test_labels_that_are_now_read_as_numbers_have_not_drifted():
    frame = linear_table(rows=400).assign(views=np.resize(["1.4K", "2K", "900", "3M"], 400))
    _, earlier = study_of(frame[:360], models=["linear"], columns={"views": {"kind": "category"}})
    found, _ = study_of(frame, earlier, models=["linear"])
    assert found.result.data.column("views").kind == "number"
    assert not {"drift", "bad_load"} & alarms(found.result)
