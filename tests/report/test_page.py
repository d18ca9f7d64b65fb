import json

import numpy as np

from keeptrack.report.page import embedded_json, rounded


def test_embedded_json_cannot_end_its_script_and_holds_no_nan():
    text = embedded_json(
        {"name": "</script><!--", "values": np.array([1, np.nan]), "pair": (np.int64(2), np.inf)}
    )
    assert "<" not in text
    assert json.loads(text) == {"name": "</script><!--", "values": [1, None], "pair": [2, None]}


def test_rounding_keeps_small_differences_between_large_values():
    assert rounded(np.array([1000.00123456, 1000.00298765]), digits=2).tolist() == [1000.00123, 1000.00299]
