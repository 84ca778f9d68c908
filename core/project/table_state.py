"""The part of a project's state that says what its table is, and which of its columns the methods see."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from core.tables import Column, Join, Reading, Recipe, Stack

Blob = Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]
"""The name of a stored file: the start of the SHA-256 of its content."""

Name = Annotated[str, Field(max_length=500)]

MOST_OFFERED = 1000


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", validate_assignment=True)


class FromFile(Model):
    """`source` is the file as it was uploaded, and `excerpt` some of its lines. No project file holds either."""

    name: Name
    source: Blob | None = None
    excerpt: Blob | None = None


class NewRows(FromFile):
    table: Blob
    written: Blob | None = None
    reading: Reading | None = None


class AddedFile(FromFile):
    """A further file that is part of the table. `report` says what did and did not match."""

    reading: Reading
    link: Stack | Join
    report: tuple[str, ...] = ()


class TableState(FromFile):
    """`preparation` is the `recipe` fitted to the rows in use; it is None, for the reason `problem`, if none fits."""

    file_name: Name | None = None  # the first file's, where the project has another
    added: list[AddedFile] = []
    table: Blob
    written: Blob | None = None
    n_rows: int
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

    def offered_columns(self, chosen: str | None = None) -> list[Column]:
        """For a list to choose from. Of very many: the `chosen` one, those that vary but are no features, and more."""
        if len(self.columns) <= MOST_OFFERED:
            return self.columns
        first = [
            column
            for column in self.columns
            if (column.role != "feature" and column.distinct > 1) or column.name == chosen
        ]
        first.sort(key=lambda column: (column.name != chosen, column.role != "label", column.numeric))
        return list(dict.fromkeys(first[:MOST_OFFERED] + self.columns[:MOST_OFFERED]))[:MOST_OFFERED]

    @property
    def can_be_read_again(self) -> bool:
        return all(file.source for file in (self, *self.added))

    def _files(self) -> list[FromFile]:
        return [self, *self.added, *filter(None, [self.new_rows])]

    def originals(self) -> set[Blob]:
        """The stored files that are not Parquet."""
        return {blob for file in self._files() for blob in (file.source, file.excerpt) if blob}

    def drop_originals(self) -> None:
        """For a project file, which holds the tables but not the uploads that they were read from."""
        for file in self._files():
            file.source = file.excerpt = None

    def blobs(self) -> set[Blob]:
        """Every stored file that this state refers to."""
        new = [self.new_rows.table, self.new_rows.written] if self.new_rows else []
        return self.originals() | set(filter(None, [self.table, self.written, self.preparation, *new]))
