"""The proto files, as protoc reads them. Names count as well as numbers, since generated clients use them."""

from __future__ import annotations

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from google.protobuf import descriptor_pb2


def lines(folder: Path) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as scratch:
        descriptors = Path(scratch, "descriptors")
        names = sorted(file.name for file in folder.glob("*.proto"))
        protoc = [sys.executable, "-m", "grpc_tools.protoc", "-I.", f"--descriptor_set_out={descriptors}"]
        subprocess.run([*protoc, *names], cwd=folder, check=True)
        files = descriptor_pb2.FileDescriptorSet.FromString(descriptors.read_bytes()).file
    for file in files:
        yield from (f"{file.package}.{one.name} is in {file.name}" for one in [*file.message_type, *file.enum_type])
        yield from _types(file.package, file.message_type, file.enum_type)
        for service in file.service:
            for call in service.method:
                request = "stream " * call.client_streaming + call.input_type
                reply = "stream " * call.server_streaming + call.output_type
                yield f"{file.package}.{service.name}/{call.name}({request}) returns {reply}"


def _types(scope: str, messages: Any, enums: Any) -> Iterator[str]:
    for enum in enums:
        yield from (f"{scope}.{enum.name}.{value.name} = {value.number}" for value in enum.value)
    for message in messages:
        name = f"{scope}.{message.name}"
        yield from _types(name, message.nested_type, message.enum_type)
        for field in message.field:
            kind = field.type_name or field.Type.Name(field.type).removeprefix("TYPE_").lower()
            yield f"{name}.{field.name} = {field.number}: {_label(message, field)}{kind}"


def _label(message: Any, field: Any) -> str:
    if field.proto3_optional:
        return "optional "
    if field.HasField("oneof_index"):
        return f"oneof {message.oneof_decl[field.oneof_index].name} "
    return "repeated " if field.label == field.LABEL_REPEATED else ""
