import json
import os
import shutil

import pytest
from samples import ROOT

import helly_solver as hs

WARMUTH, POWERSET = ROOT / "instances/warmuth.json", ROOT / "instances/powerset.json"


@pytest.fixture
def output(tmp_path):
    return tmp_path / "out.jsonl"


def read_lines(path):
    return list(map(json.loads, path.read_text().splitlines()))


@pytest.mark.parametrize("is_distributed", [False, True])
def test_batch_records_and_retries_errors_and_resumes(helly, scheduler_address, tmp_path, output, is_distributed):
    (invalid := tmp_path / "invalid.json").write_text("{")
    files, options = [WARMUTH, invalid, POWERSET], ["--output", output]
    options += ["--scheduler", scheduler_address] if is_distributed else []
    run = helly("batch", "vc", *files[:2], *options)
    assert (run.status, "invalid.json" in run.err) == (2, True)
    first_text = output.read_text()
    output.write_text(first_text + '{"file": "trunc')
    assert helly("batch", "vc", *files, *options).status == 2
    assert output.read_text().startswith(first_text)
    lines = {line["file"]: line for line in read_lines(output)}
    assert [lines[str(file)].get("value", "error" in lines[str(file)]) for file in files] == [2, True, 4]
    assert len(read_lines(output)) == 4
    shutil.copy(WARMUTH, invalid)
    assert (helly("batch", "vc", *files, *options).status, len(read_lines(output))) == (0, 5)
    assert "another query" in helly("batch", "star", *files, *options).err


def test_batch_does_not_change_an_unrelated_file(helly, output):
    output.write_text("my notes")
    assert (helly("batch", "vc", WARMUTH, "--output", output).status, output.read_text()) == (2, "my notes")


def test_batch_repeats_changed_and_stopped_files(tmp_path, output):
    file = tmp_path / "class.json"
    assert "error" in hs.batch("vc", str(file), output)[0]
    hs.write(hs.families.warmuth(), file)
    assert hs.batch("vc", file, output, time_limit=0)[0]["status"] == "stopped"
    assert [hs.batch("vc", file, output)[0]["value"] for _ in range(2)] == [2, 2]
    hs.write(hs.families.powerset(4), file)
    assert hs.batch("vc", file, output)[0]["value"] == 4
    assert len(read_lines(output)) == 4


def test_batch_repeats_a_stopped_file_with_another_engine(output):
    for engine in ("sat", "search"):
        assert hs.batch("vc", WARMUTH, output, time_limit=0, engine=engine)[0]["asked"]["engine"] == engine


def test_batch_repeats_the_lines_of_release_0_1_0(output):
    [line] = hs.batch("net", WARMUTH, output, eps="1/2")
    old_line = {key: value for key, value in line.items() if key != "statistics"}
    output.write_text(json.dumps(old_line | {"value": 99, "asked": {"query": "net", "eps": "0.5"}}) + "\n")
    assert hs.batch("net", WARMUTH, output, eps="1/2")[0]["value"] == line["value"]


@pytest.mark.parametrize("is_distributed", [False, True])
def test_batch_reads_a_pipe_on_every_run(local_cluster, output, is_distributed):
    cluster, values = local_cluster if is_distributed else None, []
    for file in (WARMUTH, POWERSET):
        read_end, write_end = os.pipe()
        os.write(write_end, file.read_bytes())
        os.close(write_end)
        os.dup2(read_end, 987)  # the same path in both runs, as with <(...)
        try:
            values += [line["value"] for line in hs.batch("vc", "/dev/fd/987", output, cluster=cluster)]
        finally:
            os.close(read_end), os.close(987)
    assert values == [2, 4]


def test_batch_time_limit_covers_reading(tmp_path, output):
    read_end, write_end = os.pipe()
    try:
        lines = hs.batch("vc", [f"/dev/fd/{read_end}", tmp_path / "missing.json"], output, time_limit=0.5)
    finally:
        os.close(read_end), os.close(write_end)
    assert [line.get("status") for line in lines] == ["stopped", None]


@pytest.mark.parametrize(
    ("query", "keywords"),
    [
        ("littlestone", {"engine": "sat"}),
        ("net", {"eps": 7}),
        ("net", {}),
        ("vc", {"unknown": 1}),
        ("vc", {"format": "unknown"}),
        ("vc", {"time_limit": -1}),
        ("teach", {"min": True, "concept": "1"}),
    ],
)
def test_batch_rejects_a_usage_error_before_any_work(output, query, keywords):
    with pytest.raises(hs.InputError):
        hs.batch(query, WARMUTH, output, **keywords)
    assert not output.exists()


def test_reading_options_and_list_files_identify_the_query(helly, tmp_path, output):
    (sample := tmp_path / "sample.txt").write_text("1=1,2=1,3=1,4=1")
    arguments = ["batch", "witness", WARMUTH, "--sample", f"@{sample}", "--output", output]
    assert [helly(*arguments).status for _ in range(2)] == [0, 0]
    assert "another query" in helly(*arguments, "--format", "json").err
    sample.write_text("1=1,2=1,3=1,5=1")
    assert "another query" in helly(*arguments).err
    assert len(read_lines(output)) == 1


def test_batch_protects_its_inputs(tmp_path, output):
    (file := tmp_path / "empty.json").touch()
    os.link(file, output)
    with pytest.raises(hs.InputError, match="input file"):
        hs.batch("vc", file, output)
    assert file.read_bytes() == b""


def test_batch_appends_to_a_descriptor(output):
    output.write_text("a log\n")
    with output.open("a") as stream:
        hs.batch("vc", WARMUTH, f"/dev/fd/{stream.fileno()}")
    assert output.read_text().startswith('a log\n{"file": ')


def test_checkpoint_does_not_replay_the_line_of_a_changed_file(scheduler_address, tmp_path, output, caplog):
    values = []
    for instance in (WARMUTH, POWERSET):
        shutil.copy(instance, file := tmp_path / "instance.json")
        with hs.Cluster(scheduler_address, checkpoint=tmp_path / "checkpoint") as cluster:
            values += [line["value"] for line in hs.batch("vc", file, output, cluster=cluster)]
    assert values == [2, 4] and "checkpoint has no effect" in caplog.text
