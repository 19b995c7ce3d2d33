"""An order's files, as the guard lets this call see them."""

from contextlib import ExitStack
from dataclasses import dataclass, replace
from io import BufferedReader
from pathlib import Path
from typing import Literal

from ..documents.tables import writing
from ..documents.tables.lines import MAX_ROW_CHARS
from ..errors import GatewayError
from ..files.guard import Guard
from ..models.model import LocalModel, Model
from ..progress import Progress
from .inputs import is_one_file, open_input
from .order import STDIN, Order
from .source import Source


@dataclass(frozen=True)
class Site:
    order: Order
    model: Model
    guard: Guard
    state_dir: Path
    progress: Progress

    @property
    def classifier_role(self) -> Literal["imitating", "leading"] | None:
        """When it is asked for, it only imitates. Unasked, it leads a weaker chat model, and else has no part."""
        if not self.order.labels or self.order.every_row:
            return None
        if self.order.every_row is None:
            return "leading" if self.model.is_weak else None
        return "imitating"

    def readable(self, name: str) -> Path:
        return self.guard.readable(self.guard.locate(name))

    def output(self) -> Path:
        order, guard = self.order, self.guard
        output = guard.output(order.output_path)
        for name in filter(None, (order.input_path if is_one_file(order, guard) else None, order.examples)):
            path = self.readable(name)
            if path == output or (path.exists() and output.exists() and path.samefile(output)):
                role = "file of examples" if name == order.examples else "input"
                raise GatewayError(f"The output {order.output_path} is the {role} {name}. Choose another output.")
        return output

    def open_rows(self, stdin: BufferedReader | None, files: ExitStack) -> tuple[Source, str]:
        """Also a digest of the input."""
        order, model = self.order, self.model
        # Only its own server knows a URL model's context.
        longest = model.most_prompt_bytes if isinstance(model, LocalModel) else MAX_ROW_CHARS
        opened = open_input(order, self.guard, stdin, self.state_dir, longest, self.progress)
        table, digest = files.enter_context(opened)
        source = Source.of(table, order.columns, longest, self.progress)
        writing.check_room(order.output_path, Path(order.output_path).suffix, table)
        # The same bytes under another header are another input.
        return source, digest if order.header_row is None else f"{digest} from row {order.header_row}"

    @property
    def portable_order(self) -> Order:
        """The same order, from any folder and any window."""
        order, guard = self.order, self.guard
        return replace(
            order,
            input_path=STDIN if order.input_path == STDIN else str(guard.locate(order.input_path)),
            base=order.base or str(guard.base),
            output_path=str(guard.locate(order.output_path)),
            examples=order.examples and str(guard.locate(order.examples)),
            model=self.model.name,
            restart=False,
        )
