"""Files, carried in JSON so that REST and MCP treat them alike."""

import base64
import hashlib
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from cle_services.kit.fields import Name
from cle_services.kit.records import Record, Shape


class Upload(Shape):
    """A file. Give its content as either `text` or `base64`."""

    filename: Annotated[str, Field(max_length=200, pattern=r"^[^/\\\r\n]+$")]
    text: str | None = None
    base64: str | None = None
    media_type: Name | None = None

    @model_validator(mode="after")
    def _has_one_readable_content(self) -> Self:
        if (self.text is None) == (self.base64 is None):
            raise ValueError("give the content as either text or base64")
        self._content()
        return self

    def _content(self) -> bytes:
        if self.text is not None:
            return self.text.encode()
        # The base64 program breaks its output into lines.
        return base64.b64decode("".join((self.base64 or "").split()), validate=True)

    def file_fields(self) -> dict[str, Any]:
        """The fields of a `File` record with this content."""
        content = self._content()
        return {
            "filename": self.filename,
            "media_type": self.media_type or ("application/octet-stream" if self.text is None else "text/plain"),
            "size": len(content),
            "sha256": hashlib.sha256(content).hexdigest(),
            "content": content,
        }


class Download(Shape):
    """A file's content: `text` if it is UTF-8 text, otherwise `base64`."""

    filename: str
    media_type: str
    text: str | None = None
    base64: str | None = None


class File(Record):
    """A stored file. Its bytes are in the BLOB column `content`, and in no reply but a download."""

    filename: str
    media_type: str
    size: int
    sha256: str
    content: bytes = Field(exclude=True)

    def file_fields(self) -> dict[str, Any]:
        """The fields of a copy of this file."""
        return {name: getattr(self, name) for name in File.model_fields if name not in Record.model_fields}

    def download(self) -> Download:
        text = self.content.decode(errors="replace")
        if text.encode() == self.content and "\0" not in text:
            return Download(filename=self.filename, media_type=self.media_type, text=text)
        encoded = base64.b64encode(self.content).decode()
        return Download(filename=self.filename, media_type=self.media_type, base64=encoded)
