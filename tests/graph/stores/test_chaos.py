from benchmarks.postgres import chaos, is_exact


def test_each_commitment_gets_one_task_through_kills_and_restarts(postgres, tmp_path):
    result = chaos(postgres, tmp_path, commitments=120, kills=4, patience=120)
    assert is_exact(result, 120), result
    assert result["crash"] == result["restart"] == 1 and result["watcher"] >= 1
