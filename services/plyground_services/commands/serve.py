"""`plyground serve`. Its flags are the fields of `Config`."""

from dataclasses import Field, fields
from functools import partial
from inspect import Parameter, Signature
from typing import Annotated, Any

import typer

from plyground_services.backend.config import Config

_SETTINGS = {setting.name: setting for setting in fields(Config) if setting.metadata}


def serve(ctx: typer.Context, **settings: Any) -> None:
    """Serve moves and analysis over gRPC, and over HTTP.

    \b
    Examples:
      plyground serve
      plyground serve --http-port 8080 --allow-origin https://example.org
      plyground serve --port 0 --player ada=bots/ada.py
    Then, in another terminal:
      plyground play human minimax@127.0.0.1:50051
    """
    # Imported late, to keep other commands quick to start.
    from plyground_services.backend import credentials, network, running
    from plyground_services.commands import serving

    settings["host"] = network.host_to_listen_on(settings["host"])
    config = Config(**settings)
    # typer takes an empty variable as not set, and without any of these the server is more open.
    for name in ("token_file", "tls_cert", "tls_key", "tls_client_ca", "players", "boards"):
        if not settings[name]:
            credentials.require_not_empty(_variable(_SETTINGS[name]))
    running.run(serving.serve(config, ctx.obj))


def _flag_name(setting: Field[Any]) -> str:
    return str(setting.metadata.get("name", setting.name)).replace("_", "-")


def _variable(setting: Field[Any]) -> str:
    """Each flag can also be given as a variable, such as PLYGROUND_MAX_SECONDS."""
    return f"PLYGROUND_{_flag_name(setting).upper().replace('-', '_')}"


def _read_port(default: object, value: object) -> object:
    text = str(value).strip()
    # Kubernetes sets NAME_PORT like this in every pod, for each Service, not for us.
    if text.startswith("tcp://"):
        return default
    if not (text.isdecimal() and int(text) < 65536):
        raise typer.BadParameter(f"{value!r} is not a port from 0 to 65535")
    return int(text)


def _parameter(setting: Field[Any]) -> Parameter:
    """Make the parameter that typer reads as a setting's flag."""
    details = {key: value for key, value in setting.metadata.items() if key != "name"}
    if details["metavar"] == "PORT":
        details["parser"] = partial(_read_port, setting.default)
    option = typer.Option(f"--{_flag_name(setting)}", envvar=_variable(setting), **details)
    kind = list[str] if setting.default == () else setting.type
    annotation = Annotated[kind, option]  # type: ignore[valid-type]
    return Parameter(
        setting.name, Parameter.KEYWORD_ONLY, default=setting.default, annotation=annotation
    )


_CONTEXT = Parameter("ctx", Parameter.KEYWORD_ONLY, annotation=typer.Context)
serve.__signature__ = Signature([_CONTEXT, *map(_parameter, _SETTINGS.values())])  # type: ignore[attr-defined]
