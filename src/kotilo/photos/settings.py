"""How specimens are found and measured, and the names of their features."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from kotilo.core.errors import UserError
from kotilo.core.settings import SettingsGroup
from kotilo.photos.codes import Photos

SHAPE = (
    *("Area", "Perim.", "Width", "Height", "Major", "Minor", "Circ.", "Feret"),
    *("MinFeret", "AR", "Round", "Solidity"),
)
PLACE = ("X", "Y", "BX", "BY", "FeretX", "FeretY", "Angle", "FeretAngle")
CHANNELS = ("gray", "red", "green", "blue")
INTENSITY = (
    *("Mean", "StdDev", "Mode", "Min", "Max", "Median", "IntDen", "Skew", "Kurt"),
    *("XM", "YM"),
)
FEATURES = (*SHAPE, *PLACE, *(f"{s}.{c}" for c in CHANNELS for s in INTENSITY))
POSITION_FEATURES = (*PLACE, *(f"{s}.{c}" for c in CHANNELS for s in ("XM", "YM")))
"""These say where the specimen lay in the photo, not what it is."""
SIZE_FEATURES = (
    *("Area", "Perim.", "Width", "Height", "Major", "Minor", "Feret", "MinFeret"),
    *(f"IntDen.{c}" for c in CHANNELS),
)
"""These change with the camera's distance."""

GreyLevel = Annotated[int, Field(ge=0, le=255)]
PixelCount = Annotated[int, Field(ge=0, le=100_000)]
Millimetres = Annotated[float, Field(ge=1e-6, le=10_000)]
Kind = Literal["scale bar", "card", "coin", "ticks"]
Form = Literal["disc", "rectangle", "other"]


class Look(SettingsGroup):
    """An object that lies beside the specimens, by what stays when it is moved."""

    form: Form
    """Its shape. A disc or a rectangle is also known at other sizes."""
    area: int = Field(ge=1)
    """In pixels."""
    elongation: float = Field(ge=1)
    """Its length divided by its width."""
    colour: tuple[GreyLevel, GreyLevel, GreyLevel]
    """Its mean red, green and blue."""


class PhotoSettings(SettingsGroup):
    """How specimens are found in photos. A model stores these for new photos."""

    finding: Literal["auto", "plain", "network", "offline", "legacy"] = "auto"
    """`plain` takes what stands out from a plain background, and `network` finds
    specimens on any. A model may also store `offline`, if the network could not be had,
    or `legacy`, the plain way of older models."""
    threshold: Literal["background", "imagej"] | GreyLevel = "background"
    """`background` takes what differs from the photo's own background. `imagej` is
    ImageJ's Default threshold, and a grey level from 0 to 255 takes that level and all
    darker (or brighter) ones."""
    polarity: Literal["auto", "either", "dark", "bright"] = "auto"
    """`either` takes what is darker, paler or of another colour than the background.
    `dark` and `bright` go by brightness alone. `auto` is `either` with the `background`
    threshold, and otherwise `dark` or `bright`."""
    specimens: Literal["auto", "largest", "every"] = "auto"
    """Measure the `largest` object of each photo, or `every` specimen in it."""
    pixels_per_mm: float | None = Field(default=None, ge=0.001, le=1_000_000)
    """The scale of all photos, to measure in millimetres rather than pixels."""
    scale_bar_mm: Millimetres | None = None
    """The length of the scale bar in every photo, to take each photo's scale from."""
    card_mm: Millimetres | None = None
    """The longer side of the card or ruler in every photo, likewise."""
    coin_mm: Millimetres | None = None
    """The diameter of the coin in every photo, likewise."""
    tick_mm: Literal["auto"] | Millimetres | None = "auto"
    """The distance between the finest lines of the graph paper or ruler in every photo,
    likewise. `auto` is 1 if most photos show such lines, and `null` looks for none."""
    common_scale: Literal["auto"] | bool = "auto"
    """Whether sizes can be compared between photos, and so used for classifying."""
    margin: PixelCount | tuple[PixelCount, PixelCount, PixelCount, PixelCount] = 0
    """Pixels to leave out along the edges: one number, or [top, right, bottom,
    left]."""
    min_area: int = Field(default=20, ge=1, le=1_000_000_000)
    """An object of fewer pixels is dust."""
    min_share: float = Field(default=0.02, ge=0, le=1)
    """An object below this share of the largest one's area is dust too, except with the
    `imagej` threshold."""
    min_contrast: int = Field(default=8, ge=1, le=254)
    """The least difference in grey levels between a specimen and its background."""
    remove_shadows: bool = True
    """Cut soft shadows from dark specimens, with the `background` threshold."""
    skip_scale_bar: bool = True
    """Leave out a straight, even bar along an edge, and its lettering."""
    skip_references: bool = True
    """Leave out a colour card, label, ruler or coin, except with the `imagej`
    threshold."""
    recurring: Literal["auto"] | tuple[Look, ...] = "auto"
    """Objects to leave out because they look the same in most photos. `[]` looks for
    none."""
    removed: tuple[Look, ...] = ()
    """Filled in by kotilo: the kinds of object that a person removed from trays."""
    taught: bool = False
    """Filled in by kotilo: whether mended outlines changed `min_area`, `min_share` or
    `removed`."""
    specimen_map: str | None = Field(default=None, pattern="^[A-Za-z0-9+/]{2054}==$")
    """Filled in by kotilo: what the network has learned about finding these
    specimens."""
    bit_depth: Literal["auto"] | Annotated[int, Field(ge=8, le=16)] = "auto"
    """The bits that the camera fills in 16-bit files, often 12."""
    colour_profiles: Literal["auto"] | bool = "auto"
    """Whether to convert colours to sRGB. `auto` does so, except with the `imagej`
    threshold."""
    max_megapixels: float = Field(default=120, gt=0, le=1000)
    """A larger photo is named and left out."""
    learned: bool = True
    """Whether to add the features of a pretrained network."""
    weights: str | None = None
    """A folder with that network's model.safetensors, to use instead of a download."""

    @model_validator(mode="after")
    def _has_one_scale(self) -> Self:
        names = ("pixels_per_mm", "scale_bar_mm", "card_mm", "coin_mm", "tick_mm")
        given = [name for name in names if getattr(self, name) not in (None, "auto")]
        if len(given) > 1:
            raise UserError(Photos.SEVERAL_SCALES(settings=given))
        return self

    @classmethod
    def of_model(cls, stored: Mapping[str, Any]) -> Self:
        """Return a model's settings. What it does not store, it was trained without."""
        lacking = {"finding": "legacy", "tick_mm": None, "common_scale": True}
        lacking |= {"colour_profiles": False}
        return cls.model_validate({**lacking, **stored})

    def for_model(self) -> dict[str, Any]:
        """Return what a model stores, which has lessons only if there are any."""
        unused = {name for name in ("removed", "taught") if not getattr(self, name)}
        return self.model_dump(mode="json", exclude=unused)

    @property
    def scale_from(self) -> tuple[Kind, float] | None:
        """What gives each photo its own scale, and its length in millimetres."""
        if isinstance(self.tick_mm, float):
            return "ticks", self.tick_mm
        return self.scale_object

    @property
    def scale_object(self) -> tuple[Kind, float] | None:
        """The same, if it is an object that is found by its outline."""
        sizes: dict[Kind, float | None] = {
            "scale bar": self.scale_bar_mm,
            "card": self.card_mm,
            "coin": self.coin_mm,
        }
        return next(((kind, size) for kind, size in sizes.items() if size), None)

    def for_measuring(self) -> Self:
        """Return the same settings but for those that no measurement depends on."""
        return self.model_copy(update={"learned": True, "weights": None})

    @property
    def margins(self) -> tuple[int, int, int, int]:
        """The margin at the top, right, bottom and left."""
        if isinstance(self.margin, int):
            return self.margin, self.margin, self.margin, self.margin
        return self.margin
