"""For front ends: files and folders, and the Lake projects that they are in."""

from sidelemma_lean.lake.dependencies import package_folder, package_folders
from sidelemma_lean.lake.lakefile import Lakefile
from sidelemma_lean.lake.modules import by_home, read_modules, with_importers
from sidelemma_lean.lake.paths import (
    CONFIGURATION_FILES,
    claim,
    folders_under,
    has_lakefile,
    home_of,
    located,
    outlying_folders,
    project_root,
    real,
    sources_under,
    stamp_of,
)
from sidelemma_lean.lake.targets import missing_sources, places_of, sources_of
from sidelemma_lean.running.choice import worker_version
from sidelemma_lean.running.process import clean_environment
from sidelemma_lean.running.tasks import task_group

__all__ = [
    "CONFIGURATION_FILES",
    "Lakefile",
    "by_home",
    "claim",
    "clean_environment",
    "folders_under",
    "has_lakefile",
    "home_of",
    "located",
    "missing_sources",
    "outlying_folders",
    "package_folder",
    "package_folders",
    "places_of",
    "project_root",
    "read_modules",
    "real",
    "sources_of",
    "sources_under",
    "stamp_of",
    "task_group",
    "with_importers",
    "worker_version",
]
