"""A folder of wheels, in place of a package registry."""

import zipfile


def serve_wheels(folder, monkeypatch, *names):
    """Make uv see only these wheels, each named as in `lib-1.0-py3-none-any`."""
    folder.mkdir()
    for name in names:
        package, version, tag = name.split("-", 2)
        info = f"{package}-{version}.dist-info"
        with zipfile.ZipFile(folder / f"{name}.whl", "w") as wheel:
            wheel.writestr(f"{package}.py", "")
            metadata = f"Metadata-Version: 2.1\nName: {package}\nVersion: {version}\n"
            wheel.writestr(f"{info}/METADATA", metadata)
            wheel.writestr(f"{info}/WHEEL", f"Wheel-Version: 1.0\nTag: {tag}\n")
            wheel.writestr(f"{info}/RECORD", "")
    settings = folder / "uv.toml"
    settings.write_text(f"no-index = true\nno-cache = true\nfind-links = ['{folder.as_uri()}']\n")
    monkeypatch.setenv("UV_CONFIG_FILE", str(settings))
