"""How things look: light or dark, and how large the text is. Read `THEME` when painting, and repaint on `changed`."""

import re
from dataclasses import asdict, dataclass
from pathlib import Path
from string import Template

from PySide6.QtCore import QObject, QSettings, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

ICONS = Path(__file__).with_name("icons")


@dataclass(frozen=True)
class Colors:
    backdrop: str
    surface: str
    panel: str
    border: str
    text: str
    muted: str
    faint: str
    accent: str
    accent_soft: str
    held_out: str
    warning: str
    zero: str
    """The middle of the scale from `negative` to `positive`, which serves data, neurons and weights alike."""
    negative: str
    positive: str
    more_classes: tuple[str, ...]
    neurons: tuple[str, ...]
    primary: str = "#4f46e5"
    primary_hover: str = "#6058ee"

    def of_class(self, index: int) -> str:
        listed = (self.negative, self.positive, *self.more_classes)
        return (
            listed[index] if index < len(listed) else QColor.fromHsl(index * 137 % 360, 150, 95 + index % 3 * 25).name()
        )

    def of_sign(self, value: float) -> str:
        return self.negative if value < 0 else self.positive


# fmt: off
LIGHT = Colors(
    backdrop="#f3f4f8", surface="#ffffff", panel="#f7f8fb", border="#dfe2ea", text="#1b2030", muted="#626b80",
    faint="#a3aabb", accent="#4f46e5", accent_soft="#ecebfe", held_out="#0b8a60", warning="#b8430f",
    zero="#fbfbfd", negative="#e8861a", positive="#2479b8",
    more_classes=("#009e73", "#c2569b", "#6f58c9", "#8c5a3c", "#56b4e9", "#c9b400", "#5f6672", "#c7352b"),
    neurons=("#0f9168", "#b83c92", "#7a52d6", "#957200", "#c4372c", "#0a8a9c", "#5c7a12", "#70493a"),
)
DARK = Colors(
    backdrop="#12141b", surface="#1c1f29", panel="#232733", border="#343a4a", text="#e8eaf1", muted="#a0a8bb",
    faint="#666e83", accent="#9790ff", accent_soft="#302e58", held_out="#45d0a0", warning="#ffa06b",
    zero="#262a36", negative="#f29a38", positive="#4aa3e3",
    more_classes=("#2cc49a", "#e583bf", "#a08cf5", "#bd8a68", "#a3dcf7", "#e6d64a", "#aab1bd", "#f0655b"),
    neurons=("#3fd4a0", "#f27bce", "#b398ff", "#e0c040", "#ff7d70", "#4cd3e6", "#a9d14a", "#d1a692"),
)
# fmt: on
SCHEMES = {"Light": LIGHT, "Dark": DARK}
TEXT_SIZES = {100: (0, 0), 115: (0, 0), 130: (1000, 680), 150: (1240, 680), 175: (1560, 860), 200: (1800, 960)}
"""In percent, each with the least screen that the window then fits."""


class Theme(QObject):
    changed = Signal()
    resized = Signal()
    """The text is another size. `changed` follows."""

    def __init__(self) -> None:
        super().__init__()
        self.colors = LIGHT
        self.choice = "System"
        self.text_size = 100
        self.shows_held_out = True

    def install(self, app: QApplication, choice: str = "System") -> None:
        app.setStyle("Fusion")
        font = app.font()
        if font.family() in ("Sans Serif", "DejaVu Sans"):
            font.setFamilies(["Inter", "Noto Sans", "Cantarell", "Liberation Sans", font.family()])
        if screen := app.primaryScreen():
            kept = str(QSettings().value("text_size"))
            self.text_size = text_sizes_for(screen.availableSize(), int(kept) if kept.isdecimal() else 100)[-1]
        font.setPixelSize(scaled(13))
        app.setFont(font)
        app.styleHints().colorSchemeChanged.connect(self._follow_system)
        self.choose(choice)

    def choose(self, choice: str) -> None:
        """One of `SCHEMES`, or "System"."""
        is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        self.choice, self.colors = choice, SCHEMES.get(choice, DARK if is_dark else LIGHT)
        self._apply()
        self.changed.emit()

    def set_text_size(self, percent: int) -> None:
        if percent != self.text_size:
            self.text_size = percent
            QApplication.setFont(font(13))
            self._apply()
            self.resized.emit()
            self.changed.emit()

    def show_held_out(self, is_shown: bool) -> None:
        if is_shown != self.shows_held_out:
            self.shows_held_out = is_shown
            self.changed.emit()

    def _apply(self) -> None:
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.setPalette(_palette(self.colors))
        sheet = Path(__file__).with_name("style.qss").read_text("utf-8")
        sheet = re.sub(r"(?<=font-size: )\d+", lambda pixels: str(scaled(int(pixels[0]))), sheet)
        app.setStyleSheet(Template(sheet).substitute(asdict(self.colors), icons=ICONS.as_posix()))

    def _follow_system(self) -> None:
        self.choose(self.choice)


THEME = Theme()


def text_sizes_for(screen: QSize, most: int = max(TEXT_SIZES)) -> list[int]:
    fitting = (size for size, (wide, tall) in TEXT_SIZES.items() if wide <= screen.width() and tall <= screen.height())
    return [size for size in fitting if size <= max(most, 100)]


def scaled(pixels: float) -> int:
    """A length that grows with the text."""
    return round(pixels * THEME.text_size / 100)


def font(pixels: int, bold: bool = False) -> QFont:
    """`pixels` is its height at the usual text size."""
    sized = QApplication.font()
    sized.setPixelSize(scaled(pixels))
    sized.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return sized


def faded(color: str, alpha: float) -> QColor:
    result = QColor(color)
    result.setAlphaF(alpha)
    return result


def _palette(colors: Colors) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colors.panel), QColor(colors.surface))
    for roles, color in {
        (role.Base, role.ToolTipText): colors.surface,
        (role.AlternateBase,): colors.panel,
        (role.WindowText, role.Text, role.ButtonText, role.ToolTipBase): colors.text,
        (role.PlaceholderText,): colors.faint,
        (role.Highlight,): colors.primary,
        (role.HighlightedText,): "white",
        (role.Link, role.Accent): colors.accent,
    }.items():
        for each in roles:
            palette.setColor(each, QColor(color))
    return palette
