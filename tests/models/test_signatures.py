"""What an editor shows of the models and the layers."""

import inspect
import re

import pytest

from kerasforecast import layers, models
from kerasforecast.models.influence.heat import add_heat
from kerasforecast.models.registry import registry
from kerasforecast.models.sensors.ends import Ends

PUBLIC = [Ends, add_heat, *(getattr(module, name) for module in (models, layers) for name in module.__all__)]


@pytest.mark.parametrize("public", PUBLIC, ids=lambda public: public.__name__)
def test_every_argument_is_named_and_described(public):
    described, example = public.__doc__.split("Args:")[1].split("Example:")
    names = set(re.findall(r"\w+", " ".join(re.findall(r"^ +([\w, *]+):", described, re.MULTILINE))))
    is_bare_layer = inspect.isclass(public) and "__init__" not in vars(public)
    signature = inspect.signature(public.__init__ if inspect.isclass(public) else public)
    assert names == ({"kwargs"} if is_bare_layer else signature.parameters.keys() - {"self"})
    assert f"{public.__name__}(" in example


@pytest.mark.parametrize("name", registry("sensors"))
def test_a_sensor_model_takes_the_arguments_of_ends_with_their_defaults(name):
    own = inspect.signature(registry("sensors")[name].build).parameters
    for shared in inspect.signature(Ends).parameters.values():
        assert own[shared.name].default == shared.default
