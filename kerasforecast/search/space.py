"""What a search may vary: a `Range` or a tuple of choices for each setting."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import TYPE_CHECKING, Any

from kerasforecast.core.protocol import Settings, Task, TrainingConfig
from kerasforecast.core.wording import did_you_mean
from kerasforecast.errors import InputError
from kerasforecast.models.spec import ModelSpec, Range
from kerasforecast.training.settings import default_settings, make_config, search_space

if TYPE_CHECKING:
    import keras_tuner

Dimension = Range | tuple[Any, ...]


@dataclass(frozen=True)
class Candidate:
    """A model to tune. `config` is its first trial."""

    config: TrainingConfig
    space: dict[str, Dimension]
    added: Settings = field(default_factory=dict)  # see `Task.added`
    portfolio: Sequence[Settings] = ()  # see `Task.portfolio`

    def hashed(self, config: TrainingConfig) -> dict[str, Any]:
        """What a stored training is found by."""
        settings = {
            name: value for name, value in config.settings.items() if (name, value) not in self.added.items()
        }
        return replace(config, settings=settings).to_json()

    def configured(self, values: Settings) -> TrainingConfig:
        return replace(self.config, settings={**self.config.settings, **values})

    @property
    def defaults(self) -> Settings:
        return {name: self.config.settings[name] for name in self.space}

    def within_space(self, settings: Settings) -> Settings:
        """The defaults, moved as near to `settings` as the space allows."""
        varied = {
            name: nearest(each, settings[name]) for name, each in self.space.items() if name in settings
        }
        return self.defaults | varied

    def draw(self, hp: keras_tuner.HyperParameters) -> Settings:
        """Declare the space to keras-tuner, and return the values that `hp` holds."""
        return {name: _draw(hp, name, each, self.config.settings[name]) for name, each in self.space.items()}

    def encode(self, values: Settings) -> Settings:
        """The inverse of `draw`. A default from outside the space becomes its nearest point."""
        return {name: _label(each, nearest(each, values[name])) for name, each in self.space.items()}


def candidates(
    task: Task,
    models: Sequence[str | ModelSpec],
    recipe: str,
    fixed: Mapping[str, Any],
    ranges: Mapping[str, Any],
    seed: int,
    test_size: float | None,
    optimizer: Any = None,
) -> list[Candidate]:
    """The user's `fixed` settings and `ranges` each apply to those of the models that have the setting."""
    known = [default_settings(task, model, recipe) for model in models]
    names = sorted({name for settings in known for name in settings})
    for name in (*fixed, *ranges):
        if name not in names:
            hint = did_you_mean(name, names) or f" They have: {', '.join(names)}."
            raise InputError(f"None of the models has a setting {name!r}.{hint}")
        if name in fixed and name in ranges:
            raise InputError(f"{name} is given both a value and a range to search. Leave one out.")
    found = []
    for model, settings in zip(models, known, strict=True):
        config = make_config(
            task, model, recipe, {k: v for k, v in fixed.items() if k in settings}, seed, test_size, optimizer
        )
        own = {name: _typed(task, config, name, each) for name, each in ranges.items() if name in settings}
        usual = {name: each for name, each in search_space(task, model, recipe).items() if name not in fixed}
        # A user who narrows a range does not want a winner from outside it.
        start = {name: nearest(each, config.settings[name]) for name, each in own.items()}
        config = replace(config, settings=config.settings | start)
        found.append(Candidate(config, usual | own, task.added, task.portfolio.get(recipe, ())))
    return found


def parse(name: str, text: str) -> Dimension:
    """`LOW:HIGH`, `LOW:HIGH:log` or `A,B,C`."""
    if ":" not in text:
        return tuple(choice.strip() for choice in text.split(","))
    low, high, *scale = (part.strip() for part in text.split(":"))
    try:
        if scale in ([], ["log"]):
            return Range(float(low), float(high), bool(scale))
    except ValueError:
        pass
    raise InputError(f"Write the range of {name} as LOW:HIGH, LOW:HIGH:log or A,B,C, not {text!r}.")


def nearest(dimension: Dimension, value: Any) -> Any:
    if isinstance(dimension, Range):
        return min(max(value, dimension.low), dimension.high) if isinstance(value, Real) else dimension.low
    if all(isinstance(each, Real) for each in (value, *dimension)):
        return min(dimension, key=lambda choice: abs(choice - value))
    return value if value in dimension else dimension[0]


def _typed(task: Task, config: TrainingConfig, name: str, given: Any) -> Dimension:
    """A user's range, checked by the rules for a single value of that setting."""

    def checked(value: Any) -> Any:
        return make_config(task, config.spec or config.model, config.recipe, {name: value}).settings[name]

    given = parse(name, given) if isinstance(given, str) else given
    if isinstance(given, list | tuple | range) and len(given):
        return tuple(dict.fromkeys(map(checked, given)))
    if not isinstance(given, Range):
        raise InputError(f"The range of {name} must be a Range or a list of choices, not {given!r}.")
    if isinstance(config.settings[name], bool | str):
        raise InputError(f"{name} is not a number. List its choices, as in {name}=A,B.")
    low, high = checked(given.low), checked(given.high)
    if not low < high or (given.log and low <= 0):
        raise InputError(f"The range of {name} must run from low to high, and above 0 on a log scale.")
    return Range(low, high, given.log)


def _draw(hp: keras_tuner.HyperParameters, name: str, dimension: Dimension, usual: Any) -> Any:
    default = _label(dimension, nearest(dimension, usual))
    if isinstance(dimension, Range):
        declare = hp.Int if isinstance(usual, int) else hp.Float
        sampling = "log" if dimension.log else "linear"
        value = declare(name, dimension.low, dimension.high, sampling=sampling, default=default)
        return int(value) if isinstance(usual, int) else float(value)
    by_label = {_label(dimension, choice): choice for choice in dimension}
    return by_label[hp.Choice(name, list(by_label), default=default)]


def _label(dimension: Dimension, value: Any) -> Any:
    """keras-tuner's choices must be all ints, all floats or all text, and it turns True into 1."""
    is_plain = isinstance(dimension, Range) or {type(choice) for choice in dimension} in ({int}, {float})
    return value if is_plain else str(value)
