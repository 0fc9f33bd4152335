"""The ways to a certified repair, from the smallest to a whole new proof."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sidelemma.core.budget import Budget
from sidelemma.edits.repairs import Guess, Site, declaring, names
from sidelemma.edits.repairs.site import reach
from sidelemma.edits.syntax import command_tree
from sidelemma.jobs.repair.mend import Mender, Version
from sidelemma_lean.backend import Rejection, messages
from sidelemma_lean.certify import Repair, Suggestion, certify_deletion
from sidelemma_lean.source.comments import without_comments
from sidelemma_lean.source.text import Snapshot, Span
from sidelemma_lean.words import counted

_LEAST_FOR_EDITS = 5.0
"""Seconds. Trying an edit is elaboration and not search, so a short `time` does not cut it off."""
_OPTIONS_ASSURED, _TIMES_SPENT = 4, 9


@dataclass(frozen=True)
class Remedy:
    change: Repair | Suggestion
    diagnosis: str
    new_proof: str | None = None
    """If nothing of the old proof is left."""
    cause: str = ""
    """The first of the things that were wrong."""
    is_stopgap: bool = False
    """It only asks Lean for an older behaviour, which a later release may drop."""


@dataclass
class Remedies:
    """For one broken declaration."""

    mender: Mender
    seconds: float
    searches: list[str] = field(default_factory=list)
    """What was tried beside small edits."""
    _starts: list[Version] = field(default_factory=list)
    """As far as edits got, and the original."""
    _with_holes: list[Version] = field(default_factory=list)
    _for_reruns: Budget = field(init=False)

    def __post_init__(self) -> None:
        self._for_reruns = Budget(_TIMES_SPENT * max(self.seconds, _LEAST_FOR_EDITS * 2))

    @property
    def may_rerun(self) -> bool:
        """There is time to run the old proof again. One that hits a limit can take minutes."""
        return self.mender.original.seconds < self._for_reruns.remaining

    @property
    def _for_edits(self) -> float:
        return max(_LEAST_FOR_EDITS, self.seconds)

    @property
    def furthest(self) -> Version:
        """What `edited` gave."""
        return self._starts[0]

    @property
    def headway(self) -> tuple[Sequence[str], int] | None:
        """Edits that get past the first error, with the line of the error that then remains.

        Lean gets past many a wrong guess too, so those are not told.
        """
        for start in self._starts:
            if start.fault and (known := [d.text for d in start.diagnoses if d.is_evident]):
                return known, start.snapshot.position(reach(start.first_problem)).line
        return None

    @property
    def tried(self) -> tuple[str, ...]:
        count = len(self.mender.tried)
        edits = [counted(count, "small edit")] if count else []
        return (*edits, *self.searches)

    def _proof_in(self, snapshot: Snapshot) -> str | None:
        """What follows the original's statement, without comments, or the `:=`."""
        fault = self.mender.original
        statement = fault.snapshot[Span(fault.span.start, fault.value or fault.span.start)]
        _, found, proof = snapshot[self.mender.original.span_in(snapshot)].rpartition(
            statement or "\0"
        )
        if not (found and fault.is_theorem):
            return None
        lines = without_comments(proof).strip().removeprefix(":=").strip().splitlines()
        return "\n".join(line.rstrip() for line in lines if line.strip())

    def _is_blank(self, snapshot: Snapshot) -> bool:
        return set((self._proof_in(snapshot) or "none").split()) <= {"by", "·", "sorry"}

    async def certified(
        self, snapshot: Snapshot | None, version: Version, also: str = "", is_anew: bool = False
    ) -> Remedy | None:
        """`version` has the edits on the way to that text. `also` says what else was wrong."""
        mender = self.mender
        if not (snapshot and (found := await mender.certified(snapshot))):
            return None
        if mender.original.is_registration and version.is_guessed:
            found = Suggestion(found.snapshot, found.edit, found.depends_on)
        else:
            mender.precedents.fixes.update(version.fixes)
        said = [*version.said, *filter(None, [also])] or ["a step needs another tactic"]
        new_proof = self._proof_in(snapshot) if is_anew else None
        return Remedy(found, ", and ".join(said), new_proof, said[0])

    async def _deleted(self, name: str) -> Remedy | None:
        """The import may lack the other declarations of a block, or a definition's helpers."""
        mender, fault = self.mender, self.mender.original
        tree = await command_tree(mender.backend, fault.snapshot, fault.span.start)
        if tree.find("mutual"):
            return None
        edit = declaring.deletion(fault)
        found = await certify_deletion(mender.backend, fault, name, edit, mender.policy)
        if isinstance(found, Rejection):
            return None
        what = "this theorem" if fault.is_theorem else "this definition"
        if not isinstance(found, Repair):
            what = "a definition of this name and type"
        elif not fault.is_theorem and tree.find("letRecDecl"):
            found = found.as_suggestion
        said = f"an import now has {what}, so it can go"
        return Remedy(found, said, cause=said)

    async def without_duplicate(self) -> Remedy | None:
        """If its name is taken, it is deleted, or else a new name is suggested."""
        fault = self.mender.original
        if not (name := declaring.taken_name(fault)):
            return None
        if deleted := await self._deleted(name):
            return deleted
        renamed = fault.snapshot.apply([declaring.primed(fault)])
        said = f"another declaration has the name `{name}`"
        return await self.certified(renamed, Version(renamed, None), said)

    async def with_variables(self) -> Remedy | None:
        """A theorem has only those variables of its section that its statement mentions."""
        mender, fault = self.mender, self.mender.original
        version, included = Version(fault.snapshot, fault), list[str]()
        if not (fault.is_theorem and "variable" in fault.snapshot.text[: fault.span.start]):
            return None
        while version.fault:
            unknown = [name.partition(".")[0] for p in version.problems if (name := p.unknown_name)]
            if not unknown or set(unknown) & set(included):
                return None
            included += dict.fromkeys(unknown)
            text = fault.snapshot.apply([declaring.including(fault, included)])
            version = await mender.version(text)
        said = f"the theorem needs `include {' '.join(included)} in`"
        return await self.certified(version.snapshot, version, said)

    async def edited(self) -> Version:
        """As far as small edits get."""
        mender = self.mender
        original = Version(mender.original.snapshot, mender.original)
        version, self._with_holes = await mender.edited(original, self._for_edits)
        self._starts = [*dict.fromkeys([version, original])]
        return version

    async def _options(self) -> list[str]:
        """The likeliest first."""
        fault, known = self.mender.original, self.mender.precedents.options
        tree = await command_tree(self.mender.backend, fault.snapshot, fault.span.start)
        has_do = bool(tree.find("do"))

        def promise(option: str) -> tuple[bool, ...]:
            return (
                has_do and ".do." in option,
                option in known,
                messages.is_about_unfolding(option),
            )

        options = await self.mender.backend.backward_options(fault.snapshot, fault.span.start)
        return sorted(options, key=promise, reverse=True)

    async def _depends_on_options(self, version: Version, options: Sequence[str]) -> bool:
        """If its first error stays with all of them, none is tried by itself."""
        if version.first_problem.is_syntax or not options:
            return False
        edit = declaring.with_options(self.mender.original, *options)
        other = await self.mender.version(version.snapshot.apply([edit]))
        return not other.fault or (
            reach(other.first_problem) - edit.growth != reach(version.first_problem)
        )

    async def as_before(self) -> Remedy | None:
        """With one of the switches by which Lean keeps what it did in an earlier release."""
        if not self.may_rerun:
            return None
        mender, options = self.mender, await self._options()
        if options and not self.furthest.first_problem.is_syntax:
            self.searches.append("Lean's `backward` options")
        versions = [one for one in self._starts if await self._depends_on_options(one, options)]
        assured = min(_OPTIONS_ASSURED * sum(v.seconds for v in versions), 3 * self.seconds)
        budget = Budget(max(_LEAST_FOR_EDITS, assured))
        for option, version in itertools.product(options, versions):
            text = version.snapshot.apply([declaring.with_options(mender.original, option)])
            if budget.is_spent or (await mender.version(text)).fault:
                continue
            said = f"it relies on an older behaviour of Lean (`{option.split()[0]}`)"
            if found := await self.certified(text, version, said):
                mender.precedents.options.append(option)
                return replace(found, is_stopgap=True)
        return None

    async def _searched(
        self, versions: Sequence[Version], share: float, also: str = ""
    ) -> Remedy | None:
        for version in versions:
            seconds = share * self.seconds / len(versions)
            filled = await self.mender.filled(version.snapshot, seconds)
            if found := await self.certified(
                filled, version, also, self._is_blank(version.snapshot)
            ):
                return found
        return None

    async def _holed(self) -> list[Version]:
        """Those that keep the most of the proof come first."""
        found = [await self.mender.holed(self.furthest, bridges_gaps=True)]
        found += [await self.mender.holed(start) for start in self._starts]
        return [*dict.fromkeys(filter(None, found))]

    async def at_failing_steps(self) -> Remedy | None:
        mender = self.mender
        holed = self._with_holes or (await self._holed() if self.may_rerun else [])
        if holed:
            self.searches.append("a search at the failing step")
        return await self._searched(holed, 0.4 if mender.original.blanked else 0.9)

    async def anew(self) -> Remedy | None:
        if not (blanked := self.mender.original.blanked):
            return None
        self.searches.append("a search for a new proof")
        said = "the statement needs another proof"
        return await self._searched([Version(blanked, None)], 0.6, said)

    async def renewed(self) -> Remedy | None:
        """With each deprecated name that can be replaced; the last first, so that places hold."""
        mender, fault = self.mender, self.mender.original
        version = Version(fault.snapshot, None)
        for warning in sorted(set(fault.deprecations), key=lambda one: -one.offset):
            now = replace(
                fault, snapshot=version.snapshot, span=mender.original.span_in(version.snapshot)
            )
            site = await Site.of(mender.backend, now, warning, mender.precedents)
            for guess in names.deprecated(site):
                if not (other := await self._with(version, guess)).fault:
                    version = other
                    break
        return await self.certified(version.snapshot, version) if version.edit_count else None

    async def _with(self, version: Version, guess: Guess) -> Version:
        """The new name may take other arguments."""
        other = await self.mender.after(version, guess)
        if other.fault and other.first_problem.kind == "ill-typed":
            return (await self.mender.edited(other, self._for_edits))[0]
        return other
