"""The protobuf messages of engines 7.x, with only the fields that we use.

pyftg has them too, but it pins a gRPC that does not install on Python 3.13.
"""

from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

SUCCESS = 0
"""A `status_code`."""
INITIALIZE, PROCESSING, GAME_END = 1, 3, 5
"""Values of `state_flag`."""

_Field = descriptor_pb2.FieldDescriptorProto
# An enum is sent as an int32 is.
_SCALARS = {"int": _Field.TYPE_INT32, "bool": _Field.TYPE_BOOL, "str": _Field.TYPE_STRING}
_POOL = descriptor_pool.DescriptorPool()


def _message(name: str, **fields: tuple[int, str]) -> Any:
    """Define a message from each field's number and type. A repeated field's type ends in `[]`."""
    file = descriptor_pb2.FileDescriptorProto(name=name, syntax="proto3")
    message = file.message_type.add(name=name)
    for field_name, (number, written) in fields.items():
        kind = written.removesuffix("[]")
        label = _Field.LABEL_OPTIONAL if kind == written else _Field.LABEL_REPEATED
        field = message.field.add(name=field_name, number=number, label=label)
        field.type = _SCALARS.get(kind, _Field.TYPE_MESSAGE)
        if kind not in _SCALARS:
            field.type_name = f".{kind}"
            if kind not in file.dependency:
                file.dependency.append(kind)
    _POOL.Add(file)
    return message_factory.GetMessageClass(_POOL.FindMessageTypeByName(name))


HitArea = _message("HitArea", left=(1, "int"), right=(2, "int"), top=(3, "int"), bottom=(4, "int"))
AttackData = _message(
    "AttackData",
    current_hit_area=(4, "HitArea"),
    current_frame=(5, "int"),
    player_number=(6, "bool"),
    speed_x=(7, "int"),
    start_up=(9, "int"),
    active=(10, "int"),
    hit_damage=(11, "int"),
)
CharacterData = _message(
    "CharacterData",
    hp=(2, "int"),
    energy=(3, "int"),
    left=(6, "int"),
    top=(8, "int"),
    speed_x=(10, "int"),
    speed_y=(11, "int"),
    action=(13, "int"),
    front=(14, "bool"),
    attack_data=(16, "AttackData"),
    remaining_frame=(17, "int"),
    hit_confirm=(18, "bool"),
    hit_count=(22, "int"),
    last_hit_frame=(23, "int"),
)
FrameData = _message(
    "FrameData",
    character_data=(1, "CharacterData[]"),
    current_frame_number=(2, "int"),
    current_round=(3, "int"),
    projectile_data=(4, "AttackData[]"),
    empty_flag=(5, "bool"),
    front=(6, "bool[]"),
)
RoundResult = _message(
    "RoundResult", current_round=(1, "int"), remaining_hps=(2, "int[]"), elapsed_frame=(3, "int")
)
PlayerGameState = _message(
    "PlayerGameState",
    state_flag=(1, "int"),
    is_control=(2, "bool"),
    frame_data=(3, "FrameData"),
    non_delay_frame_data=(4, "FrameData"),
    round_result=(8, "RoundResult"),
)
GrpcKey = _message("GrpcKey", **{key: (number, "bool") for number, key in enumerate("ABCURDL", 1)})
InitializeRequest = _message("InitializeRequest", player_number=(1, "bool"), player_name=(2, "str"))
SpectateRequest = _message("SpectateRequest")
RunGameRequest = _message(
    "RunGameRequest",
    character_1=(1, "str"),
    character_2=(2, "str"),
    player_1=(3, "str"),
    player_2=(4, "str"),
    game_number=(5, "int"),
)
RunGameResponse = _message("RunGameResponse", status_code=(1, "int"), response_message=(2, "str"))
