import pytest

from robo_ml.errors import InputError
from robo_ml.messages.catalogue import wiring
from robo_ml.replay.parameters import load_settings

CLEAN = "/**:\n  ros__parameters:\n    save_period: 10.0\n    freeze: true\n    base_frame: '7'\n"


def load(tmp_path, text):
    (path := tmp_path / "p.yaml").write_bytes(text.encode())
    return load_settings(wiring("obstacles"), path)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("10.0", "10").replace("'7'", "7").replace("true", "Yes"),
        CLEAN.replace("10.0", "1e1"),
        CLEAN.replace("/**", "obstacle_classifier"),
        CLEAN.replace("/**", "/robot/obstacle_classifier"),
        CLEAN.replace("/**", "/**/obstacle_classifier"),
        "robot:\n" + "".join(f"  {line}\n" for line in CLEAN.replace("/**", "obstacle_classifier").splitlines()),
        CLEAN + "    use_sim_time: true\n    doors_file: x\n    max_particles: 5\n",
        CLEAN + "amcl:\n  ros__parameters:\n    freeze: false\n",
    ],
)
def test_a_file_as_people_type_it_gives_the_clean_files_settings(tmp_path, text):
    expected = wiring("obstacles").settings(save_period=10.0, freeze=True, base_frame="7")
    assert load(tmp_path, text) == load(tmp_path, CLEAN) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("freeze", "Freez"), "line 4.*nearest is 'freeze'"),
        (CLEAN.replace("10.0", "10,5"), "line 3.*must be a number"),
        (CLEAN.replace("10.0", "[[1]]"), "line 3.*flat list"),
        (CLEAN.replace("ros__", "ros_"), "nothing for our nodes"),
        (CLEAN + CLEAN.replace("/**", "obstacle_clasifier"), "ours is 'obstacle_classifier'"),
        (CLEAN.replace("/**", "/a/obstacle_classifier") + CLEAN.replace("/**", "/b/obstacle_classifier"), "/a, /b"),
        ("", "nothing for our nodes"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, text)
