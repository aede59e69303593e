"""Test files: each action has its effect, and each expectation can be met and can fail."""

import re
import textwrap

import numpy as np
import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support import ROOT
from support.scene_files import TAP

import tuftfx as fx
from tuftfx.cli import main
from tuftfx.testing import SceneTest
from tuftfx.testing.references import References
from tuftfx.testing.script import problems_in_script, run_script
from tuftfx.testing.steps import ACTIONS, EXPECTATIONS


@pytest.fixture
def write(tmp_path):
    def write(*steps, head=TAP, name="test_tap.toml"):
        body = "".join(f"\n[[step]]\n{textwrap.dedent(step)}\n" for step in steps)
        (tmp_path / name).write_text(head + body, "utf-8")
        return tmp_path / name

    return write


def messages(path, **options):
    return [problem.message for problem in run_script(path, **options).problems]


# What holds at 1.5 s, what does not, and how that is told.
MEASURES = [
    ("count = 10", "count = 11", "expected 11 particles, but found 10"),
    ("count.min = 10", "count.min = 11", "at least 11"),
    ("count.max = 10", "count.max = 9", "at most 9"),
    (
        "count = { effect = 'still', exactly = 0 }",
        "count = { effect = 'drop', exactly = 0 }",
        "particles of 'drop', but found 10",
    ),
    (
        "count = { inside = [[0, 0], [inf, 52]], exactly = 5 }",
        "count = { inside = [[0, 0], [inf, 52]], min = 6, max = 9 }",
        "6 to 9 particles within (0, 0) to (inf, 52), but found 5",
    ),
    ("born = 15", "born = 10", "expected 10 births, but found 15"),
    ("dropped = 3", "dropped = 0", "expected 0 dropped births, but found 3"),
    ("bounds = [[49, 20], [51, 81]]", "bounds = [[49, 20], [51, 70]]", "2 of 10 particles"),
    (
        "bounds = { entity = 'net', inside = [[10, 10], [20, 10]] }",
        "bounds = { effect = 'still', inside = [[0, 0], [99, 99]] }",
        "there are none at all",
    ),
    (
        "bounds = { Rect = [49, 20, 2, 61] }",
        "count = { inside = { Rect = [0, 0, 99, 52] }, exactly = 6 }",
        "within (0, 0) to (99, 52), but found 5",
    ),
    ("hits = 5", "hits = { entity = 'floor', min = 6 }", "hits on 'floor', but found 5"),
    ("hits = { entity = 'floor', since = 1.25, exactly = 2 }", "hits = 0", "but found 5"),
    (
        "events = { message = 'wet', entity = 'floor', exactly = 5 }",
        "events = { kind = 'started', since = 1, min = 1 }",
        "'started' events, but found 0",
    ),
    (
        "bend = { entity = 'lawn', min = 29.9, max = 30.1 }",
        "bend = { entity = 'lawn', average = true, min = 16 }",
        "at least 16 degrees of average bend in 'lawn', but found 15",
    ),
    (
        "bend = { entity = 'lawn', inside = [[60, 70], [75, 70]], max = 0.1 }",
        "bend = { entity = 'lawn', inside = [[0, 0], [9, 9]], max = 90 }",
        "no blades",
    ),
    (
        "count = { entity = 'lawn', inside = [[69, 61], [77, 64]], exactly = 2 }",
        "count = { entity = 'lawn', max = 2 }",
        "tips of 'lawn', but found 3",
    ),
    ("status = 'score 7'", "status = 'score 8'", "which is 'score 7'"),
]


@pytest.mark.parametrize(("true", "false", "message"), MEASURES)
def test_a_measure_is_met_and_fails(true, false, message, write):
    path = write(f"at = 1.5\nexpect.{false}", f"expect.{true}")
    outcome = run_script(path)
    (problem,) = outcome.problems
    assert (outcome.met, message in problem.message) == (1, True), problem
    assert path.read_text().splitlines()[problem.line - 1] == f"expect.{false}"


def test_every_kind_of_expectation_is_shown_failing():
    kinds = {false.split()[0].split(".")[0] for _, false, _ in MEASURES}
    assert kinds | {"picture", "digest"} == set(EXPECTATIONS)


@pytest.mark.parametrize(("kind", "suffix"), [("picture", "png"), ("digest", "digest")])
def test_a_reference_is_needed_then_kept_then_broken(kind, suffix, write, tmp_path):
    path = write(f"at = 1\nexpect.{kind} = 'one'")
    reference = tmp_path / "references" / "test_tap" / f"one.{suffix}"
    assert "--update" in messages(path)[0]
    assert not reference.exists()
    assert run_script(path, update=True).updated == [reference]
    assert (messages(path), run_script(path, update=True).updated) == ([], [])

    kept = reference.read_bytes()
    write(f"at = 1.05\nexpect.{kind} = 'one'")
    assert str(reference) in messages(path)[0]
    assert reference.read_bytes() == kept
    reference.write_bytes(b"\xff damaged")
    assert len(messages(path)) == 1
    assert (messages(path, update=True), messages(path)) == ([], [])


def test_a_failed_picture_leaves_three_images_until_it_passes(write, tmp_path):
    good, extra = "at = 1\nexpect.picture = 'one'", "burst = {effect='drop', count=1, at=[9, 50]}"
    run_script(write(good), update=True)
    assert "pixels differ" in messages(write("at = 0.5", extra, good))[0]
    folder = tmp_path / "tuftfx-failures" / "test_tap"
    expected, actual, difference = (
        np.asarray(Image.open(folder / f"one.{kind}.png").convert("RGB"))
        for kind in ("expected", "actual", "difference")
    )
    wrong = (difference == (255, 0, 255)).all(axis=2)
    assert wrong[:, :14].sum() == wrong.sum() > 4
    assert expected[wrong].max() == 0 < actual[wrong].min()
    assert (messages(write(good)), list(folder.iterdir())) == ([], [])


def test_a_tiny_effect_that_goes_missing_from_a_large_picture_fails(tmp_path):
    test = SceneTest(fx.Scene(fx.World(), sky="black"), tmp_path / "test_dot.py", update=True)
    test.burst(fx.Effect(size=3), 1, at=(400, 300))
    test.expect_picture("dot")
    with pytest.raises(AssertionError, match="pixels differ"):
        SceneTest(fx.Scene(fx.World(), sky="black"), tmp_path / "test_dot.py").expect_picture("dot")


def test_a_picture_forgives_what_it_is_told_to(tmp_path):
    surface = pygame.Surface((40, 40), pygame.SRCALPHA)
    surface.fill((200, 100, 0), (0, 0, 10, 10))
    References(tmp_path / "t.py", update=True).expect_picture(surface, "a")
    expect = References(tmp_path / "t.py").expect_picture
    surface.fill((208, 100, 0), (0, 0, 10, 10))
    surface.fill((255, 255, 255, 0), (20, 20, 10, 10))
    surface.set_at((0, 0), "blue")
    expect(surface, "a")
    for options, message in [({"share": 0}, "1 pixels"), ({"tolerance": 7}, "100 pixels")]:
        with pytest.raises(AssertionError, match=message):
            expect(surface, "a", **options)
    with pytest.raises(AssertionError, match=r"is 20x20, but .* is 40x40"):
        expect(surface, "a", scale=0.5)


@pytest.mark.parametrize(
    "steps",
    [
        ["set.tap.Emitter.enabled = false", "wait = 1\nexpect.born = 0"],
        [
            "cut = { entity = 'lawn', inside = [[0, 0], [85, 99]], keep = 0.5 }",
            "expect.count = { entity = 'lawn', inside = [[0, 65.9], [99, 66.6]], exactly = 2 }",
            "cut = 'lawn'\nexpect.bounds = { entity = 'lawn', inside = [[0, 67.9], [99, 68.3]] }",
        ],
        ["set.tap.Emitter.generators.Rate = 30", "wait = 1\nexpect.born = 30"],
        ["set.tap.Emitter.effect = 'still'", "wait = 1\nexpect.count = {effect='still', min=10}"],
        [
            "set.tap.Emitter.effect.velocity = { between = [[9, 0], [10, 0]] }",
            "wait = 1\nexpect.bounds = [[50, 20], [60, 20]]",
        ],
        [
            """
            set.tap.Emitter = { effect = 'still', generators = { PerDistance = 1 } }
            move = { entity = 'tap', to = [[80, 20], [80, 30]], seconds = 2 }
            """,
            "wait = 1\nexpect.bounds = [[50, 20], [70, 20]]\nexpect.count = { min = 19, max = 21 }",
            "at = 3\nexpect.count = { inside = [[79, 20.5], [81, 30]], min = 9, max = 10 }",
        ],
        [
            "set.tap.Emitter.generators.PerDistance = 1",
            "wait = 0.1\nmove = { entity = 'tap', to = [90, 20] }",
            "wait = 0.1\nexpect.born = 0",
        ],
        [
            """
            remove = ['tap', 'floor']
            burst = [
                { effect = 'still', count = 3, at = [5, 5], toward = [1, 0], speed = 10 },
                { effect = { life = 0.5 }, count = [2, 2], shape.DiscShape = 3 },
            ]
            expect.count = 5
            """,
            "at = 1\nexpect.count = { inside = [[14.9, 5], [15.1, 5]], exactly = 3 }",
        ],
    ],
)
def test_an_action_changes_the_world(steps, write):
    assert messages(write(*steps)) == []
    unacted = [
        "\n".join(line for line in step.splitlines() if line.strip()[:2] in ("at", "wa", "ex"))
        for step in steps
    ]
    assert messages(write(*unacted)) != []


class Listener(fx.Scene):
    def __init__(self):
        self.world, self.heard = fx.World(), []

    def handle(self, event):
        self.heard.append((pygame.event.event_name(event.type), event.dict))


def test_input_arrives_as_pygame_would_send_it(scene_test):
    test = scene_test(scene := Listener())
    test.key_down("lshift")
    test.key("A")
    test.click((5, 6), button="right")
    test.button_down()
    test.pointer([(5, 16), (15, 16)], seconds=4 / 60)
    test.wait(1)
    test.wheel(-2)
    names, fields = zip(*scene.heard, strict=True)
    assert " ".join(names).replace("Mouse", "").replace("Button", "") == (
        "KeyDown KeyDown KeyUp Motion Down Up Down Motion Motion Motion Motion Wheel"
    )
    assert fields[1].items() >= {"key": pygame.K_a, "unicode": "A", "mod": 1}.items()
    assert fields[4] == {"pos": (5, 6), "button": pygame.BUTTON_RIGHT}
    assert [each["pos"] for each in fields[7:11]] == [(5, 11), (5, 16), (10, 16), (15, 16)]
    assert (fields[10]["rel"], fields[10]["buttons"], fields[11]["y"]) == ((5, 0), (1, 0, 0), -2)


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("expect.cuont = 1", "did you mean 'count'"),
        ("expect.count = { mni = 1 }", "did you mean 'min'"),
        ("expect.count = {}", "give a number"),
        ("expect.count = []", "`min`, `max` or both"),
        ("expect.count = true", "must be a number"),
        ("expect.count = [1, 2]", "`min`, `max` or both"),
        ("expect.count.min = 0", "could never fail"),
        ("expect.count = { min = 2, max = 1 }", "above max"),
        ("expect.count = { effect = 'dorp', min = 1 }", "did you mean 'drop'"),
        ("expect.bend = 'lawn'", "in degrees"),
        ("expect.bend = { entity = 'tap', min = 1 }", "has no GrassPatch"),
        ("expect.hits = 0", "no time has passed"),
        ("expect.bounds = [0, 0, 9, 9]", "two corners"),
        ("expect.picture = '../up'", "a short name"),
        ("expect = 3", "must be a table"),
        ("brust = 1", "did you mean 'burst'"),
        ("burst = { effect = 'drop' }", "needs count"),
        ("burst = { effect = 'drop', count = 1, sped = 1 }", "did you mean 'speed'"),
        ("cut = 'tap'", "has no GrassPatch"),
        ("cut = { entity = 'lawn', keep = 2 }", "keep: must be from"),
        ("key = 'spcae'", "did you mean 'space'"),
        ("key = 3", 'write "3"'),
        ("wait = -1", "must be from 0"),
        ("wait = 1\nat = 1", "give `at`"),
        ("wait = 2\n[[step]]\nat = 1", "already at 2 s"),
        ("set.tpa.Emitter.enabled = false", "did you mean 'tap'"),
        ("set.tap.Emiter.enabled = false", "did you mean 'Emitter'"),
        ("set.tap.Emitter.enabeld = false", "did you mean 'enabled'"),
        ("set.tap.Emitter.effect.life = -1", "at least 0"),
        ("set.tap.enabled = false", "set.ENTITY.Component.field"),
        ("set.floor.Emitter.enabled = false", "has no Emitter"),
        ("move = { entity = 'tap', to = [1, 2, 3] }", "has 3 axes"),
    ],
)
def test_a_mistake_is_told_by_test_and_by_check(step, message, write):
    path = write(step, "expect.born.max = 999")
    for problems in (run_script(path).problems, problems_in_script(path)):
        (problem,) = problems
        assert message in problem.message
        assert problem.line > TAP.count("\n")


@pytest.mark.parametrize("steps", [[], ["wait = 1"], ["expect = {}"]])
def test_a_file_with_no_expectation_is_an_error(steps, write):
    outcome = run_script(write(*steps))
    assert (len(outcome.problems), outcome.met) == (1, 0)
    assert "expects nothing" in outcome.problems[0].message


def test_check_reports_every_mistake_and_neither_runs_nor_writes(write, tmp_path):
    steps = ("wait = 86400\nkey = 'nokey'", "remove = 'tpa'\nexpect.picture = 'a'\nexpect.born = 1")
    path = write(*steps, "wiat = 1", head=TAP.replace("life = 5", "life = 5\nlief = 1", 1))
    assert [problem.place[-1] for problem in problems_in_script(path)] == ["lief", "wiat"]
    path = write(*steps, "wiat = 1")
    assert [problem.place[-1] for problem in problems_in_script(path)] == ["key", "remove", "wiat"]
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_test_finds_its_scene_as_windows_would(encoding, write, tmp_path):
    (tmp_path / "Scènes").mkdir()
    write(name="Scènes/Tap.toml")
    head = "tuftfx = 1\nscene = 'scènes\\tap.toml'\n[effects.big]\nuse = 'drop'\nsize = 9\n"
    path = write("burst = { effect = 'big', count = 2 }\nat = 0.5\nexpect.count = 7", head=head)
    path.write_bytes(path.read_text("utf-8").replace("\n", "\r\n").encode(encoding))
    assert messages(path) == []


@pytest.mark.parametrize(
    ("head", "message"),
    [
        ("scene = 'fountain'", "tuftfx = 1"),
        ("tuftfx = 1", "it has no scene"),
        ("tuftfx = 1\nscene = 'fontain'", "did you mean 'fountain'"),
        ("tuftfx = 1\nscene = 'gone.toml'", "no such file"),
        ("tuftfx = 1\nscene = 'test_tap.toml'", "names itself"),
        ("tuftfx = 1\nscene = 'fountain'\nsky = 'red'", "the test names one"),
    ],
)
def test_a_test_needs_one_scene(head, message, write):
    (found,) = messages(write("expect.count = 0", head=head))
    assert message in found


def test_the_command_runs_files_and_folders(write, tmp_path, capsys):
    good = write("at = 1\nexpect.born = 10\nexpect.digest = 'end'")
    assert [main(["test", str(good), *flag]) for flag in ([], ["--update"], [])] == [1, 0, 0]
    write("expect.born = 10", name="test_bad.toml")
    capsys.readouterr()
    assert main(["test", str(tmp_path)]) == 1
    assert capsys.readouterr().out.endswith("2 expectations met\n1 passed, 1 failed\n")
    assert [main(["test", str(tmp_path / name)]) for name in ("references", "gone.toml")] == [1, 1]


VALUES = ["0", "-1", "1e30", "nan", "true", "''", "'tap'", "[]", "[1, 2]", "[[1], 'a']", "{}"]
KEYS = ["entity", "effect", "to", "seconds", "count", "min", "inside", "since", "name", "at"]


@given(
    st.sampled_from([*ACTIONS, *(f"expect.{kind}" for kind in EXPECTATIONS), "set.tap.Emitter"]),
    st.dictionaries(st.sampled_from(KEYS), st.sampled_from(VALUES), max_size=3),
    st.sampled_from(VALUES),
)
def test_any_step_runs_or_gets_a_clear_error(tmp_path_factory, key, fields, value):
    path = tmp_path_factory.mktemp("any") / "test_any.toml"
    table = f"{{ {', '.join(map(' = '.join, fields.items()))} }}"
    for raw in (table, value):
        path.write_text(f"{TAP}[[step]]\nwait = 0.1\n{key} = {raw}\n[[step]]\nexpect.born.min = 1")
        for problem in run_script(path).problems:
            assert problem.place[0] == "step"
            assert "()" not in problem.message, "Python's own words reached the user"


def test_the_manuals_tests_pass(tmp_path):
    manual = (ROOT / "docs" / "testing.md").read_text("utf-8")
    first, second = re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)
    for text in (first, second):
        (tmp_path / "test_page.toml").write_text(text)
        assert messages(tmp_path / "test_page.toml", update=True) == []
    page = {}
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], page)
    page["test_sparks_stay_under_the_roof"](lambda w: SceneTest(w, tmp_path / "t", update=True))
    assert all(f"`{word}" in manual for word in (*ACTIONS, *EXPECTATIONS))


def test_no_hits_cannot_be_expected_of_what_is_not_a_deflector(scene_test):
    world = fx.World()
    test, gravity = scene_test(world), world.add(fx.Gravity(1))
    test.wait(0.1)
    for entity in (gravity, 99):
        with pytest.raises(ValueError, match=f"entity {entity}"):
            test.expect_hits(0, entity=entity)


def test_an_update_refuses_two_references_of_one_name(tmp_path):
    test = fx.testing.SceneTest(fx.World(), tmp_path / "test_twice.py", update=True)
    test.expect_digest("a")
    test.wait(1)
    with pytest.raises(AssertionError, match="use another name"):
        test.expect_digest("a")


@pytest.mark.parametrize(
    "burst",
    [
        "effect = { file = 'pair.toml' }",
        "effect = { Composite = { file = 'pair.toml' } }, count = 7",
        "effect = { Emitter = { effect = {}, generators = { Bursts = [[0, 7]] } } }, flip_x = true",
        "effect = { preset = 'confetti' }, count = 7",
    ],
)
def test_a_burst_takes_an_emitter_or_a_composite(burst, write, tmp_path):
    parts = (fx.Emitter(fx.Effect(), fx.Bursts((0, count))) for count in (3, 4))
    fx.save_effect(fx.Composite(*parts), tmp_path / "pair.toml")
    path = write(f"burst = {{ {burst} }}\nexpect.count = 7")
    assert (messages(path), problems_in_script(path)) == ([], [])
