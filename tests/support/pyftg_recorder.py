"""A pyftg bot that plays seeded commands and notes all that it is told."""

from random import Random

from pyftg import AIInterface, CommandCenter

COMMANDS = [
    *("DASH", "BACK_STEP", "FOR_JUMP", "JUMP", "STAND_GUARD", "CROUCH_GUARD", "THROW_A"),
    *("STAND_A", "STAND_B", "CROUCH_B", "STAND_FB", "AIR_DB", "STAND_F_D_DFA", "FORWARD_WALK"),
    *("STAND_D_DF_FA", "STAND_D_DF_FB", "STAND_D_DF_FC", "STAND_D_DB_BA"),
]


class Recorder(AIInterface):
    def __init__(self, seed: int = 0):
        self.seed, self.calls = seed, []
        self.frames, self.undelayed, self.controls, self.results = {}, {}, {}, []

    def name(self):
        return "Recorder"

    def is_blind(self):
        return False

    def initialize(self, game_data, player_number):
        self.calls.append("initialize")
        self.game, self.player, self.commands = game_data, player_number, CommandCenter()

    def get_non_delay_frame_data(self, frame_data):
        self.calls.append("get_non_delay_frame_data")
        self.present = frame_data

    def get_information(self, frame_data, is_control):
        self.calls.append("get_information")
        self.frame, self.control = frame_data, is_control
        if not frame_data.empty_flag:
            when = frame_data.current_round, frame_data.current_frame_number
            self.frames[when], self.controls[when] = frame_data, is_control
            self.undelayed[when] = self.present

    def get_screen_data(self, screen_data):
        self.calls.append("get_screen_data")

    def get_audio_data(self, audio_data):
        self.calls.append("get_audio_data")
        self.audio = audio_data

    def processing(self):
        self.calls.append("processing")
        if self.frame.empty_flag:
            self.commands.skill_cancel()
        elif self.control:
            # By the frame alone, so that one more call at a round's end changes nothing.
            self.commands.set_frame_data(self.frame, self.player)
            when = self.player, self.frame.current_round, self.frame.current_frame_number
            self.commands.command_call(Random(f"{self.seed}{when}").choice(COMMANDS))

    def input(self):
        self.calls.append("input")
        return self.commands.get_skill_key()

    def round_end(self, round_result):
        self.calls.append("round_end")
        self.results.append(round_result)

    def game_end(self):
        self.calls.append("game_end")

    def close(self):
        self.calls.append("close")
