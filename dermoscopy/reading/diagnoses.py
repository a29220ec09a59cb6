"""What a written diagnosis means."""

import difflib
import functools
import re
import unicodedata
from collections.abc import Iterable

from dermoscopy.reading.tables import is_blank, plain_value

MELANOMA, NOT_MELANOMA = "melanoma", "not melanoma"
UNLABELLED = -1
NO_DIAGNOSIS = "it has no diagnosis; add one, or name the column with --diagnosis-column"

_MELANOMA = re.compile(r"melanom|melanoom|lentigo ?malign|hutchinson|dubreuilh")
_MELANOMA_CODE = re.compile(r"(?<!\d )\b(mel|mm|mis|lm|lmm|ssm|alm|nm|nmm)\b")
_DENIED = re.compile(r"\b(no|non|not|kein|negative for) ?(a |malignant )?(melanoma?|mel)\b")
_DOUBT = re.compile(r"\b(suspect\w*|suspicious|possibl\w+|probabl\w+|rule out|r o|vs|versus)\b")
#: Diagnoses that are not melanoma. The first that matches names the row.
_OTHERS = {
    "basal cell carcinoma": r"\bbcc\b|basal ?cell|basaliom",
    "squamous cell carcinoma": r"\bscc\b|squamous ?cell|keratoacanthoma",
    "actinic keratosis": r"\bak\b|akiec|(actinic|solar) keratos|bowen|intraepithelial carcinoma",
    "other cancer": r"carcinoma|sarcoma|lymphoma|^malignant (adnexal|epidermal|soft tissue) ",
    "nevus": r"\bnv\b|n(ae|a|e)v(us|i|o)\b|^(moles?|spitz|reed)$|^benign melanocytic",
    "seborrheic keratosis": r"\bsk\b|seborr?ho?eic|^seb ?k$",
    "keratosis": r"\bbkl\b|\blplk\b|keratos[ie]s",
    "lentigo": r"lentig(o|ines)|melanosis|melasma|melanotic macule|cafe au lait|ephelis|freckle",
    "dermatofibroma": r"\bdf\b|fibroma",
    "vascular lesion": r"\bvasc\b|vascular|angiom|angiokeratom|granuloma|ha?emorrhage",
    NOT_MELANOMA: r"\bbenign[ea]?\b|^(others?|miscellaneous|scar|wart)$|verruca|acanthoma",
}
_SHORT_NAMES = {
    "nv",
    "nevi",
    "naevus",
    "naevi",
    "bcc",
    "scc",
    "ak",
    "akiec",
    "sk",
    "bkl",
    "df",
    "vasc",
}


def _words(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold().replace("æ", "ae"))
    letters = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return " ".join(re.findall(r"[^\W_]+", letters))


@functools.lru_cache(maxsize=4096)
def recognise(text: str) -> str | None:
    """The standard name of a diagnosis, or None when it is unknown or in doubt."""
    words = _words(text)
    stated, denials = _DENIED.subn(" ", words)
    if "?" in text or _DOUBT.search(words):
        return None
    if _MELANOMA.search(stated) or _MELANOMA_CODE.search(stated):
        return None if re.search(r"\b(no|without|excluded|ruled out)\b", stated) else MELANOMA
    plain = re.sub(r"melano(cyt|sis|tic|acanth|derm)\w*|melasma", "", stated).split()
    if difflib.get_close_matches(MELANOMA, plain, 1, 0.75):
        return MELANOMA
    name = next((name for name, form in _OTHERS.items() if re.search(form, stated)), None)
    if "malign" in stated and not (name and name.endswith(("carcinoma", "cancer"))):
        return None  # "malignant" alone, or a malignant nevus, may be a melanoma
    if re.search(r"indeterminate|\b(no|non|not|kein) (?!otherwise)", stated) and not denials:
        return None
    return name or (NOT_MELANOMA if denials else None)


class Comparison:
    """Which diagnoses count as positive and negative.

    Melanoma is always positive. Without `negative`, every other known diagnosis is negative.
    """

    def __init__(self, positive: Iterable[str] = (), negative: Iterable[str] = ()) -> None:
        self.positive, self.negative = (
            {plain_value(str(name)) for name in ([names] if isinstance(names, str) else names)}
            for names in (positive, negative)
        )
        if any(recognise(name) == MELANOMA for name in self.negative):
            raise ValueError("a melanoma cannot be a negative")
        if both := self.positive & self.negative:
            raise ValueError(f"{both.pop()!r} is both positive and negative")

    @staticmethod
    def names(chosen: str, text: str) -> bool:
        """Whether a user's choice covers a diagnosis: "nevus" and "nv" cover "blue nevus"."""
        if chosen == plain_value(text):
            return True
        standard = recognise(chosen)
        general = chosen == standard or chosen in _SHORT_NAMES
        return standard is not None and general and standard == recognise(text)

    def target(self, text: str) -> tuple[int, str]:
        """1, 0, or UNLABELLED with the reason."""
        if recognise(text) == MELANOMA or any(self.names(p, text) for p in self.positive):
            return 1, ""
        if any(self.names(name, text) for name in self.negative):
            return 0, ""
        if is_blank(text):
            return UNLABELLED, NO_DIAGNOSIS
        if recognise(text):
            return (UNLABELLED, f"{text!r} is not compared") if self.negative else (0, "")
        if _OPPOSITES.get(plain_value(text)) in self.positive:
            return 0, ""
        return UNLABELLED, (
            f"the diagnosis {text!r} does not say whether it is melanoma; "
            "name it with --positive or --negative"
        )


#: Naming one of a pair of codes as positive settles the other.
_OPPOSITES = {"0": "1", "no": "yes", "n": "y", "false": "true", "negative": "positive"}
