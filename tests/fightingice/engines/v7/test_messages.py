"""Our definitions of the engine's messages, against the official client's."""

import pytest

pytest.importorskip("pyftg")

from pyftg.protoc import enum_pb2, message_pb2, service_pb2

from sparring.fightingice.engines.v7 import messages


def assert_within(ours, official):
    for field in ours.fields:
        theirs = official.fields_by_name[field.name]
        kind = theirs.TYPE_INT32 if theirs.enum_type else theirs.type
        assert (field.number, field.type) == (theirs.number, kind), field.full_name
        if field.message_type:
            assert_within(field.message_type, theirs.message_type)


@pytest.mark.parametrize(
    "name", ["PlayerGameState", "GrpcKey", "InitializeRequest", "RunGameRequest", "RunGameResponse"]
)
def test_every_field_has_its_official_number_and_type(name):
    official = getattr(message_pb2 if name == "GrpcKey" else service_pb2, name)
    assert_within(getattr(messages, name).DESCRIPTOR, official.DESCRIPTOR)


@pytest.mark.parametrize("name", ["SUCCESS", "INITIALIZE", "PROCESSING", "GAME_END"])
def test_every_constant_has_its_official_value(name):
    assert getattr(messages, name) == getattr(enum_pb2, name)
