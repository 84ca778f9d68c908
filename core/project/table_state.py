"""The part of a project's state that says what its table is, and which of its columns the methods see."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from core.tables import Column, Reading, Recipe

Blob = Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]
"""The name of a stored file: the start of the SHA-256 of its content."""

Name = Annotated[str, Field(max_length=500)]


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", validate_assignment=True)


class NewRows(Model):
    name: Name
    table: Blob
    written: Blob | None = None


class TableState(Model):
    """`preparation` is the `recipe` fitted to the rows in use; it is None, for the reason `problem`, if none fits."""

    name: Name
    table: Blob
    written: Blob | None = None
    n_rows: int
    source: Blob | None = None
    example: Name | None = None
    reading: Reading
    columns: list[Column]
    recipe: Recipe
    preparation: Blob | None = None
    problem: str = ""
    new_rows: NewRows | None = None

    @property
    def label(self) -> str | None:
        return next((column.name for column in self.columns if column.role == "label"), None)

    def drop_originals(self) -> None:
        """For a project file, which holds the tables but not the uploads that they were read from."""
        self.source = None

    def blobs(self) -> set[Blob]:
        """Every stored file that this state refers to."""
        new = [self.new_rows.table, self.new_rows.written] if self.new_rows else []
        return set(filter(None, [self.table, self.written, self.source, self.preparation, *new]))
