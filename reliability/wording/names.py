"""What a coefficient, a role and a variance are called in print."""

import re

from reliability.data.design.structure import Structure
from reliability.data.ratings import Ratings
from reliability.models.forms import ONE_WAY, Form, kind_words, mean_words
from reliability.words import counted, listed

_ROLES = {role: role for role in ("subject", "rater", "centre", "cluster")} | {"occasion": "visit"}
# A column's name stands for its role only if it is one of these, and so is sure to read well.
_NOUNS = frozenset(
    """subject patient participant person child infant volunteer athlete student animal family
    sample specimen slide image scan video eye knee hip shoulder tooth lesion tumour tumor nodule
    rater reader observer judge examiner assessor grader reviewer coder scorer operator tester
    clinician doctor physician surgeon nurse therapist physiotherapist radiologist pathologist
    sonographer technician device scanner visit session occasion
    centre center site hospital clinic lab laboratory school""".split()  # noqa: SIM905
)
_PLURALS = {
    "person": "people",
    "child": "children",
    "tooth": "teeth",
    "family": "families",
    "laboratory": "laboratories",
}
# By a form's name or scope: as the name of a row, and as what follows "for" in a sentence.
_QUESTIONS = {
    "ICC(Q,k)": ("Ranking by the observed means", "ranking {subjects} by their observed means"),
    "inter-rater": (
        "Different {raters}, same {occasion}",
        "different {raters} at the same {occasion}",
    ),
    "test-retest": (
        "Same {rater}, different {occasions}",
        "the same {rater} at different {occasions}",
    ),
    "intra-rater": ("Repeats, same {facets}", "repeats with the same {facets}"),
    "total": (
        "Counting {centres} as signal",
        "a single rating, with differences between {centres} counted as signal",
    ),
    "within centre": ("Both ratings at one {centre}", "two ratings made at the same {centre}"),
    "within cluster": (
        "Telling apart {subjects} of one {cluster}",
        "telling apart the {subjects} of one {cluster}",
    ),
    "between centres": (
        "Share that lies between {centres}",
        "the share of the variance that lies between {centres}",
    ),
}
_IDENTIFIER = re.compile(r"[ _.]?(id|no|number|code|name)$")


def printed_name(form: Form, *, adjusted: bool = False) -> str:
    """'ICC(A,1)', 'within-centre ICC(A,1)', 'adjusted test-retest ICC'.

    `adjusted` says that the study has covariates, and that the name should show it.
    """
    return f"adjusted {form.title}" if adjusted and form.adjusted else form.title


def bias_word(form: Form, role: str) -> str:
    """For the steady difference of one rater or visit from the others."""
    return "Bias" if not form.latent else "Leniency" if role == "rater" else "Shift"


def capitalised(words: str) -> str:
    return words[:1].upper() + words[1:]


class Nouns:
    """The word for each role: the user's own where the column has a plain name, such as Patient."""

    def __init__(self, ratings: Ratings | None = None) -> None:
        factors = {} if ratings is None else ratings.factors
        plain = {role: _IDENTIFIER.sub("", str(f.column).lower()) for role, f in factors.items()}
        words = _ROLES | {role: word for role, word in plain.items() if word in _NOUNS}
        self._words = words if len(set(words.values())) == len(words) else _ROLES

    def one(self, role: str) -> str:
        return self._words.get(role, role)

    def many(self, role: str) -> str:
        return _PLURALS.get(self.one(role), f"{self.one(role)}s")

    def counted(self, count: float, role: str) -> str:
        return counted(count, self.one(role), self.many(role))

    def fill(self, template: str, **values: object) -> str:
        """A template whose fields include roles, as in "Each {centre} had its own {raters}."."""
        plurals = {f"{role}s": self.many(role) for role in self._words}
        return template.format(**self._words, **plurals, **values)

    def term(self, term: str) -> str:
        """A variance, for a table or a figure: 'patients', 'patient by visit', 'residual'."""
        return self.many(term) if term in _ROLES else " by ".join(map(self.one, term.split(":")))

    def term_in_prose(self, term: str) -> str:
        """'patients', 'the patient-by-visit interaction', 'the residual'."""
        if ":" in term:
            return f"the {'-by-'.join(map(self.one, term.split(':')))} interaction"
        return "the residual" if term == "residual" else self.term(term)


def question(form: Form, structure: Structure, nouns: Nouns) -> str:
    """What `form` answers, as the name of a row: 'One rating, absolute agreement'."""
    if not form.adjusted:
        return "Without adjustment"
    if form.family != "basic":
        return _special(form, structure, nouns)[0]
    kind = "one-way model" if form.model == ONE_WAY else definition_words(form)
    return f"{capitalised(unit(form, structure, nouns))}, {kind}"


def purpose(form: Form, structure: Structure, nouns: Nouns) -> str:
    """The same, to follow "for" in a sentence: 'absolute agreement of a single rating'."""
    if form.family != "basic":
        shifts = ", ignoring steady shifts" * (form.definition == "consistency")
        return compared(form, structure, nouns) + shifts
    words = f"{definition_words(form)} of {unit_words(form, structure, nouns)}"
    if structure.facets[1:] and form.model != ONE_WAY:
        words += f" across {listed(map(nouns.many, structure.facets))}"
    return words


def compared(form: Form, structure: Structure, nouns: Nouns) -> str:
    """What a form that is not a basic one is for: 'different raters at the same visit'."""
    return _special(form, structure, nouns)[1]


def description(form: Form, structure: Structure, nouns: Nouns) -> str:
    """The form's own description, in the user's words for the roles."""
    if form.family == "basic":
        kind = kind_words(form.model, form.definition, nouns.many(structure.primary or "rater"))
        words = f"{unit(form, structure, nouns)}, {kind}"
    elif form.family == "repeats":
        words = purpose(form, structure, nouns)
    else:
        return form.description
    return words + ", not adjusted" * (not form.adjusted)


def unit(form: Form, structure: Structure, nouns: Nouns) -> str:
    """'one rating', 'mean of 2 readers (one rating each)'."""
    if not form.average:
        return form.unit
    design, role = structure.one_way() if form.model == ONE_WAY else structure, structure.primary
    raters = (nouns.one(role), nouns.many(role)) if role else ()
    return mean_words(design, None if form.uneven else form.k, nouns.one("subject"), raters)


def unit_words(form: Form, structure: Structure, nouns: Nouns) -> str:
    return f"the {unit(form, structure, nouns)}" if form.average else "a single rating"


def definition_words(form: Form) -> str:
    return "consistency" if form.definition == "consistency" else "absolute agreement"


def _special(form: Form, structure: Structure, nouns: Nouns) -> list[str]:
    key = form.scope if form.family in ("scope", "share") else form.stem
    facets = listed(map(nouns.one, structure.facets))
    return [nouns.fill(template, facets=facets) for template in _QUESTIONS[key]]
