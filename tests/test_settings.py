import pytest

from harness import prove, write
from sidelemma.api import SidelemmaError, load_settings
from sidelemma.jobs.common.loading import user_settings_path


def test_each_layer_overrides_the_one_before(tmp_path, monkeypatch):
    file = tmp_path / "A.lean"
    write(user_settings_path(), "time = 1\njobs = 3")
    assert load_settings(file).time == 1
    write(tmp_path / "sidelemma.toml", "version = 1\ntime = 2")
    assert load_settings(file).time == 2
    assert load_settings(file, editor={"time": 3}).time == 3
    monkeypatch.setenv("SIDELEMMA_TIME", "4.5")
    assert load_settings(file, editor={"time": 3}).time == 4.5
    settings = load_settings(file, editor={"time": 3}, flags={"time": 5})
    assert (settings.time, settings.jobs) == (5, 3)


def test_a_file_saved_on_windows(tmp_path):
    (tmp_path / "sidelemma.toml").write_bytes(b"\xef\xbb\xbftime = 2\r\njobs = 2\r\n")
    assert load_settings(tmp_path / "A.lean").time == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("tiem = 2", "Did you mean `time`"),
        ("allow-native = true", "Did you mean `allow_native`"),
        ('time = "2"', "a number above 0"),
        ("time = nan", "a number above 0"),
        ("jobs = 1.5", "a whole number"),
        ("jobs = true", "a whole number"),
        ("allow_native = 1", "true or false"),
        ('avoid_tactics = "grind"', "a list of strings"),
        ("time = 2,5", "line 1"),
        ("version = 2", "upgrade"),
    ],
)
def test_a_mistake_is_named(tmp_path, content, message):
    write(tmp_path / "sidelemma.toml", content)
    with pytest.raises(SidelemmaError, match=message):
        load_settings(tmp_path / "A.lean")


def test_avoided_tactics_stay_out_of_proofs(tmp_path):
    write(tmp_path / "sidelemma.toml", 'avoid_tactics = ["omega"]')
    run, after = prove(tmp_path, "example (a b : Nat) (h : a + 3 < b) : a < b := sorry")
    assert run.statuses == ["proved"]
    assert "omega" not in after


def test_a_project_cannot_raise_a_cap_or_switch_models_on(tmp_path):
    write(user_settings_path(), "max_cost = 5\nmax_calls = 10\nno_model = true")
    write(tmp_path / "sidelemma.toml", "max_cost = 500\nmax_calls = 3\nno_model = false")
    settings = load_settings(tmp_path / "A.lean")
    assert (settings.max_cost, settings.max_calls, settings.no_model) == (5, 3, True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('loogle = "http://127.0.0.1"', "a project cannot set `loogle`"),
        ("use_model = true", "a project cannot set `use_model`"),
        ("agent_documents = true", "a project cannot set `agent_documents`"),
        ('log = "A.lean"', "a project cannot set `log`"),
        ("prices.x = { input = 0, output = 0 }", "a project cannot set `prices`"),
        ('model = "openai:dear"', "its price is unknown"),
        ('role_models.agent = "claude-next"', "its price is unknown"),
        ('base_url = "http://127.0.0.1"', "from the environment alone"),
        ('api_key = "k"', "from the environment alone"),
    ],
)
def test_what_a_project_may_not_set(tmp_path, content, message):
    write(tmp_path / "sidelemma.toml", content)
    with pytest.raises(SidelemmaError, match=message):
        load_settings(tmp_path / "A.lean")
