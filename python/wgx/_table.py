"""The signatures of the functions that the library lists, from which both they and their stubs are written."""

from dataclasses import dataclass

from . import _native

# _numpy.py has these, with more of NumPy's parameters.
WRAPPED = set(
    "asarray astype reshape concat stack slice_update compute round where sum prod mean var std "
    "cumsum cumprod sort argsort".split()
)
ARRAYS = set("x a b c y t edge edge0 edge1 min max mask value values table indices weight weights bias".split())
TYPES = {
    "ShapeLike": "shape shift kernel_size stride dilation",
    "Axes": "axis axes",
    "DTypeLike": "dtype",
    "bool": "keepdims endpoint exclusive reverse descending largest equal_nan",
    "SupportsIndex": "num n_rows n_cols k seed offset bins minlength groups",
    "SupportsFloat": "start stop step fill_value constant_values correction rtol atol eps",
    "str": "mode approximate",
}
RESULTS = {"histogram": "tuple[Tensor, Tensor]", "topk": "tuple[Tensor, Tensor]", "nonzero": "tuple[Tensor, ...]"}


@dataclass
class Function:
    number: int
    name: str
    family: str
    parameters: dict[str, str | None]  # With their defaults, as text.
    summary: str

    def takes_array(self, parameter: str) -> bool:
        return parameter in ARRAYS or (self.family in ("operators", "math") and parameter != "approximate")

    def header(self) -> str:
        """The `def` line and the docstring."""
        parts = []
        for name, default in self.parameters.items():
            usual = next((kind for kind, names in TYPES.items() if name in names.split()), "Any")
            kind = "TensorLike" if self.takes_array(name) else usual
            if kind == "Axes" and self.family not in ("reduce", "shape"):
                kind = "SupportsIndex"
            optional = " | None" if default == "None" and kind not in ("Any", "Axes") else ""
            parts.append(f"{name}: {kind}{optional}" + (f" = {default}" if default else ""))
        if self.family == "make":
            parts += ["*", "device: DeviceLike | None = None"]
        return f"def {self.name}({', '.join(parts)}) -> {RESULTS.get(self.name, 'Tensor')}:\n    {self.summary!r}\n"


ALL = [Function(number, *row) for number, row in enumerate(_native.functions())]
# Python has its own slice.
PUBLIC = [function for function in ALL if function.name not in WRAPPED | {"slice"}]
