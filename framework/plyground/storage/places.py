"""TEMPORARY."""

from plyground.files.places import data_folder as data_folder  # TEMPORARY
from plyground.files.places import scores_file as scores_file  # TEMPORARY
