import subprocess
import sys

from truecast.models.catalogue import SPECIALIST

WITHOUT_EXTRAS = """
import sys
sys.modules.update(dict.fromkeys(["numpyro", "chronos", "neuralforecast", "prophet"]))
from truecast.core.errors import InputError
from truecast.models import registry
from truecast.models.catalogue import COUNTS, PAIRED, SPECIALIST
for name in COUNTS | PAIRED:
    registry.create(name, {})
assert not {"torch", "jax"} & sys.modules.keys()
for name in SPECIALIST:
    try:
        registry.create(name, {})
    except InputError as error:
        print(error)
"""


def test_core_models_need_no_extra_and_the_others_say_how_to_install_theirs():
    messages = subprocess.check_output([sys.executable, "-c", WITHOUT_EXTRAS], text=True)
    extras = {name: entry.extra for name, entry in SPECIALIST.items() if entry.extra}
    for (name, extra), message in zip(extras.items(), messages.splitlines(), strict=True):
        assert name in message and f'pip install ".[{extra}]"' in message
