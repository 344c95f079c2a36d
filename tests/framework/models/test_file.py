"""A model's file gives back what was saved, and a bad one is refused."""

import io
import json
import os
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from plyground import PlygroundError, SpecError, load_board
from plyground.models.format import MAX_BYTES, Progress, Totals
from plyground.models.saved import packed, read_model
from tests.framework.models.support import (
    FAILED,
    HEADER,
    PASSED,
    as_npy,
    new_model,
    plugin,
    rewrite,
    same_weights,
    save,
    with_weights,
)


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    return plugin(folder=tmp_path_factory.mktemp("game"))


@pytest.fixture
def saved(registry):
    return new_model("pairs", registry)


@pytest.fixture
def path(saved):
    Path("m.npz").write_bytes(packed(saved))
    return Path("m.npz")


def test_a_model_comes_back_whole_and_judges_the_same(saved, registry):
    totals = Totals(7, 80, 2.5, (Progress(1.25, "random", 0.75),))
    saved = replace(saved, totals=totals).after_match(PASSED)
    read = read_model(save("m.npz", saved, registry), "pairs", registry)

    assert (read.identity, read.totals, read.last_match) == (saved.identity, totals, PASSED)
    board = load_board("pairs", registry=registry).play("2")
    before, after = (each.latest.judge([board], [board.legal_moves()]) for each in (saved, read))
    assert (before[0].tolist(), before[1]) == (after[0].tolist(), after[1])


def test_numpy_alone_opens_it_and_approved_weights_are_there_once(saved, registry):
    with np.load(save("m.npz", saved.after_match(PASSED), registry), allow_pickle=False) as file:
        assert json.loads(file[HEADER])["format"] == 1
        assert np.array_equal(file["latest/join"], saved.latest.weights["join"])
        assert not any(name.startswith("approved") for name in file.files)


@pytest.mark.parametrize("match", [None, FAILED, PASSED])
def test_approved_weights_give_way_only_to_others_that_pass(saved, registry, match):
    first = read_model(save("m.npz", saved.after_match(PASSED), registry), "pairs", registry)
    more = replace(first, latest=with_weights(first.latest, 1), totals=Totals(positions=900))
    more = more.after_match(match) if match else more
    read = read_model(save("m.npz", more, registry), "pairs", registry)

    assert same_weights(read.latest, more.latest)
    assert not same_weights(read.latest, saved.latest)
    best = more if match == PASSED else saved
    assert same_weights(read.approved.model, best.latest)
    assert read.approved.approval.positions == best.totals.positions


def test_a_failed_match_approves_nothing(saved, registry):
    read = read_model(save("m.npz", saved.after_match(FAILED), registry), "pairs", registry)
    assert (read.approved, read.last_match) == (None, FAILED)


@pytest.mark.parametrize("number", [np.nan, np.inf, 1e6])
def test_weights_that_have_gone_astray_are_not_saved(saved, path, registry, number):
    before = path.read_bytes()
    weights = {**saved.latest.weights, "join": saved.latest.weights["join"] + number}
    with pytest.raises(PlygroundError, match="gone astray"):
        save(path, replace(saved, latest=replace(saved.latest, weights=weights)), registry)
    assert path.read_bytes() == before


class MakesAFolder:
    def __reduce__(self):
        return os.mkdir, ("ran",)


def plain_npz():
    content = io.BytesIO()
    np.savez(content, weights=np.zeros(3))
    return content.getvalue()


@pytest.mark.parametrize(
    "content", [b"", b"notes\n", pickle.dumps(MakesAFolder()), plain_npz()], ids=range(4)
)
def test_what_is_no_model_is_called_that(path, registry, content):
    path.write_bytes(content)
    with pytest.raises(SpecError, match=r"m.npz is not a model; .*`plyground train`"):
        read_model(path, "pairs", registry)
    assert not Path("ran").exists()


@pytest.mark.parametrize("name", ["missing.npz", "."])
def test_no_file_at_all(registry, name):
    with pytest.raises(SpecError, match="cannot read"):
        read_model(Path(name), "pairs", registry)


def test_no_cut_and_no_changed_byte_gives_other_weights_or_a_crash(saved, path, registry):
    whole = path.read_bytes()
    for at in range(60, len(whole), len(whole) // 20):
        path.write_bytes(whole[:at])
        with pytest.raises(SpecError, match="damaged or cut short"):
            read_model(path, "pairs", registry)
    for at in range(0, len(whole), len(whole) // 60):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
        try:
            read = read_model(path, "pairs", registry)
        except SpecError:
            continue
        assert same_weights(read.latest, saved.latest)  # the byte was a date, or the like


def huge_shape(array):
    content = io.BytesIO()
    header = {"descr": array.dtype.str, "fortran_order": False, "shape": (2, 7, 10**12)}
    np.lib.format.write_array_header_1_0(content, header)
    return content.getvalue()


def first_field(header):
    return header["scheme"]["fields"][0]


@pytest.mark.parametrize(
    ("member", "change"),
    [
        ("latest/join.npy", lambda array: array * np.float16("nan")),
        ("latest/join.npy", lambda array: array[1:]),
        ("latest/join.npy", lambda array: array.astype("i2")),
        ("latest/join.npy", lambda array: None),
        ("latest/join.npy", lambda array: as_npy(array)[:-2]),
        ("latest/join.npy", lambda array: as_npy(array).replace(b"}", b"(", 1)),
        ("latest/join.npy", lambda array: np.array([MakesAFolder()])),
        ("move_outputs.npy", huge_shape),
        ("move_outputs.npy", lambda array: array + 2**30),
        ("move_outputs.npy", lambda array: array - 5),
        ("move_outputs.npy", lambda array: array[:, 1:]),
        ("turn.npy", lambda array: array + 1),
        ("swap.npy", lambda array: array * 0),
        ("blank.npy", lambda array: array[1:]),
        (HEADER, lambda header: header.pop("design")),
        (HEADER, lambda header: header["design"].update(blocks=10**9)),
        (HEADER, lambda header: header["totals"].update(games=-1)),
        (HEADER, lambda header: header.update(observation_size=1)),
        (HEADER, lambda header: first_field(header).update(places={"0:X": 999})),
        (HEADER, lambda header: first_field(header).update(kind="bits", places={"9" * 12: 0})),
        (HEADER, lambda header: first_field(header).update(source="__import__")),
        (HEADER, lambda header: first_field(header).update(source="key", path=["__class__"])),
    ],
)
def test_a_part_that_is_wrong(path, registry, member, change):
    rewrite(path, member, change)
    with pytest.raises(SpecError, match=r"m.npz is damaged .*; copy it again"):
        read_model(path, "pairs", registry)
    assert not Path("ran").exists()


def test_a_later_format_is_told_from_damage(path, registry):
    rewrite(path, HEADER, lambda header: header.update(format=2, design="of another kind"))
    with pytest.raises(SpecError, match=r"format 2.*upgrade Plyground"):
        read_model(path, "pairs", registry)


def test_the_limit_holds_of_a_file_and_of_what_it_unpacks_to(path, registry):
    rewrite(path, "latest/join.npy", lambda _: bytes(MAX_BYTES))
    assert path.stat().st_size < MAX_BYTES // 100
    with pytest.raises(SpecError, match="when unpacked, is over 48 MB"):
        read_model(path, "pairs", registry)

    os.truncate(path, MAX_BYTES + 1)
    with pytest.raises(SpecError, match=r"m.npz is over 48 MB"):
        read_model(path, "pairs", registry)
