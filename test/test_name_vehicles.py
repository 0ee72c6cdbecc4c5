import numpy as np

from tools.name_vehicles import NAMED, Box, named

ROAD, VEHICLE, LIVING = range(3)


def names_along(row, labels, *boxes):
    ids = named(labels, boxes, labels == VEHICLE, labels == LIVING, first_id=3)
    return [("road", "vehicle", "living", *NAMED)[index] for index in ids[row]]


def test_a_vehicle_is_named_where_the_boxes_are_sure_and_agree():
    labels = np.array([[ROAD, VEHICLE, VEHICLE, VEHICLE, VEHICLE]], np.uint8)
    bus, doubtful_truck = Box("bus", 0.99, 0, 0, 3, 1), Box("truck", 0.6, 2, 0, 4, 1)
    assert names_along(0, labels, bus, doubtful_truck) == ["road", "bus", *["vehicle"] * 3]


def test_a_rider_sits_on_two_wheels_and_a_walker_touches_no_vehicle():
    labels = np.array([[LIVING] * 3, [VEHICLE, VEHICLE, LIVING], [VEHICLE, ROAD, ROAD]], np.uint8)
    people = [Box("person", 0.99, column, 0, column + 1, 2) for column in range(3)]
    motorcycle = Box("motorcycle", 0.99, 0, 1, 1, 3)
    assert names_along(0, labels, *people, motorcycle) == ["rider", "living", "person"]
