"""Submissions, written from their files' contents."""

import zipfile


def zipped(file, members):
    file.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file


def written(folder, members):
    for name, content in members.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def bot(answer="self.rng.choice(view.legal_actions)", name="Mine", before=""):
    """The source of a bot."""
    head = f"from sparring.core import Bot\n{before}\n"
    return f"{head}class {name}(Bot):\n    def act(self, view):\n        return {answer}\n"
