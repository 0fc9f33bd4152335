"""For front ends: files and folders, and the Lake projects that they are in."""

from sidelemma_lean.lake.dependencies import package_folder
from sidelemma_lean.lake.modules import by_home, read_modules, with_importers
from sidelemma_lean.lake.paths import (
    CONFIGURATION_FILES,
    folders_under,
    home_of,
    located,
    project_root,
    real,
    stamp_of,
)
from sidelemma_lean.running.choice import worker_version
from sidelemma_lean.running.process import clean_environment
from sidelemma_lean.running.tasks import task_group

__all__ = [
    "CONFIGURATION_FILES",
    "by_home",
    "clean_environment",
    "folders_under",
    "home_of",
    "located",
    "package_folder",
    "project_root",
    "read_modules",
    "real",
    "stamp_of",
    "task_group",
    "with_importers",
    "worker_version",
]
