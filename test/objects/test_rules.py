import numpy as np
import pytest

from depthseg_ros.bundle.folder import Bundle
from depthseg_ros.classes import Classes
from depthseg_ros.errors import InputError
from depthseg_ros.objects.rules import SceneRules, named_classes
from depthseg_ros.parameters import StreamParameters


def roles(members, **parameters):
    rules, names = SceneRules.for_classes(members, StreamParameters(**parameters)), list(members)
    tables = rules.is_thing, rules.is_ground, rules.is_kept_off
    return [{names[label] for label in np.flatnonzero(table)} for table in tables]


def members_of(model, choice=None):
    return Classes(Bundle(model).model, choice).members


def test_the_shipped_classes():
    things, ground, _ = roles(members_of("indoor"))
    assert things >= {"chair", "person", "table", "box"}
    assert not things & {"wall", "floor", "ceiling", "window", "floor mat"}
    assert ground == {"floor", "floor mat"}
    things, ground, kept_off = roles(members_of("outdoor"))
    assert things >= {"person", "rider", "car", "bicycle"}
    assert not things & {"road", "building", "vegetation", "sky", "fence"}
    assert ground == {"road", "sidewalk"}
    assert {"terrain", "person"} <= kept_off


@pytest.mark.parametrize("name", ["refrigerator", "Refrigerator", "refridgerator"])
def test_refrigerator_may_be_spelt_either_way(name):
    members = members_of("indoor")
    things, _, kept_off = roles(members, object_classes=name, keep_off_classes=[name])
    assert things == kept_off == {"refridgerator"}
    assert named_classes("mask_classes", f"wall, {name}", list(members)) == [0, 23]


def test_merged_classes_go_by_their_members():
    assert roles(members_of("outdoor", "navigation")) == [
        {"person", "vehicle"},
        {"ground"},
        {"keep off", "person", "vehicle"},
    ]
    german = {"Boden": ["floor", "floor mat"], "Mensch": ["person"], "Rest": "*"}
    assert roles(members_of("indoor", german)) == [{"Mensch"}, {"Boden"}, {"Mensch"}]


def test_a_users_own_classes_are_things_unless_their_names_say_otherwise():
    members = {name: [name] for name in ("_background_", "Floor", "pallet", "free_space", "puddle")}
    assert roles(members) == [{"pallet"}, {"Floor", "free_space"}, {"puddle"}]
    things, _, kept_off = roles(
        members, object_classes=["puddle"], keep_off_classes="pallet, floor"
    )
    assert (things, kept_off) == ({"puddle"}, {"pallet", "Floor"})
    with pytest.raises(InputError, match=r"object_classes: \['palet'\] is not among"):
        roles(members, object_classes="palet")
